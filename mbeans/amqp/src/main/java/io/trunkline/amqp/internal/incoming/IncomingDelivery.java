package io.trunkline.amqp.internal.incoming;

import io.trunkline.amqp.internal.transaction.OpenTransaction;
import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import io.trunkline.messaging.spi.message.Message;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** A message on its way in, from its first frame to its outcome. */
final class IncomingDelivery {
    private static final int FRAME_OVERHEAD_BYTES = 32;
    private static final int MOST_TAG_BYTES = 32;

    final int deliveryId;

    /** Only if an error is to name it. */
    final byte @Nullable [] tag;

    @Nullable
    OpenTransaction transaction;

    /** From its last frame until it goes to its destination. */
    @Nullable
    Message message;

    @Nullable
    DestinationPublisher publisher;

    boolean settled;

    /** Whether the client settles first, once it has seen the outcome. */
    boolean settlesSecond;

    /** Whether it has had its answer or needs none, so that the rest of it is thrown away. */
    boolean dropped;

    /** Charged to the incoming memory: as a partial message until it is joined, and then as a whole one. */
    long chargedBytes;

    private List<byte[]> frames = List.of();
    private int size;

    IncomingDelivery(Transfer first, boolean settlesSecond, boolean keepsTag) {
        if (!first.hasDeliveryId() || (!first.hasDeliveryTag() && !first.getSettled() && !first.getAborted())) {
            throw new ProtocolViolation(
                    AmqpError.INVALID_FIELD, "a message's first transfer needs a delivery-id and a delivery-tag");
        }
        if (first.hasDeliveryTag() && first.getDeliveryTag().tagLength() > MOST_TAG_BYTES) {
            throw new ProtocolViolation(
                    AmqpError.INVALID_FIELD, "a delivery-tag may have " + MOST_TAG_BYTES + " bytes");
        }
        deliveryId = (int) first.getDeliveryId();
        tag = keepsTag && first.hasDeliveryTag()
                ? first.getDeliveryTag().tagBytes().clone()
                : null;
        this.settlesSecond = settlesSecond;
    }

    /** Whether one disposition can cover this and the {@code count} deliveries from the first. */
    boolean follows(IncomingDelivery first, int count) {
        return deliveryId == first.deliveryId + count
                && settled == first.settled
                && settlesSecond == first.settlesSecond
                && transaction == first.transaction;
    }

    boolean holdsUpTransaction() {
        return transaction != null && transaction.takesMessages();
    }

    long sizeWith(byte[] payload) {
        return (long) size + payload.length;
    }

    /** Returns false if there is no memory for it now. Joining will need it twice, so it is charged twice. */
    boolean add(byte[] payload, IncomingMemory memory) {
        long bytes = 2L * payload.length + (frames.isEmpty() ? IncomingMemory.OVERHEAD_BYTES : FRAME_OVERHEAD_BYTES);
        if (!memory.takePartial(bytes)) {
            return false;
        }
        if (frames.isEmpty()) {
            frames = new ArrayList<>();
        }
        frames.add(payload);
        size += payload.length;
        chargedBytes += bytes;
        return true;
    }

    byte[] join(IncomingMemory memory) {
        var whole = ByteBuffer.allocate(size);
        frames.forEach(whole::put);
        frames = List.of();
        long keptBytes = (long) size + IncomingMemory.OVERHEAD_BYTES;
        memory.releasePartial(chargedBytes, keptBytes);
        chargedBytes = keptBytes;
        return whole.array();
    }

    void drop(IncomingMemory memory) {
        if (frames.isEmpty()) {
            memory.releaseWhole(chargedBytes);
        } else {
            memory.releasePartial(chargedBytes, 0);
        }
        frames = List.of();
        chargedBytes = 0;
        dropped = true;
    }
}
