package io.trunkline.amqp.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.WriteBufferWaterMark;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.Map;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.codec.EncoderState;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.jspecify.annotations.Nullable;

/** Gathers a connection's outgoing frames, so that a batch of them takes one buffer and one system call. */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and Wire hears of that.
final class Output {
    static final WriteBufferWaterMark WATER_MARK = new WriteBufferWaterMark(16 << 10, 32 << 10);
    static final int FRAME_HEADER_BYTES = 8;

    private static final int BUFFER_BYTES = 64 << 10;
    private static final int GROWTH = 4;

    /** More than deliveries ever leave waiting, so only answers that the client does not read come to this. */
    private static final int CONGESTED_BYTES = 128 << 10;

    /** A data offset of two words, and the frame type AMQP. The channel follows. */
    private static final int AMQP_FRAME = 0x0200_0000;

    private static final int FIRST_TRANSFER_BYTES = FRAME_HEADER_BYTES + 25;
    private static final int ERROR_FRAME_BYTES = 208;
    private static final int MOST_DESCRIPTION_BYTES = 1024;
    private static final Encoder ENCODER = CodecFactory.getEncoder();

    private final Channel socket;
    private final MemoryBudget memory;
    private final EncoderState encoderState = ENCODER.newEncoderState();
    private @Nullable ByteBuf buffer;
    private int lastBufferBytes;
    private int frameBytes = Limits.LEAST_FRAME_BYTES;
    private long chargedBytes;
    private long flushes;

    Output(Channel socket, MemoryBudget memory) {
        this.socket = socket;
        this.memory = memory;
    }

    void limitFrames(long bytes) {
        frameBytes = (int) Math.min(bytes, BUFFER_BYTES);
    }

    ErrorCondition condition(LinkError error) {
        return condition(error, null);
    }

    /** With a description that is cut to fit the client's frames. */
    ErrorCondition condition(LinkError error, @Nullable Map<Symbol, Object> info) {
        byte[] text = error.description().getBytes(UTF_8);
        int length = Math.min(text.length, Math.min(frameBytes - ERROR_FRAME_BYTES, MOST_DESCRIPTION_BYTES));
        return new ErrorCondition(error.condition(), new String(text, 0, length, UTF_8), info);
    }

    void write(int channel, Performative performative) {
        var body = new ProtonByteArrayBuffer(64);
        ENCODER.writeObject(body, encoderState, performative);
        int size = FRAME_HEADER_BYTES + body.getReadableBytes();
        if (size > frameBytes) {
            throw new Violation(
                    AmqpError.FRAME_SIZE_TOO_SMALL,
                    "an answer takes " + size + " bytes, and the client's max-frame-size is " + frameBytes);
        }
        room(size)
                .writeInt(size)
                .writeInt(AMQP_FRAME | channel)
                .writeBytes(body.getReadableArray(), body.getReadableArrayOffset(), body.getReadableBytes());
    }

    void write(byte[] bytes) {
        room(bytes.length).writeBytes(bytes);
    }

    void heartbeat() {
        room(FRAME_HEADER_BYTES).writeInt(FRAME_HEADER_BYTES).writeInt(AMQP_FRAME);
    }

    int transferPayloadBytes() {
        return frameBytes - FIRST_TRANSFER_BYTES;
    }

    /**
     * Begins a transfer frame, whose payload the caller appends. It is laid out here since there is one per message: a
     * list of handle, delivery id, tag (the id again), message format, settled and more.
     */
    ByteBuf transfer(int channel, int handle, int deliveryId, boolean settled, boolean more, int payloadBytes) {
        int size = FIRST_TRANSFER_BYTES + payloadBytes;
        long id = Integer.toUnsignedLong(deliveryId);
        long link = Integer.toUnsignedLong(handle);
        // In words of eight bytes, as each write to the buffer costs more than the shifting.
        return room(size)
                .writeLong(((long) size << 32) | AMQP_FRAME | channel)
                .writeLong(0x0053_14C0_14_06_70_00L | (link >>> 24))
                .writeLong((link << 40) | (0x70L << 32) | id)
                .writeLong((0xA0_04L << 48) | (id << 16) | (settled ? 0x43_41 : 0x43_42))
                .writeByte(more ? EncodingCodes.BOOLEAN_TRUE : EncodingCodes.BOOLEAN_FALSE);
    }

    private ByteBuf room(int bytes) {
        if (buffer != null && buffer.writerIndex() + bytes > BUFFER_BYTES) {
            flush();
        }
        if (buffer == null) {
            buffer = socket.alloc().ioBuffer(Math.max(bytes, lastBufferBytes));
        }
        if (buffer.writableBytes() < bytes) {
            // Each step copies what is there.
            buffer.capacity(Math.min(BUFFER_BYTES, GROWTH * (buffer.writerIndex() + bytes)));
        }
        return buffer;
    }

    void flush() {
        ByteBuf full = buffer;
        buffer = null;
        if (full != null) {
            lastBufferBytes = full.readableBytes();
            flushes++;
            socket.writeAndFlush(full, socket.voidPromise());
        }
    }

    long flushes() {
        return flushes;
    }

    /** Whether a delivery may be written. */
    boolean hasRoom() {
        return socket.isWritable();
    }

    /** Whether to read nothing more that could need an answer. */
    boolean isCongested() {
        return socket.bytesBeforeWritable() > CONGESTED_BYTES;
    }

    /** Charges what waits beyond a connection's own share, as stores go on answering while reading has stopped. */
    void chargeBacklog() {
        long excess = socket.isActive() ? Math.max(0, socket.bytesBeforeWritable() - CONGESTED_BYTES) : 0;
        if (excess < chargedBytes) {
            memory.charge(excess - chargedBytes);
        } else if (excess > chargedBytes && !memory.tryCharge(excess - chargedBytes)) {
            throw new Violation(
                    AmqpError.RESOURCE_LIMIT_EXCEEDED,
                    "the client does not read, and there is no memory to wait for it");
        }
        chargedBytes = excess;
    }

    void release() {
        memory.charge(-chargedBytes);
        chargedBytes = 0;
        if (buffer != null) {
            buffer.release();
            buffer = null;
        }
    }
}
