package io.trunkline.router.internal.forwarding;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.link.DropCounters;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A routed message on this router. It has a copy for each consumer or neighbour that it goes to. Its body is let go when
 * every copy has left, which lets its source send more, and it is settled when every copy is.
 */
final class RoutedMessage {
    /** What is left of a message between the leaving of its body and its settlement. */
    private static final int RECORD_BYTES = 64;

    /** Of a multicast's outcomes, the one that comes last here is its sender's. */
    private static final List<Outcome> BY_WEIGHT = List.of(
            Outcome.RELEASED,
            Outcome.RELEASED_FOR_OTHERS,
            Outcome.INTERRUPTED,
            Outcome.FAILED,
            Outcome.FAILED_FOR_OTHERS,
            Outcome.ACCEPTED,
            Outcome.REJECTED);

    /** A client's link or a neighbour's flow. It has charged the budget for the body. */
    interface Origin {
        String address();

        BatchMemory memory();

        DropCounters drops();

        void freed(int bytes);

        void settled(long number, Outcome outcome, @Nullable String reason);
    }

    /** Counts the messages that are on their way to it. */
    interface Target {
        /** One of its messages is settled, or taken back. */
        void forget();
    }

    final Origin origin;
    final Treatment treatment;
    final int hops;
    final int size;

    /** The consumers that this router has chosen, if they are another router's. */
    @Nullable
    Target target;

    private final long number;
    private @Nullable Message message;
    private int holders = 1;
    private int copies = 1;
    private @Nullable Outcome outcome;
    private @Nullable String reason;

    RoutedMessage(Origin origin, long number, Treatment treatment, int hops, Message message) {
        this.origin = origin;
        this.number = number;
        this.treatment = treatment;
        this.hops = hops;
        this.message = message;
        size = message.size();
        origin.memory().charge(RECORD_BYTES);
    }

    int cost() {
        return size + BatchMemory.MESSAGE_OVERHEAD_BYTES;
    }

    /** Only while a copy has not left. */
    Message message() {
        return requireNonNull(message);
    }

    RoutedMessage copy() {
        holders++;
        copies++;
        return this;
    }

    /** One copy needs the body no more. */
    void left() {
        if (--holders == 0) {
            message = null;
            origin.freed(cost());
        }
    }

    /** Ends a copy that has not left, and that can go nowhere. */
    void drop(DropCounters.Reason why) {
        count(why);
        giveUp(Outcome.RELEASED, null);
    }

    /** Ends a copy that has left, and may have been acted on. */
    void loseSight(DropCounters.Reason why, Outcome inDoubt) {
        count(why);
        settle(inDoubt, null);
    }

    void count(DropCounters.Reason why) {
        origin.drops().add(why, origin.address(), 1);
    }

    /** Ends a copy that has not left. */
    void giveUp(Outcome given, @Nullable String why) {
        left();
        settle(given, why);
    }

    void settle(Outcome given, @Nullable String why) {
        untarget();
        if (outcome == null || (given != outcome && BY_WEIGHT.indexOf(given) > BY_WEIGHT.indexOf(outcome))) {
            outcome = given;
            reason = why;
        }
        if (--copies == 0) {
            origin.memory().charge(-RECORD_BYTES);
            origin.settled(number, outcome, reason);
        }
    }

    void untarget() {
        if (target != null) {
            target.forget();
            target = null;
        }
    }
}
