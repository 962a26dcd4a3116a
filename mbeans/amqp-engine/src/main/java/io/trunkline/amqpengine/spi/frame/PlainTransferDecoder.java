package io.trunkline.amqpengine.spi.frame;

import java.util.Arrays;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the transfer that nearly every message comes with: the first of its delivery, with no state, and neither resumed
 * nor aborted. The general decoder takes a fifth of a lane's time for these, and gets all other frames.
 */
final class PlainTransferDecoder {
    private static final int DESCRIPTOR = 0x14;
    private static final int MOST_TAG_BYTES = 32;
    private static final int LEAST_FIELDS = 4;
    private static final int MOST_FIELDS = 11;

    /** The fields after rcv-settle-mode and state are flags. */
    private static final int FIRST_LATE_FLAG = 8;

    private static final int OTHER = -1;

    private final byte[] bytes;
    private final int end;
    private int position;

    private PlainTransferDecoder(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.end = end;
        position = start;
    }

    /** Null if the performative, whose extent has been checked, is anything else. */
    static @Nullable Transfer decode(byte[] bytes, int start, int end) {
        return new PlainTransferDecoder(bytes, start, end).read();
    }

    private @Nullable Transfer read() {
        if (next() != 0 || !is(next(), EncodingCodes.SMALLULONG) || next() != DESCRIPTOR) {
            return null;
        }
        int list = next();
        int width = is(list, EncodingCodes.LIST8) ? 1 : Integer.BYTES;
        position += width;
        long fields = width == 1 || is(list, EncodingCodes.LIST32) ? number(width) : OTHER;
        long handle = unsigned();
        long deliveryId = unsigned();
        int tagBytes = is(next(), EncodingCodes.VBIN8) ? next() : OTHER;
        if (fields < LEAST_FIELDS || fields > MOST_FIELDS || (handle | deliveryId | tagBytes) < 0) {
            return null;
        }
        int tagStart = position;
        position += tagBytes;
        if (tagBytes > MOST_TAG_BYTES || unsigned() != 0) {
            return null;
        }
        int settled = fields > LEAST_FIELDS ? flag() : 0;
        int more = fields > LEAST_FIELDS + 1 ? flag() : 0;
        for (int field = LEAST_FIELDS + 2; field < fields; field++) {
            if (field < FIRST_LATE_FLAG ? !is(next(), EncodingCodes.NULL) : flag() != 0) {
                return null;
            }
        }
        if ((settled | more) < 0 || position != end) {
            return null;
        }
        return new Transfer()
                .setHandle(handle)
                .setDeliveryId(deliveryId)
                .setDeliveryTag(Arrays.copyOfRange(bytes, tagStart, tagStart + tagBytes))
                .setSettled(settled == 1)
                .setMore(more == 1);
    }

    private static boolean is(int read, byte code) {
        return read == Byte.toUnsignedInt(code);
    }

    private int next() {
        return position++ < end ? Byte.toUnsignedInt(bytes[position - 1]) : OTHER;
    }

    /** Negative if it is cut short. */
    private long number(int width) {
        long value = 0;
        for (int i = 0; i < width; i++) {
            value = (value << Byte.SIZE) | next();
        }
        return value;
    }

    private long unsigned() {
        return switch ((byte) next()) {
            case EncodingCodes.UINT0 -> 0;
            case EncodingCodes.SMALLUINT -> number(1);
            case EncodingCodes.UINT -> number(Integer.BYTES);
            default -> OTHER;
        };
    }

    private int flag() {
        return switch ((byte) next()) {
            case EncodingCodes.NULL, EncodingCodes.BOOLEAN_FALSE -> 0;
            case EncodingCodes.BOOLEAN_TRUE -> 1;
            default -> OTHER;
        };
    }
}
