package io.trunkline.security.spi.users;

import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.security.spi.AdminPassword;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.acl.AccessText;
import io.trunkline.security.spi.acl.HostRange;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Decides who a client is, and counts logins. A wrong password and an unknown name get the same answer after the same time.
 * Only a user's first login after a start needs the slow hash.
 */
public final class Authenticator {
    private static final int MOST_HASHERS = 4;
    private static final int MOST_WAITING_HASHES = 256;
    private static final System.Logger LOG = System.getLogger(Authenticator.class.getName());

    public final AtomicLong admitted = new AtomicLong();
    public final AtomicLong failed = new AtomicLong();
    public final AtomicLong unchecked = new AtomicLong();
    private final Users users;
    private final AdminPassword adminPassword;
    private final PasswordVerifier verifier;
    private final LoginThrottle.Timer timer = new LoginTimer();
    private final LoginThrottle throttle = new LoginThrottle(timer);
    private final LogThrottle warnings = new LogThrottle(Duration.ofSeconds(10));

    public Authenticator(Users users, AdminPassword adminPassword, int iterations) {
        this.users = users;
        this.adminPassword = adminPassword;
        int hashers = Math.max(1, Math.min(MOST_HASHERS, Runtime.getRuntime().availableProcessors() / 2));
        verifier = new PasswordVerifier(
                DaemonThreads.boundedPool(
                        "trunkline-password-hasher", Authenticator.class, hashers, MOST_WAITING_HASHES),
                iterations);
    }

    public CompletableFuture<Optional<String>> logIn(String name, String password, String host) {
        if (!users.hasUsers()) {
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
        timer.after(0, () -> throttle.submit(name, HostRange.origin(host), () -> check(name, password), answer));
        return user;
    }

    private CompletableFuture<Boolean> check(String name, String password) {
        if (name.equals(Caller.ADMIN) && adminPassword.is(password)) {
            return CompletableFuture.completedFuture(true);
        }
        Optional<User> user = users.user(name);
        return verifier.check(user.map(User::password).orElse(null), password)
                // The user may have been removed, or given another password, while the hash was made.
                .thenApply(right -> right && users.user(name).equals(user));
    }

    private Optional<String> conclude(String name, String host, boolean right) {
        if (right) {
            admitted.incrementAndGet();
            return Optional.of(name);
        }
        long count = failed.incrementAndGet();
        if (warnings.admits(this)) {
            // What is no user's name may be a password in the wrong field.
            boolean known = name.equals(Caller.ADMIN) || users.user(name).isPresent();
            String who = known ? "'" + name + "'" : "an unknown user";
            LOG.log(Level.WARNING, () -> "a login as " + who + " from " + host + " failed; " + count + " so far");
        }
        return Optional.empty();
    }
}
