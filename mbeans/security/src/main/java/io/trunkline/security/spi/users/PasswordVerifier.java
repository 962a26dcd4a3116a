package io.trunkline.security.spi.users;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Checks passwords, with the slow hashes on threads of their own. Every refusal takes the time of a slow hash. */
final class PasswordVerifier {
    static final int MOST_DECOYS = 4;

    private final Executor hashers;
    private final PasswordHash decoy;
    private int waitingDecoys;
    private CompletableFuture<Boolean> lastDecoy = CompletableFuture.completedFuture(false);

    /** The executor refuses work when too much is waiting. */
    PasswordVerifier(Executor hashers, int iterations) {
        this.hashers = hashers;
        decoy = PasswordHash.decoy(iterations);
    }

    /** The hash is null for a name that is no user's. */
    CompletableFuture<Boolean> check(@Nullable PasswordHash hash, String password) {
        if (hash != null && !hash.hasSeenPassword()) {
            return CompletableFuture.supplyAsync(() -> hash.matches(password), hashers);
        }
        return Objects.requireNonNullElse(hash, decoy).recognizes(password)
                ? CompletableFuture.completedFuture(true)
                : refuseSlowly();
    }

    /**
     * In a flood, refusals share a hash, or made-up names would keep every user from a first login. Their timing can
     * therefore reveal a user who has not logged in since the start.
     */
    private synchronized CompletableFuture<Boolean> refuseSlowly() {
        if (waitingDecoys < MOST_DECOYS) {
            lastDecoy = CompletableFuture.supplyAsync(this::hashDecoy, hashers);
            waitingDecoys++;
        }
        return lastDecoy;
    }

    private boolean hashDecoy() {
        synchronized (this) {
            waitingDecoys--;
        }
        return decoy.matches("decoy");
    }
}
