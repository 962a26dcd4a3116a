package io.trunkline.messaging.spi.link;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The client's end of a link that sends. */
public non-sealed interface Publisher extends Client {
    /** The destination's end. */
    interface Inlet {
        /** Each message uses one credit. */
        void send(List<Message> messages);

        /** Whether it may be sent to in a transaction. */
        default boolean sendsInTransactions() {
            return false;
        }

        /** Their receipts have no ids, and say only that they are part of the transaction, or why it must fail. */
        default void send(List<Message> messages, Transaction transaction) {
            throw new IllegalStateException("this link takes no part in transactions");
        }

        /**
         * Whether it charges the memory budget for what it is sent, and bounds that by the credit it gives. The sender
         * then frees its own charge at once, so that this link, stalled, holds up no other.
         */
        default boolean chargesMemory() {
            return false;
        }

        /** Gives back the credit of messages that were aborted, or rejected before they came here. */
        void skip(int messages);

        /** The client of a link with a {@link Numbering} has gone, and may send again what this link has yet to store. */
        default void noteClientLost() {}

        /**
         * What was sent before is still stored. Unless the client asked for this, it may send some of that again. A link with
         * a {@link Numbering} has copies, so those of its messages that still wait for room are let go of.
         */
        void detach(EndCause cause);
    }

    /**
     * The outcome of the next {@code count} messages.
     *
     * @param firstEventId accepted messages have consecutive ids from this one
     */
    record Receipt(int count, long firstEventId, WriteOutcome outcome) {}

    /**
     * What tells apart the messages that a node may send again to the next leader.
     *
     * @param first the number of the next message; those in transactions have none
     */
    record Numbering(long link, long first) {}

    default @Nullable Numbering numbering() {
        return null;
    }

    /** It has had the outcomes of the messages with lower numbers, and will not send those again. */
    default long firstUnansweredNumber() {
        return 0;
    }

    /** The link has no credit yet. */
    void attached(Inlet inlet);

    /** Every message gets an outcome, in the order sent, unless the link closes first. The credit is additional. */
    void update(List<Receipt> receipts, int moreCredit);

    /**
     * Takes the place of receipts where consumers decide the outcomes, which come in any order. A link gets one kind or
     * the other. Messages are numbered from 0 as they were passed to {@link Inlet#send(List)}, and each is settled once.
     * A rejection's reason reads as {@link LinkError#ofReason} expects. The credit is additional.
     */
    default void settled(List<Subscriber.Settlement> settlements, int moreCredit) {
        closed(LinkError.notAllowed("this kind of publisher can send only to a channel or queue of its own node"));
    }

    /** If not, a routed address without consumers gives it credit all the same, and releases what it sends. */
    default boolean waitsForConsumers() {
        return true;
    }
}
