package io.trunkline.peering.spi.outgoing;

import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.peering.spi.link.HeapFootprint;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Messages of one link that go to the peer in one frame: up to 1 MB of them, or one that is larger. */
final class PublishBatch {
    private static final int MOST_BYTES = 1 << 20;

    final CarriedPublisher link;
    final @Nullable CarriedTransaction transaction;

    /** Those without an outcome. */
    List<Message> messages = new ArrayList<>();
    /** The link's number of its first message. */
    final long first;

    /** The messages that consumers have settled. Those come in any order, and leave null in the list. */
    final BitSet consumed = new BitSet(0);

    /** Their {@link HeapFootprint#nominal} size. A receipt does not lower it. */
    long bytes;

    long paddingBytes;
    long chargedBytes;
    /** Its place in its queue. */
    long order;
    /** What it takes of the connection's window. */
    long windowBytes;

    /** Whether any peer may have it, and whether the present one has. */
    boolean sent;

    boolean inFlight;

    /** Whether it was sent on a connection that has ended, so that the present peer cannot speak for every copy. */
    boolean inDoubt;

    /** One that this node has given. The batch then only waits for its place among the receipts. */
    @Nullable
    WriteOutcome outcome;

    PublishBatch(CarriedPublisher link, @Nullable CarriedTransaction transaction, long first) {
        this.first = first;
        this.link = link;
        this.transaction = transaction;
    }

    /** Returns false if it has no room for the message. */
    boolean add(Message message) {
        long more = HeapFootprint.nominal(message);
        if (bytes > 0 && bytes + more > MOST_BYTES) {
            return false;
        }
        messages.add(message);
        bytes += more;
        paddingBytes += HeapFootprint.padding(message);
        return true;
    }

    /** How many of the run's messages are here, and have not been settled. */
    int unconsumedIn(Settlement run) {
        int from = place(run.first());
        int to = Math.max(from, place(run.first() + run.count()));
        return to - from - consumed.get(from, to).cardinality();
    }

    /** Returns whether all its messages are settled now. */
    boolean consume(Settlement run) {
        for (int place = place(run.first()); place < place(run.first() + run.count()); place++) {
            Message message = messages.set(place, null);
            bytes -= HeapFootprint.nominal(message);
            paddingBytes -= HeapFootprint.padding(message);
            consumed.set(place);
        }
        return consumed.cardinality() == messages.size();
    }

    private int place(long number) {
        return (int) Math.max(0, Math.min(messages.size(), number - first));
    }

    /** Whether its transaction cannot commit any more. */
    boolean isVoid() {
        return transaction != null && !transaction.takesWork();
    }
}
