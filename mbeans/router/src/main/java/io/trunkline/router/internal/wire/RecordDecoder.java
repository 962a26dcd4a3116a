package io.trunkline.router.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.router.internal.address.AddressSyntax;
import java.util.List;

/** Reads one frame of another router's, and trusts none of it. Every method may throw {@link RouterProtocolException}. */
public final class RecordDecoder {
    private static final int LONGEST_TEXT_BYTES = 64 << 10;

    private final byte[] frame;
    private int position;

    public RecordDecoder(byte[] frame) {
        this.frame = frame;
    }

    public boolean hasMore() {
        return position < frame.length;
    }

    public RecordType type() {
        return RecordType.of(frame[pass(1)] & 0xFF);
    }

    /** Never negative. */
    public long number() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE - 1; shift += 7) {
            byte next = frame[pass(1)];
            value |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new RouterProtocolException("a number has more than 63 bits");
    }

    public int upTo(int most, String what) {
        long value = number();
        if (value > most) {
            throw new RouterProtocolException(what + " is " + value + ", and may be " + most);
        }
        return (int) value;
    }

    public int count() {
        return upTo(Integer.MAX_VALUE, "a count");
    }

    public boolean flag() {
        return upTo(1, "a flag") == 1;
    }

    public <T> T oneOf(List<T> choices) {
        return choices.get(upTo(choices.size() - 1, "a choice"));
    }

    public String text() {
        int length = upTo(LONGEST_TEXT_BYTES, "the length of a text");
        return new String(frame, pass(length), length, UTF_8);
    }

    /** An address, or a key that is made from one. */
    public String name() {
        String name = text();
        if (name.isEmpty() || name.length() > AddressSyntax.LONGEST_ADDRESS + 1) {
            throw new RouterProtocolException("an address has " + name.length() + " characters");
        }
        return name;
    }

    public String routerId() {
        String id = text();
        if (!AddressSyntax.isRouterId(id)) {
            throw new RouterProtocolException(
                    "a router's id is not one word of up to " + AddressSyntax.LONGEST_ROUTER_ID + " characters");
        }
        return id;
    }

    public void copy(byte[] target, int at, int length) {
        System.arraycopy(frame, pass(length), target, at, length);
    }

    /** Steps over bytes, and returns where they begin. */
    public int pass(int length) {
        if (length > frame.length - position) {
            throw new RouterProtocolException("a record is cut short");
        }
        position += length;
        return position - length;
    }

    public Settlement settlement() {
        long first = Math.min(number(), Long.MAX_VALUE / 2);
        int count = count();
        Outcome outcome = oneOf(RecordEncoder.OUTCOMES);
        String reason = text();
        return new Settlement(first, count, outcome, reason.isEmpty() ? null : reason);
    }
}
