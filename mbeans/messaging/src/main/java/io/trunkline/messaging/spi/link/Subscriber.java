package io.trunkline.messaging.spi.link;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The client's end of a link that receives. Its deliveries are numbered from 0, in the order in which they come. */
public non-sealed interface Subscriber extends Client {
    /** Deliveries stop while this many bytes, by {@link Message#size()}, have not been {@link Outlet#written}. */
    int WINDOW_BYTES = 1 << 20;

    /** The destination's end. */
    interface Outlet {
        /**
         * Allows deliveries with numbers below {@code limit}. A lower limit than before may come too late for some.
         *
         * @param drain asks for {@link Subscriber#drained} once all that can be delivered now has been
         */
        void flow(long limit, boolean drain);

        /** The id after which it reads, or -1 if it shares a backlog. Only for use during {@link Subscriber#attached}. */
        default long position() {
            return -1;
        }

        /** These bytes have left memory. May be put off until they come to an eighth of the window, and no longer. */
        void written(long bytes);

        /** Each delivery is settled once; also one that the client took pre-settled, or never got. */
        void settle(List<Settlement> settlements);

        /**
         * Is accepted once a crash can no longer undo the settlements that were passed before this call, outside any
         * transaction. The future never fails. A destination that stores nothing answers at once.
         */
        default CompletableFuture<WriteOutcome> syncSettlements() {
            return CompletableFuture.completedFuture(WriteOutcome.ACCEPTED);
        }

        /** Whether routers carry the link to its destination. That is not so for a clustered store, which every node has. */
        default boolean isOnOtherNode() {
            return false;
        }

        /** Whether it may be settled in a transaction. */
        default boolean settlesInTransactions() {
            return false;
        }

        /** The outcomes take effect at the commit. The deliveries are settled for the link either way. */
        default void settle(List<Settlement> settlements, Transaction transaction) {
            throw new IllegalStateException("this link takes no part in transactions");
        }

        /**
         * Deletes the link's subscription, after a detach. Completes once that is synced, or with why it stays, which is
         * that others consume from it. A link without a subscription completes at once.
         */
        default CompletableFuture<Optional<LinkError>> unsubscribe() {
            return CompletableFuture.completedFuture(Optional.empty());
        }

        /**
         * Gives back what is unsettled, deliveries that are still on their way included.
         *
         * @param firstUnsent deliveries from this number on never reached the client, and so are not to blame
         */
        void detach(EndCause cause, long firstUnsent);

        /** For a client that may have seen every delivery. */
        default void detach(EndCause cause) {
            detach(cause, Long.MAX_VALUE);
        }
    }

    /** What became of deliveries. */
    enum Outcome {
        ACCEPTED,
        REJECTED,
        /** Not acted on. */
        RELEASED,
        /** Tried in vain, which counts towards the delivery limit. */
        FAILED,
        /** Not acted on, and not to be sent to this link again. */
        RELEASED_FOR_OTHERS,
        FAILED_FOR_OTHERS,
        /** Perhaps acted on, and cut short by the node or the cluster. It does not count towards the delivery limit. */
        INTERRUPTED;

        /** Whether a plain subscriber of a channel gets the event again. */
        public boolean returnsToSameLink() {
            return this == RELEASED || this == FAILED || this == INTERRUPTED;
        }
    }

    /** The outcome of {@code count} consecutive deliveries, with the client's reason for a rejection. */
    record Settlement(
            long first,
            int count,
            Outcome outcome,
            @Nullable String reason) {
        /** Accepted, unless there is a rejection. */
        public static Settlement of(long first, int count, @Nullable LinkError rejection) {
            return rejection == null
                    ? new Settlement(first, count, Outcome.ACCEPTED, null)
                    : new Settlement(first, count, Outcome.REJECTED, rejection.asReason());
        }
    }

    /**
     * An event on its way out.
     *
     * @param ttlMillis what is left of the message's own time to live, or 0 if it has none
     * @param deliveryCount how many earlier deliveries may have been acted on
     */
    record Delivery(long eventId, long storedAtMillis, long ttlMillis, int deliveryCount, Message message) {
        /** What a store says itself, in the stream of its events, has no time of storing. */
        public boolean isNotice() {
            return storedAtMillis == 0;
        }
    }

    /**
     * The events that it still holds from an earlier link. They count as this link's first deliveries, and are not sent.
     * A notice is the negative of the id after its position.
     */
    default long[] holding() {
        return new long[0];
    }

    /** The events of a channel that it gave back on an earlier link, and has not had again. */
    default long[] returned() {
        return new long[0];
    }

    /** On another node, that node's room for deliveries. A store charges them there as it does on its own node. */
    default @Nullable MemoryBudget outgoing() {
        return null;
    }

    /** The link has read past an event with a delivery delay. A later link must have it among {@link #returned()}. */
    default void postponed(long eventId) {}

    /** The link has no credit yet. */
    void attached(Outlet outlet);

    void deliver(List<Delivery> deliveries);

    /** Answers the drain that had this limit. No delivery follows until the next flow; numbers go on without a gap. */
    void drained(long limit);
}
