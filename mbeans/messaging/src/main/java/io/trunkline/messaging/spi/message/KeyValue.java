package io.trunkline.messaging.spi.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The value of a key property. Two are the same if they read the same, since clients differ on the types that they give
 * a number or a text. Each remembers its own type, so that it can be sent again as it came.
 */
public class KeyValue implements Comparable<KeyValue> {
    private final byte[] text;

    /** The AMQP format code of the type's widest encoding. */
    private final byte type;

    private KeyValue(byte[] text, int type) {
        this.text = text;
        this.type = (byte) type;
    }

    protected KeyValue(KeyValue other) {
        this(other.text, other.type);
    }

    public static KeyValue of(String text) {
        return new KeyValue(text.getBytes(UTF_8), 0xB1);
    }

    /** Null unless the property is a string, symbol, whole number, boolean or UUID. */
    public static @Nullable KeyValue of(Message message, byte[] name) {
        var in = new AmqpScanner(message.bytes(), message.propertiesOffset);
        if (!message.hasProperties() || !AmqpValues.seek(in, name)) {
            return null;
        }
        int code = in.peek();
        if (AmqpScanner.isTextCode(code)) {
            return new KeyValue(in.content(in.code()), code | 0x10);
        }
        int type =
                switch (code) {
                    case 0x41, 0x42, 0x56 -> 0x56;
                    case 0x43, 0x52, 0x70 -> 0x70;
                    case 0x44, 0x53, 0x80 -> 0x80;
                    case 0x54, 0x71 -> 0x71;
                    case 0x55, 0x81 -> 0x81;
                    case 0x50, 0x51, 0x60, 0x61, 0x98 -> code;
                    default -> 0;
                };
        if (type == 0) {
            return null;
        }
        Object value = AmqpValues.read(in);
        String text = type == 0x80 && value instanceof Long bits ? Long.toUnsignedString(bits) : String.valueOf(value);
        return new KeyValue(text.getBytes(UTF_8), type);
    }

    /** In bytes of UTF-8. */
    public final int length() {
        return text.length;
    }

    /** As an AMQP value. */
    public final byte[] encoded() {
        int code = Byte.toUnsignedInt(type);
        AmqpWriter out = new AmqpWriter().code(code);
        if (AmqpScanner.isTextCode(code)) {
            out.number(text.length, Integer.BYTES).raw(text);
        } else if (code == 0x98) {
            UUID id = UUID.fromString(toString());
            out.number(id.getMostSignificantBits(), Long.BYTES).number(id.getLeastSignificantBits(), Long.BYTES);
        } else if (code == 0x56) {
            out.code(Boolean.parseBoolean(toString()) ? 1 : 0);
        } else {
            long number = code == 0x80 ? Long.parseUnsignedLong(toString()) : Long.parseLong(toString());
            out.number(number, 1 << ((code >> 4) - 5));
        }
        return out.toBytes();
    }

    @Override
    public final int compareTo(KeyValue other) {
        return Arrays.compare(text, other.text);
    }

    @Override
    public final boolean equals(Object other) {
        return other instanceof KeyValue value && Arrays.equals(text, value.text);
    }

    @Override
    public final int hashCode() {
        return Arrays.hashCode(text);
    }

    @Override
    public final String toString() {
        return new String(text, UTF_8);
    }
}
