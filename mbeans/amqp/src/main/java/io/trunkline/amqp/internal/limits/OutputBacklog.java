package io.trunkline.amqp.internal.limits;

import io.netty.channel.Channel;
import io.netty.channel.WriteBufferWaterMark;
import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import org.apache.qpid.protonj2.types.transport.AmqpError;

/** What has been written to a socket, and its client has not read yet. */
public final class OutputBacklog {
    public static final WriteBufferWaterMark WATER_MARK = new WriteBufferWaterMark(16 << 10, 32 << 10);

    /** More than deliveries ever leave waiting, so only answers that the client does not read come to this. */
    private static final int CONGESTED_BYTES = 128 << 10;

    private final Channel socket;
    private final MemoryBudget memory;
    private long chargedBytes;

    public OutputBacklog(Channel socket, MemoryBudget memory) {
        this.socket = socket;
        this.memory = memory;
    }

    /** Whether to read nothing more that could need an answer. */
    public boolean isCongested() {
        return socket.bytesBeforeWritable() > CONGESTED_BYTES;
    }

    /** Charges what waits beyond a connection's own share, as stores go on answering while reading has stopped. */
    public void charge() {
        long excess = socket.isActive() ? Math.max(0, socket.bytesBeforeWritable() - CONGESTED_BYTES) : 0;
        if (excess < chargedBytes) {
            memory.charge(excess - chargedBytes);
        } else if (excess > chargedBytes && !memory.tryCharge(excess - chargedBytes)) {
            throw new ProtocolViolation(
                    AmqpError.RESOURCE_LIMIT_EXCEEDED,
                    "the client does not read, and there is no memory to wait for it");
        }
        chargedBytes = excess;
    }

    public void release() {
        memory.charge(-chargedBytes);
        chargedBytes = 0;
    }
}
