package io.trunkline.router.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Gathers records into frames. */
public final class RecordEncoder {
    /** The most of a body that one record holds, and the size from which a frame takes no further record. */
    public static final int PIECE_BYTES = 32 << 10;

    /** In the order of their codes. */
    static final List<Outcome> OUTCOMES = List.of(
            Outcome.ACCEPTED,
            Outcome.REJECTED,
            Outcome.RELEASED,
            Outcome.FAILED,
            Outcome.RELEASED_FOR_OTHERS,
            Outcome.FAILED_FOR_OTHERS,
            Outcome.INTERRUPTED);

    private static final int REMARK_CHARS = 1024;
    private static final int LONGEST_NUMBER = 9;

    private List<byte[]> frames = new ArrayList<>();
    private byte[] buffer = new byte[256];
    private int size;
    private long framedBytes;

    public RecordEncoder begin(RecordType type) {
        if (size >= PIECE_BYTES) {
            endFrame();
        }
        return number(type.code());
    }

    /** One that is negative is written as 0. */
    public RecordEncoder number(long value) {
        reserve(LONGEST_NUMBER);
        long rest = Math.max(0, value);
        for (; rest > 0x7F; rest >>>= 7) {
            buffer[size++] = (byte) (rest | 0x80);
        }
        buffer[size++] = (byte) rest;
        return this;
    }

    public RecordEncoder flag(boolean value) {
        return number(value ? 1 : 0);
    }

    public RecordEncoder text(String text) {
        byte[] encoded = text.getBytes(UTF_8);
        return number(encoded.length).raw(encoded, 0, encoded.length);
    }

    /** Text for people, which is cut short if it is long. */
    public RecordEncoder remark(String text) {
        return text(text.substring(0, Math.min(text.length(), REMARK_CHARS)));
    }

    public RecordEncoder raw(byte[] source, int from, int length) {
        reserve(length);
        System.arraycopy(source, from, buffer, size, length);
        size += length;
        return this;
    }

    public RecordEncoder settlement(Settlement settlement) {
        return number(settlement.first())
                .number(settlement.count())
                .number(OUTCOMES.indexOf(settlement.outcome()))
                .remark(Objects.requireNonNullElse(settlement.reason(), ""));
    }

    private void reserve(int bytes) {
        if (buffer.length - size < bytes) {
            buffer = Arrays.copyOf(buffer, size + bytes + buffer.length);
        }
    }

    private void endFrame() {
        if (size > 0) {
            frames.add(Arrays.copyOf(buffer, size));
            framedBytes += size;
            size = 0;
        }
    }

    /** Of what {@link #take} would return. */
    public long bytes() {
        return framedBytes + size;
    }

    public List<byte[]> take() {
        endFrame();
        List<byte[]> taken = frames;
        frames = new ArrayList<>();
        framedBytes = 0;
        return taken;
    }
}
