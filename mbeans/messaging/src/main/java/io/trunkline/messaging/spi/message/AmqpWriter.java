package io.trunkline.messaging.spi.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Writes AMQP values and sections, mostly from pieces that are encoded already. */
final class AmqpWriter {
    private static final int MOST_SHORT = 255;

    private byte[] bytes;
    private int size;

    AmqpWriter() {
        this(64);
    }

    AmqpWriter(int expectedBytes) {
        bytes = new byte[expectedBytes];
    }

    private void need(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + more));
        }
    }

    AmqpWriter code(int value) {
        need(1);
        bytes[size++] = (byte) value;
        return this;
    }

    AmqpWriter number(long value, int width) {
        need(width);
        put(size, value, width);
        size += width;
        return this;
    }

    private void put(int at, long value, int width) {
        for (int i = 0; i < width; i++) {
            bytes[at + i] = (byte) (value >>> (Byte.SIZE * (width - 1 - i)));
        }
    }

    AmqpWriter raw(byte[] source) {
        return raw(source, 0, source.length);
    }

    AmqpWriter raw(byte[] source, int from, int to) {
        need(to - from);
        System.arraycopy(source, from, bytes, size, to - from);
        size += to - from;
        return this;
    }

    AmqpWriter symbol(String text) {
        return variable(0xA3, text.getBytes(UTF_8));
    }

    AmqpWriter string(String text) {
        return variable(0xA1, text.getBytes(UTF_8));
    }

    private AmqpWriter variable(int shortCode, byte[] content) {
        int code = content.length <= MOST_SHORT ? shortCode : shortCode + 0x10;
        return code(code).number(content.length, AmqpScanner.width(code)).raw(content);
    }

    /** Begins a section that is a list or a map, and returns what {@link #close} needs. */
    int open(SectionKind part) {
        code(0).code(0x53).code(part.code);
        int opening = size;
        code(part == SectionKind.HEADER || part == SectionKind.PROPERTIES ? 0xD0 : 0xD1)
                .number(0, Long.BYTES);
        return opening;
    }

    /** Ends the section, in the short form if it fits. */
    AmqpWriter close(int opening, int elements) {
        int first = opening + 1 + Long.BYTES;
        int length = size - first;
        int width = length < MOST_SHORT ? 1 : Integer.BYTES;
        if (width == 1) {
            bytes[opening] = (byte) (bytes[opening] - 0x10);
            System.arraycopy(bytes, first, bytes, opening + 3, length);
            size = opening + 3 + length;
        }
        put(opening + 1, length + width, width);
        put(opening + 1 + width, elements, width);
        return this;
    }

    /** With the rest of another array after it, which is copied only once. */
    byte[] toBytes(byte[] source, int from) {
        byte[] whole = Arrays.copyOf(bytes, size + source.length - from);
        System.arraycopy(source, from, whole, size, source.length - from);
        return whole;
    }

    byte[] toBytes() {
        return Arrays.copyOf(bytes, size);
    }
}
