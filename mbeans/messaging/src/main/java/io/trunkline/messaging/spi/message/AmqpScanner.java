package io.trunkline.messaging.spi.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Steps over AMQP values without decoding them, and refuses any that would harm a decoder. */
final class AmqpScanner {
    static final int NULL = 0x40;

    /** Array elements that take no bytes cost their reader memory all the same. */
    private static final int MOST_EMPTY_ELEMENTS = 1 << 16;

    /** For each high nibble of a format code, a bit for each low nibble that AMQP defines. */
    private static final int[] DEFINED = {0, 0, 0, 0, 0x3F, 0x7F, 0x03, 0x1F, 0x1F, 0x110, 0x0B, 0x0B, 0x03, 0x03, 1, 1
    };

    private static final int[] FIXED_WIDTHS = {0, 1, 2, 4, 8, 16};

    private final byte[] bytes;
    private int end;
    private long emptyElements;
    int position;

    AmqpScanner(byte[] bytes, int position) {
        this.bytes = bytes;
        this.position = position;
        end = bytes.length;
    }

    boolean atEnd() {
        return position == end;
    }

    int peek() {
        need(1);
        return bytes[position] & 0xFF;
    }

    int code() {
        int code = peek();
        position++;
        return code;
    }

    long unsigned(int width) {
        need(width);
        long value = 0;
        for (int i = 0; i < width; i++) {
            value = value << Byte.SIZE | (bytes[position++] & 0xFF);
        }
        return value;
    }

    /** Of the size and count fields that follow a format code. */
    static int width(int code) {
        return (code & 0x10) == 0 ? 1 : Integer.BYTES;
    }

    /** Steps into a list or map that has been checked, and returns the number of its elements. */
    int enter() {
        int code = code();
        if (code == NULL || code == 0x45) {
            return 0;
        }
        position += width(code);
        return (int) unsigned(width(code));
    }

    String symbol() {
        int length = size(code());
        position += length;
        return new String(bytes, position - length, length, UTF_8);
    }

    /** The bytes of a binary, string or symbol whose format code has been read. */
    byte[] content(int code) {
        int length = size(code);
        position += length;
        return Arrays.copyOfRange(bytes, position - length, position);
    }

    static boolean isTextCode(int code) {
        return (code & 0xED) == 0xA1;
    }

    /** Whether the next value, which has been checked, is a string or symbol of these bytes. It does not move. */
    boolean isText(byte[] text) {
        return textLength() == text.length && textStartsWith(text);
    }

    boolean textStartsWith(byte[] prefix) {
        int start = position + 1 + width(peek());
        return textLength() >= prefix.length
                && Arrays.equals(bytes, start, start + prefix.length, prefix, 0, prefix.length);
    }

    private int textLength() {
        int start = position;
        int code = code();
        int length = isTextCode(code) ? size(code) : -1;
        position = start;
        return length;
    }

    void skip() {
        skip(0);
    }

    private void skip(int depth) {
        skipData(constructor(depth), depth);
    }

    private int constructor(int depth) {
        if (depth > Message.MAX_NESTING) {
            throw malformed("values are nested more than " + Message.MAX_NESTING + " deep");
        }
        int code = code();
        if (code == 0) {
            skip(depth + 1);
            return constructor(depth + 1);
        }
        if ((DEFINED[code >> 4] >> (code & 0xF) & 1) == 0) {
            position--;
            throw malformed("0x" + Integer.toHexString(code) + " is no AMQP type");
        }
        return code;
    }

    private void skipData(int code, int depth) {
        int size = code < 0xA0 ? need(FIXED_WIDTHS[(code >> 4) - 4]) : size(code);
        if (code < 0xC0) {
            position += size;
            return;
        }
        int outerEnd = end;
        end = position + size;
        long count = unsigned(width(code));
        if (code >= 0xE0) {
            skipArray(count, depth + 1);
        } else if ((code & 1) == 1 && count % 2 == 1) {
            throw malformed("a map has a key without a value");
        } else {
            for (long i = 0; i < count; i++) {
                skip(depth + 1);
            }
        }
        if (!atEnd()) {
            throw malformed("a list, map or array is longer than its elements");
        }
        end = outerEnd;
    }

    private void skipArray(long count, int depth) {
        if (count == 0 && atEnd()) {
            return;
        }
        int element = constructor(depth);
        if (element >= 0x50) {
            for (long i = 0; i < count; i++) {
                skipData(element, depth);
            }
            return;
        }
        emptyElements += count;
        if (emptyElements > MOST_EMPTY_ELEMENTS) {
            throw malformed("arrays have more than " + MOST_EMPTY_ELEMENTS + " elements of no size");
        }
    }

    private int size(int code) {
        return need(unsigned(width(code)));
    }

    private int need(long size) {
        if (size > end - position) {
            throw malformed("a value is cut short");
        }
        return (int) size;
    }

    MalformedMessageException malformed(String problem) {
        return new MalformedMessageException(problem, position);
    }
}
