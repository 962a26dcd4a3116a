package io.trunkline.amqpengine.spi.frame;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.codec.EncoderState;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.jspecify.annotations.Nullable;

/** Gathers a connection's outgoing frames, so that a batch of them takes one buffer and one system call. */
public final class AmqpFrameWriter {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int GROWTH = 4;

    /** A data offset of two words, and the frame type AMQP. The channel follows. */
    private static final int AMQP_FRAME = 0x0200_0000;

    private static final int SASL_FRAME = 0x0201_0000;

    private static final int FIRST_TRANSFER_BYTES = FrameFormat.HEADER_BYTES + 25;
    private static final int ERROR_FRAME_BYTES = 208;
    private static final int MOST_DESCRIPTION_BYTES = 1024;
    private static final Encoder ENCODER = CodecFactory.getEncoder();

    private final ByteBufAllocator allocator;
    private final Consumer<ByteBuf> sink;
    private final BooleanSupplier writable;
    private final EncoderState encoderState = ENCODER.newEncoderState();
    private @Nullable ByteBuf buffer;
    private int lastBufferBytes;
    private int frameBytes = FrameFormat.LEAST_FRAME_BYTES;
    private long flushes;

    /**
     * @param sink takes over each full buffer
     * @param writable whether the sink keeps up with what it is given
     */
    public AmqpFrameWriter(ByteBufAllocator allocator, Consumer<ByteBuf> sink, BooleanSupplier writable) {
        this.allocator = allocator;
        this.sink = sink;
        this.writable = writable;
    }

    public void limitFrames(long bytes) {
        frameBytes = (int) Math.max(FrameFormat.LEAST_FRAME_BYTES, Math.min(bytes, BUFFER_BYTES));
    }

    /** With a description that is cut to fit the peer's frames. */
    public ErrorCondition condition(String condition, String description, @Nullable Map<Symbol, Object> info) {
        byte[] text = description.getBytes(UTF_8);
        int length = Math.min(text.length, Math.min(frameBytes - ERROR_FRAME_BYTES, MOST_DESCRIPTION_BYTES));
        return new ErrorCondition(condition, new String(text, 0, length, UTF_8), info);
    }

    public boolean fits(Performative performative) {
        return FrameFormat.HEADER_BYTES
                        + encode(ENCODER, encoderState, performative).getReadableBytes()
                <= frameBytes;
    }

    public void write(int channel, Performative performative) {
        ProtonByteArrayBuffer body = encode(ENCODER, encoderState, performative);
        int size = FrameFormat.HEADER_BYTES + body.getReadableBytes();
        if (size > frameBytes) {
            throw new ProtocolViolation(
                    AmqpError.FRAME_SIZE_TOO_SMALL,
                    "an answer takes " + size + " bytes, and the client's max-frame-size is " + frameBytes);
        }
        frame(AMQP_FRAME | channel, body);
    }

    public void write(SaslInit init) {
        Encoder sasl = CodecFactory.getSaslEncoder();
        frame(SASL_FRAME, encode(sasl, sasl.newEncoderState(), init));
    }

    private static ProtonByteArrayBuffer encode(Encoder encoder, EncoderState state, Object performative) {
        var body = new ProtonByteArrayBuffer(64);
        encoder.writeObject(body, state, performative);
        return body;
    }

    private void frame(int typeAndChannel, ProtonByteArrayBuffer body) {
        int size = FrameFormat.HEADER_BYTES + body.getReadableBytes();
        room(size)
                .writeInt(size)
                .writeInt(typeAndChannel)
                .writeBytes(body.getReadableArray(), body.getReadableArrayOffset(), body.getReadableBytes());
    }

    public void protocolHeader(long header) {
        room(FrameFormat.HEADER_BYTES).writeLong(header);
    }

    void write(byte[] bytes) {
        room(bytes.length).writeBytes(bytes);
    }

    public void heartbeat() {
        room(FrameFormat.HEADER_BYTES).writeInt(FrameFormat.HEADER_BYTES).writeInt(AMQP_FRAME);
    }

    public int transferPayloadBytes() {
        return frameBytes - FIRST_TRANSFER_BYTES;
    }

    /**
     * Begins a transfer frame, whose payload the caller appends. It is laid out here since there is one per message: a
     * list of handle, delivery id, tag (the id again), message format, settled and more.
     */
    public ByteBuf transfer(int channel, int handle, int deliveryId, boolean settled, boolean more, int payloadBytes) {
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
            buffer = allocator.ioBuffer(Math.max(bytes, lastBufferBytes));
        }
        if (buffer.writableBytes() < bytes) {
            // Each step copies what is there.
            buffer.capacity(Math.min(BUFFER_BYTES, GROWTH * (buffer.writerIndex() + bytes)));
        }
        return buffer;
    }

    public void flush() {
        ByteBuf full = buffer;
        buffer = null;
        if (full != null) {
            lastBufferBytes = full.readableBytes();
            flushes++;
            sink.accept(full);
        }
    }

    public long flushes() {
        return flushes;
    }

    /** Whether a delivery may be written. */
    public boolean hasRoom() {
        return writable.getAsBoolean();
    }

    public void release() {
        if (buffer != null) {
            buffer.release();
            buffer = null;
        }
    }
}
