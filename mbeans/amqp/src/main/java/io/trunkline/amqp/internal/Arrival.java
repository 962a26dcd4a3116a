package io.trunkline.amqp.internal;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Transfer;

/** A message on its way in, from its first frame to its last. */
final class Arrival {
    private static final int FRAME_OVERHEAD_BYTES = 32;
    private static final int MOST_TAG_BYTES = 32;

    final int deliveryId;
    boolean settled;

    /** Whether the client settles first, once it has seen the outcome. */
    boolean settlesSecond;

    /** Whether it has had its answer or needs none, so that the rest of it is thrown away. */
    boolean dropped;

    /** Charged to the intake: as a partial message until it is joined, and then as a whole one. */
    long chargedBytes;

    private List<byte[]> frames = List.of();
    private int size;

    Arrival(Transfer first, boolean settlesSecond) {
        if (!first.hasDeliveryId() || (!first.hasDeliveryTag() && !first.getSettled() && !first.getAborted())) {
            throw new Violation(
                    AmqpError.INVALID_FIELD, "a message's first transfer needs a delivery-id and a delivery-tag");
        }
        if (first.hasDeliveryTag() && first.getDeliveryTag().tagLength() > MOST_TAG_BYTES) {
            throw new Violation(AmqpError.INVALID_FIELD, "a delivery-tag may have " + MOST_TAG_BYTES + " bytes");
        }
        deliveryId = (int) first.getDeliveryId();
        this.settlesSecond = settlesSecond;
    }

    long sizeWith(byte[] payload) {
        return (long) size + payload.length;
    }

    /** Returns false if there is no memory for it now. Joining will need it twice, so it is charged twice. */
    boolean add(byte[] payload, Intake intake) {
        long bytes =
                2L * payload.length + (frames.isEmpty() ? PublisherLink.MESSAGE_OVERHEAD_BYTES : FRAME_OVERHEAD_BYTES);
        if (!intake.takePartial(bytes)) {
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

    byte[] join(Intake intake) {
        var whole = ByteBuffer.allocate(size);
        frames.forEach(whole::put);
        frames = List.of();
        long keptBytes = (long) size + PublisherLink.MESSAGE_OVERHEAD_BYTES;
        intake.releasePartial(chargedBytes, keptBytes);
        chargedBytes = keptBytes;
        return whole.array();
    }

    void drop(Intake intake) {
        if (frames.isEmpty()) {
            intake.releaseWhole(chargedBytes);
        } else {
            intake.releasePartial(chargedBytes, 0);
        }
        frames = List.of();
        chargedBytes = 0;
        dropped = true;
    }
}
