package io.trunkline.mux.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jgroups.Address;
import org.jgroups.ViewId;
import org.jgroups.util.ByteArray;
import org.jgroups.util.ByteArrayDataInputStream;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/** Reads what {@link FieldWriter} wrote. No length is trusted beyond the bytes that are there. */
final class FieldReader {
    static final List<QuiesceLevel> QUIET_CODES =
            List.of(QuiesceLevel.NONE, QuiesceLevel.DRAINED, QuiesceLevel.BLOCKED);

    private final byte[] array;
    private final int end;
    private int next;

    FieldReader(ByteArray bytes) {
        array = bytes.getArray();
        next = bytes.getOffset();
        end = next + bytes.getLength();
    }

    long number() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE && next < end; shift += 7) {
            byte part = array[next++];
            value |= (part & 0x7FL) << shift;
            if (part >= 0) {
                return value;
            }
        }
        throw new MalformedFrameException("a number is cut short or too long");
    }

    int upTo(int most) {
        long value = number();
        if (value < 0 || value > most) {
            throw new MalformedFrameException("found " + value + " where at most " + most + " can stand");
        }
        return (int) value;
    }

    boolean flag() {
        return upTo(1) == 1;
    }

    /** A slice of the frame, not a copy. */
    ByteArray bytes() {
        int length = size();
        next += length;
        return new ByteArray(array, next - length, length);
    }

    private int size() {
        int size = upTo(Integer.MAX_VALUE);
        if (size > end - next) {
            throw new MalformedFrameException("a size of " + size + " has only " + (end - next) + " bytes after it");
        }
        return size;
    }

    String text() {
        ByteArray bytes = bytes();
        return new String(array, bytes.getOffset(), bytes.getLength(), UTF_8);
    }

    Address address() {
        Address address;
        try {
            var in = new ByteArrayDataInputStream(array, next, end - next);
            address = Util.readAddress(in);
            next = in.position();
        } catch (IOException | ClassNotFoundException | RuntimeException e) {
            throw new MalformedFrameException("an address cannot be read: " + e);
        }
        if (address == null) {
            throw new MalformedFrameException("an address is missing");
        }
        return address;
    }

    <T> List<T> list(Function<FieldReader, T> element) {
        List<T> values = new ArrayList<>();
        for (int left = size(); left > 0; left--) {
            values.add(element.apply(this));
        }
        return values;
    }

    <T> @Nullable T optional(Function<FieldReader, T> present) {
        return flag() ? present.apply(this) : null;
    }

    ViewId view() {
        return new ViewId(address(), number());
    }

    StreamId stream() {
        return new StreamId(address(), text(), number(), number());
    }

    StreamBatch batch() {
        var batch = new StreamBatch(number(), flag(), upTo(Integer.MAX_VALUE), bytes());
        if (batch.messages() > batch.payload().getLength()) {
            throw new MalformedFrameException("a batch claims " + batch.messages() + " messages in "
                    + batch.payload().getLength() + " bytes");
        }
        return batch;
    }

    StateClaim claim() {
        return new StateClaim(number(), address(), upTo(Integer.MAX_VALUE), flag(), address(), number());
    }

    ServiceHosting hosting() {
        return new ServiceHosting(
                text(), number(), flag(), flag(), optional(FieldReader::claim), optional(FieldReader::address));
    }

    NumberedView numberedView() {
        return new NumberedView(view(), number(), list(FieldReader::number));
    }

    MemberStatus memberStatus() {
        return new MemberStatus(flag(), flag(), flag());
    }

    StreamAdmission admission() {
        return new StreamAdmission(address(), number(), number(), number(), flag());
    }

    List<StreamPosition> positions() {
        return list(in -> new StreamPosition(in.stream(), in.number()));
    }

    BatchSpan span() {
        return new BatchSpan(stream(), number(), number());
    }

    HostAbsence absence() {
        return new HostAbsence(address(), number(), number(), flag(), text(), text(), list(FieldReader::address));
    }

    StateHoldings holdings() {
        StateClaim claim = optional(FieldReader::claim);
        Map<StreamId, Long> applied = new LinkedHashMap<>();
        positions().forEach(it -> applied.put(it.stream(), it.number()));
        return new StateHoldings(claim, applied, list(FieldReader::span), list(FieldReader::absence), flag());
    }

    QuiesceLevel quiet() {
        return QUIET_CODES.get(upTo(QUIET_CODES.size() - 1));
    }
}
