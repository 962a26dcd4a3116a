package io.trunkline.amqpengine.spi.frame;

import io.netty.buffer.ByteBuf;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.jspecify.annotations.Nullable;

/** The layout of protocol headers and frames, which is checked before anything is decoded. */
public final class FrameFormat {
    public static final long AMQP_HEADER = 0x414D_5150_0001_0000L;
    public static final long SASL_HEADER = 0x414D_5150_0301_0000L;

    /** Of a protocol header, and also of a frame's header. */
    public static final int HEADER_BYTES = 8;

    /** What the specification has every peer accept. */
    public static final int LEAST_FRAME_BYTES = 512;

    public static final int MOST_FRAME_BYTES = 1 << 16;

    static final int AMQP_TYPE = 0;
    static final int SASL_TYPE = 1;

    /** Nothing so short can nest deep enough to do harm. Transfers, flows and dispositions almost always are. */
    private static final int HARMLESS_BYTES = 128;

    /** Throws {@link #undecodable} for a performative whose values would harm the decoder. */
    public interface NestingCheck {
        void check(ByteBuf in, int start, int end);
    }

    private FrameFormat() {}

    /** The size of the frame whose header is at the reader's index. */
    public static int checkedSize(ByteBuf in, int most) {
        long size = in.getUnsignedInt(in.readerIndex());
        if (size < HEADER_BYTES || size > most) {
            throw framing("a frame has " + size + " bytes, and must have from 8 to " + most);
        }
        int offset = bodyOffset(in);
        if (offset < HEADER_BYTES || offset > size) {
            throw framing("a frame of " + size + " bytes has its body at byte " + offset);
        }
        return (int) size;
    }

    public static int bodyOffset(ByteBuf in) {
        return in.getUnsignedByte(in.readerIndex() + 4) * 4;
    }

    static int type(ByteBuf in) {
        return in.getUnsignedByte(in.readerIndex() + 5);
    }

    public static int channel(ByteBuf in) {
        return in.getUnsignedShort(in.readerIndex() + 6);
    }

    /** The body is from {@code start} to {@code limit}. Returns the index after its described list. */
    public static int performativeEnd(ByteBuf in, int start, int limit, NestingCheck nesting) {
        if (start == limit) {
            return limit;
        }
        if (in.getByte(start) != EncodingCodes.DESCRIBED_TYPE_INDICATOR) {
            throw undecodable("it holds no performative");
        }
        int end = skip(in, skip(in, start + 1, limit), limit);
        if (end - start > HARMLESS_BYTES) {
            nesting.check(in, start, end);
        }
        return end;
    }

    private static int skip(ByteBuf in, int start, int limit) {
        long end = start + 1L;
        if (end <= limit) {
            end += switch (in.getByte(start)) {
                case EncodingCodes.LIST0 -> 0;
                case EncodingCodes.SMALLULONG -> 1;
                case EncodingCodes.ULONG -> Long.BYTES;
                case EncodingCodes.LIST8, EncodingCodes.SYM8 -> 1 + (end < limit ? in.getUnsignedByte(start + 1) : 0L);
                case EncodingCodes.LIST32, EncodingCodes.SYM32 ->
                    4 + (end + 4 <= limit ? in.getUnsignedInt(start + 1) : 0);
                default -> throw undecodable("it holds no performative");
            };
        }
        if (end > limit) {
            throw undecodable("its performative is cut short");
        }
        return (int) end;
    }

    public static ProtocolViolation undecodable(@Nullable String reason) {
        return new ProtocolViolation(AmqpError.DECODE_ERROR, "a frame cannot be decoded: " + reason);
    }

    static ProtocolViolation framing(String description) {
        return new ProtocolViolation(ConnectionError.FRAMING_ERROR, description);
    }
}
