package io.trunkline.messaging.spi.transaction;

import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A transaction's work on other nodes. There is no two-phase commit, so it commits only if one node decides all of that
 * work. It is the whole transaction on a node that only passes links on.
 */
public final class RemoteParts implements Transaction {
    private record Part(String stores, Transaction work) {}

    private final Map<Object, Part> parts = new LinkedHashMap<>(2);

    /**
     * The part that goes to one peer, which is begun if there is none.
     *
     * @param stores names that peer's stores for the user
     */
    public <T extends Transaction> T partFor(Object peer, String stores, Class<T> type, Supplier<T> begin) {
        return type.cast(parts.computeIfAbsent(peer, unused -> new Part(stores, begin.get()))
                .work());
    }

    /** The stores that it has work on, if there are any. */
    public Optional<String> stores() {
        return parts.values().stream().map(Part::stores).distinct().reduce((one, other) -> one + " and " + other);
    }

    @Override
    public RemoteParts remoteParts() {
        return this;
    }

    @Override
    public CompletableFuture<WriteOutcome> commit() {
        if (parts.size() > 1) {
            String stores = stores().orElseThrow();
            // Each connection to a router is a peer of its own.
            boolean reconnected =
                    parts.values().stream().allMatch(part -> part.stores().equals(stores));
            LinkError problem = reconnected
                    ? LinkError.stopped(
                            "the connection to " + stores + " was lost in the middle of it; do its work again")
                    : LinkError.notAllowed("a transaction cannot span " + stores
                            + "; use two transactions, or make all its stores clustered");
            return rollBack(EndCause.NODE).thenApply(unused -> WriteOutcome.refused(problem));
        }
        return take().findFirst()
                .map(Transaction::commit)
                .orElse(CompletableFuture.completedFuture(WriteOutcome.ACCEPTED));
    }

    @Override
    public CompletableFuture<Void> rollBack(EndCause cause) {
        return CompletableFuture.allOf(take().map(part -> part.rollBack(cause)).toArray(CompletableFuture<?>[]::new));
    }

    /** Each part is ended once. */
    private Stream<Transaction> take() {
        List<Part> all = List.copyOf(parts.values());
        parts.clear();
        return all.stream().map(Part::work);
    }
}
