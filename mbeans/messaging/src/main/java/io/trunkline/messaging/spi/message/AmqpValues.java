package io.trunkline.messaging.spi.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Decodes single values of a message that has been checked, fast enough for a lane. */
public final class AmqpValues {
    /** Stands for a list, map, array, described value or decimal. */
    public static final Object OTHER = new Object();

    private AmqpValues() {}

    /**
     * A signed number keeps its width, an unsigned one takes the next, and a {@code ulong} and a timestamp are a {@code
     * Long}. A symbol is a {@code String}.
     */
    static @Nullable Object read(AmqpScanner in) {
        int code = in.code();
        return switch (code) {
            case AmqpScanner.NULL -> null;
            case 0x41, 0x42 -> code == 0x41;
            case 0x56 -> in.unsigned(1) != 0;
            case 0x43, 0x44 -> 0L;
            case 0x52, 0x53 -> in.unsigned(1);
            case 0x50 -> (short) in.unsigned(1);
            case 0x51 -> (byte) in.unsigned(1);
            case 0x54 -> (int) (byte) in.unsigned(1);
            case 0x55 -> (long) (byte) in.unsigned(1);
            case 0x60 -> (int) in.unsigned(Short.BYTES);
            case 0x61 -> (short) in.unsigned(Short.BYTES);
            case 0x70 -> in.unsigned(Integer.BYTES);
            case 0x71 -> (int) in.unsigned(Integer.BYTES);
            case 0x72 -> Float.intBitsToFloat((int) in.unsigned(Integer.BYTES));
            case 0x73 -> (char) in.unsigned(Integer.BYTES);
            case 0x80, 0x81, 0x83 -> in.unsigned(Long.BYTES);
            case 0x82 -> Double.longBitsToDouble(in.unsigned(Long.BYTES));
            case 0x98 -> new UUID(in.unsigned(Long.BYTES), in.unsigned(Long.BYTES));
            case 0xA0, 0xB0 -> in.content(code);
            case 0xA1, 0xB1, 0xA3, 0xB3 -> new String(in.content(code), UTF_8);
            default -> OTHER;
        };
    }

    /** Leaves the walker at the value of a map's key, and returns whether there is one. */
    static boolean seek(AmqpScanner in, byte[] key) {
        for (int left = in.enter(); left > 0; left -= 2) {
            boolean found = in.isText(key);
            in.skip();
            if (found) {
                return true;
            }
            in.skip();
        }
        return false;
    }
}
