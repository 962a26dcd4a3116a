package io.trunkline.benchmarks.broker;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;

/** Checks each message's number, accepts those of one read together, and renews its credit when half is used. */
final class Consumer implements Connection.Link {
    private final Work work;
    private final long firstNumber;
    private long received;
    private long accepted;
    private long creditEnd;
    private int firstTransferId;
    private int lastDeliveryId;

    Consumer(Work work, long firstNumber) {
        this.work = work;
        this.firstNumber = firstNumber;
    }

    long received() {
        return received;
    }

    @Override
    public Attach attach() {
        return new Attach()
                .setRole(Role.RECEIVER)
                .setSenderSettleMode(SenderSettleMode.UNSETTLED)
                .setTarget(new Target())
                .setSource(new Source().setAddress(work.address()).setCapabilities(Symbol.valueOf(work.capability())));
    }

    @Override
    public boolean take(int performative, Fields fields, ByteBuffer in, int end) throws IOException {
        if (performative == Frames.BEGIN) {
            firstTransferId = fields.skip().next(0);
            return true;
        }
        if (performative != Frames.TRANSFER) {
            return performative == Frames.FLOW;
        }
        lastDeliveryId = fields.skip().next(0);
        if (fields.skip().skip().next(0) == 1 || fields.next(0) == 1) {
            throw new IOException("a delivery came settled, or in several frames");
        }
        if (received == creditEnd) {
            throw new IOException("a delivery came without credit");
        }
        long number = in.getLong(end - work.bodyBytes);
        if (number != firstNumber + received) {
            throw new IOException("message " + number + " came in place of " + (firstNumber + received));
        }
        received++;
        return true;
    }

    @Override
    public void answer(ByteBuffer out) {
        if (accepted < received) {
            Frames.accept(out, lastDeliveryId - (int) (received - accepted) + 1, lastDeliveryId);
            accepted = received;
        }
        if (creditEnd - received <= work.prefetch / 2) {
            Frames.credit(out, firstTransferId + (int) received, (int) received, work.prefetch);
            creditEnd = received + work.prefetch;
        }
    }
}
