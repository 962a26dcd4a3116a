package io.trunkline.benchmarks.broker;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads a performative's fields in place and in order. A field past the last reads as absent. */
final class Fields {
    private final ByteBuffer bytes;
    private int at;
    private int left;

    Fields(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** Moves to the first field of the described list at this index, and returns its descriptor. */
    int enter(int index) throws IOException {
        if (bytes.getShort(index) != Frames.DESCRIBED) {
            throw new IOException("the benchmark client reads only one-byte descriptors");
        }
        switch (bytes.get(index + 3) & 0xff) {
            case 0x45 -> left = 0;
            case 0xc0 -> {
                left = bytes.get(index + 5) & 0xff;
                at = index + 6;
            }
            case 0xd0 -> {
                left = bytes.getInt(index + 8);
                at = index + 12;
            }
            default -> throw new IOException("a performative is not a list");
        }
        return bytes.get(index + 2);
    }

    /** Takes the next field as a described list, whose own fields then follow; -1 if it is absent. */
    int enterNext() throws IOException {
        return left > 0 && bytes.get(at) == 0 ? enter(at) : -1;
    }

    /** An unsigned int, to be compared as a serial number, or a boolean as 0 or 1. */
    int next(int absent) throws IOException {
        if (left == 0) {
            return absent;
        }
        left--;
        int code = bytes.get(at++) & 0xff;
        return switch (code) {
            case 0x40 -> absent;
            case 0x41 -> 1;
            case 0x42, 0x43 -> 0;
            case 0x52, 0x56 -> bytes.get(at++) & 0xff;
            case 0x70 -> {
                at += Integer.BYTES;
                yield bytes.getInt(at - Integer.BYTES);
            }
            default -> throw new IOException("expected a number, and found type 0x" + Integer.toHexString(code));
        };
    }

    /** Passes a null, a number or a short binary. */
    Fields skip() throws IOException {
        int code = left == 0 ? 0 : bytes.get(at) & 0xff;
        if (code == 0xa0 || code == 0x60) {
            at += code == 0x60 ? 3 : 2 + (bytes.get(at + 1) & 0xff);
            left--;
        } else {
            next(0);
        }
        return this;
    }
}
