package io.trunkline.messaging.spi.runtime;

import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Where listeners ask about users and rights. The broker supplies the rules, and the last ones outlive it. */
public final class AccessGuard {
    /** No method blocks, and any thread may call. */
    public interface Rules {
        /**
         * Completes with the user that the client is from now on, or with nothing if it is refused. Fails if the node is
         * too busy to check.
         */
        CompletableFuture<Optional<String>> logIn(String name, String password, String host);

        /** False once a user has been removed, whose connections are then to be closed. */
        default boolean knows(String user) {
            return true;
        }

        /** Why the caller lacks a right on an address, which has no options; nothing if it has the right. */
        Optional<LinkError> refusal(Caller caller, Right right, String address);
    }

    /** Before there is a broker: every client is anonymous, and may do all but purge and manage. */
    private static final class NoUsers implements Rules {
        @Override
        public CompletableFuture<Optional<String>> logIn(String name, String password, String host) {
            return CompletableFuture.completedFuture(Optional.of(Caller.ANONYMOUS));
        }

        @Override
        public Optional<LinkError> refusal(Caller caller, Right right, String address) {
            return (right == Right.PURGE || right == Right.MANAGE)
                            && !caller.user().equals(Caller.NODE)
                    ? Optional.of(LinkError.unauthorized("nobody may manage '" + address + "' before the broker runs"))
                    : Optional.empty();
        }
    }

    private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
    private volatile Rules rules = new NoUsers();

    public Rules rules() {
        return rules;
    }

    /** Also due when the same rules have changed, so that open links are checked again. */
    public void enforce(Rules current) {
        rules = current;
        watchers.forEach(Runnable::run);
    }

    /** The watcher runs after each change, and only hands off. */
    public void watch(Runnable watcher) {
        watchers.add(watcher);
    }

    public void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }
}
