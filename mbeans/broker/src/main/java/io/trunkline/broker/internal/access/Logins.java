package io.trunkline.broker.internal.access;

import io.trunkline.base.internal.log.LogThrottle;
import io.trunkline.messaging.internal.access.AdminPassword;
import io.trunkline.messaging.internal.access.Caller;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Says who a client is, and keeps count. */
final class Logins {
    private static final int MOST_HASHERS = 4;
    private static final int MOST_WAITING_HASHES = 256;
    private static final System.Logger LOG = System.getLogger(Logins.class.getName());

    final AtomicLong admitted = new AtomicLong();
    final AtomicLong failed = new AtomicLong();
    final AtomicLong unchecked = new AtomicLong();
    private final Directory directory;
    private final AdminPassword adminPassword;
    private final Verifier verifier;
    private final Throttle.Timer timer = Threads.timer("logins");
    private final Throttle throttle = new Throttle(timer);
    private final LogThrottle warnings = new LogThrottle(Duration.ofSeconds(10));

    Logins(Directory directory, AdminPassword adminPassword, int iterations) {
        this.directory = directory;
        this.adminPassword = adminPassword;
        int hashers = Math.max(1, Math.min(MOST_HASHERS, Runtime.getRuntime().availableProcessors() / 2));
        verifier = new Verifier(Threads.pool("password-hasher", hashers, MOST_WAITING_HASHES), iterations);
    }

    CompletableFuture<Optional<String>> logIn(String name, String password, String host) {
        if (!directory.hasUsers()) {
            // Many clients will not connect without giving some name, and admin is a favourite.
            boolean admin = name.equals(Caller.ADMIN) && adminPassword.is(password);
            return CompletableFuture.completedFuture(
                    admin ? conclude(name, host, true) : Optional.of(Caller.ANONYMOUS));
        }
        if (name.length() > AccessText.LONGEST_USER || password.length() > AccessText.LONGEST_PASSWORD) {
            failed.incrementAndGet();
            return CompletableFuture.completedFuture(Optional.empty());
        }
        var answer = new CompletableFuture<Boolean>();
        CompletableFuture<Optional<String>> user = answer.whenComplete((right, failure) -> {
                    if (failure != null) {
                        unchecked.incrementAndGet();
                    }
                })
                .thenApply(right -> conclude(name, host, right));
        timer.after(0, () -> throttle.submit(name, Hosts.origin(host), () -> check(name, password), answer));
        return user;
    }

    private CompletableFuture<Boolean> check(String name, String password) {
        if (name.equals(Caller.ADMIN) && adminPassword.is(password)) {
            return CompletableFuture.completedFuture(true);
        }
        Optional<User> user = directory.user(name);
        return verifier.check(user.map(User::password).orElse(null), password)
                // The user may have been removed, or given another password, while the hash was made.
                .thenApply(right -> right && directory.user(name).equals(user));
    }

    private Optional<String> conclude(String name, String host, boolean right) {
        if (right) {
            admitted.incrementAndGet();
            return Optional.of(name);
        }
        long count = failed.incrementAndGet();
        if (warnings.admits(this)) {
            // What is no user's name may be a password in the wrong field.
            boolean known = name.equals(Caller.ADMIN) || directory.user(name).isPresent();
            String who = known ? "'" + name + "'" : "an unknown user";
            LOG.log(Level.WARNING, () -> "a login as " + who + " from " + host + " failed; " + count + " so far");
        }
        return Optional.empty();
    }
}
