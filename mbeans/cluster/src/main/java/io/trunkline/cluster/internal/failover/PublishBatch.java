package io.trunkline.cluster.internal.failover;

import io.trunkline.cluster.internal.protocol.HeapFootprint;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Messages of one link that go to the leader in one frame: up to 1 MB of them, or one that is larger. */
final class PublishBatch {
    private static final int MOST_BYTES = 1 << 20;

    final FailoverPublisher link;
    final @Nullable FailoverTransaction transaction;

    /** Those without an outcome. */
    List<Message> messages = new ArrayList<>();
    /** Their {@link HeapFootprint#nominal} size, when all were here. */
    long bytes;

    long paddingBytes;
    long chargedBytes;
    /** Its place in its queue. */
    long order;
    /** What it takes of the connection's window. */
    long windowBytes;

    /** Whether any leader may have it, and whether the present one has. */
    boolean sent;

    boolean inFlight;

    /** Whether it was sent on a connection that has ended, so that the present leader cannot speak for every copy. */
    boolean inDoubt;

    /** One that the gateway has given. The batch then only waits for its place among the receipts. */
    @Nullable
    WriteOutcome outcome;

    PublishBatch(FailoverPublisher link, @Nullable FailoverTransaction transaction) {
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

    /** Whether its transaction cannot commit any more. */
    boolean isVoid() {
        return transaction != null && !transaction.takesWork();
    }
}
