package io.trunkline.amqp.internal;

import io.netty.buffer.ByteBuf;
import io.trunkline.messaging.spi.message.MalformedMessageException;
import io.trunkline.messaging.spi.message.Message;
import java.util.Arrays;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.jspecify.annotations.Nullable;

/** Finds where a frame's performative ends and its payload begins, before anything is decoded. */
final class Extent {
    /** Nothing so short can nest deep enough to do harm. Transfers, flows and dispositions almost always are. */
    private static final int HARMLESS_BYTES = 128;

    private static final byte[] VALUE_SECTION = {0, EncodingCodes.SMALLULONG, 0x77};

    private Extent() {}

    /** The body is from {@code start} to {@code limit}. Returns the index after its described list. */
    static int ofPerformative(ByteBuf in, int start, int limit) {
        if (start == limit) {
            return limit;
        }
        if (in.getByte(start) != EncodingCodes.DESCRIBED_TYPE_INDICATOR) {
            throw undecodable("it holds no performative");
        }
        int end = skip(in, skip(in, start + 1, limit), limit);
        if (end - start > HARMLESS_BYTES) {
            checkNesting(in, start, end);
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

    /** ProtonJ2 limits the depth of values, but a descriptor that has a descriptor, and so on, overflows its stack. */
    private static void checkNesting(ByteBuf in, int start, int end) {
        byte[] message = Arrays.copyOf(VALUE_SECTION, VALUE_SECTION.length + end - start);
        in.getBytes(start, message, VALUE_SECTION.length, end - start);
        try {
            Message.parse(message);
        } catch (MalformedMessageException e) {
            throw undecodable(String.valueOf(e.getMessage()).replaceFirst("^[^:]*: ", ""));
        }
    }

    static Violation undecodable(@Nullable String reason) {
        return new Violation(AmqpError.DECODE_ERROR, "a frame cannot be decoded: " + reason);
    }
}
