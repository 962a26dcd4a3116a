package io.trunkline.mux.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jgroups.Address;
import org.jgroups.ViewId;
import org.jgroups.util.ByteArray;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/** Writes the values that frames are made of. {@link FieldReader} mirrors it. */
final class FieldWriter {
    private final ByteArrayDataOutputStream out = new ByteArrayDataOutputStream(FrameCodec.ROOM_BYTES, true);
    private @Nullable ByteArray payload;

    /** With {@code inPlace}, the fields before a payload go into the array that holds it, if they fit. */
    ByteArray written(boolean inPlace) {
        if (payload == null) {
            return out.getBuffer();
        }
        int head = out.position();
        if (inPlace && head <= payload.getOffset()) {
            System.arraycopy(out.buffer(), 0, payload.getArray(), payload.getOffset() - head, head);
            return new ByteArray(payload.getArray(), payload.getOffset() - head, head + payload.getLength());
        }
        byte[] whole = Arrays.copyOf(out.buffer(), head + payload.getLength());
        System.arraycopy(payload.getArray(), payload.getOffset(), whole, head, payload.getLength());
        return new ByteArray(whole);
    }

    /** All but the payload, for a caller that writes that from where it lies. */
    ByteArray head() {
        return out.getBuffer();
    }

    /** Seven bits a byte, low bits first. */
    FieldWriter number(long value) {
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            out.write((int) (rest & 0x7F) | 0x80);
            rest >>>= 7;
        }
        out.write((int) rest);
        return this;
    }

    FieldWriter flag(boolean value) {
        return number(value ? 1 : 0);
    }

    /** Only as a frame's last field. */
    FieldWriter bytes(ByteArray value) {
        payload = value;
        return number(value.getLength());
    }

    FieldWriter text(String value) {
        byte[] utf8 = value.getBytes(UTF_8);
        number(utf8.length).out.write(utf8);
        return this;
    }

    FieldWriter address(Address value) {
        try {
            Util.writeAddress(value, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    <T> FieldWriter list(List<T> values, BiConsumer<FieldWriter, T> element) {
        number(values.size());
        values.forEach(value -> element.accept(this, value));
        return this;
    }

    <T> FieldWriter optional(@Nullable T value, BiConsumer<FieldWriter, T> present) {
        flag(value != null);
        if (value != null) {
            present.accept(this, value);
        }
        return this;
    }

    FieldWriter view(ViewId value) {
        return address(value.getCreator()).number(value.getId());
    }

    FieldWriter stream(StreamId value) {
        return address(value.sender())
                .text(value.service())
                .number(value.incarnation())
                .number(value.lane());
    }

    FieldWriter batch(StreamBatch value) {
        return number(value.number())
                .flag(value.outOfBand())
                .number(value.messages())
                .bytes(value.payload());
    }

    FieldWriter claim(StateClaim value) {
        return number(value.bornMillis())
                .address(value.founder())
                .number(value.hosts())
                .flag(value.excluded())
                .address(value.lowest())
                .number(value.tag());
    }

    FieldWriter hosting(ServiceHosting value) {
        return text(value.service())
                .number(value.incarnation())
                .flag(value.ready())
                .flag(value.tracked())
                .optional(value.claim(), FieldWriter::claim)
                .optional(value.address(), FieldWriter::address);
    }

    FieldWriter numberedView(NumberedView value) {
        return view(value.id()).number(value.hosts()).list(value.interim(), FieldWriter::number);
    }

    FieldWriter memberStatus(MemberStatus value) {
        return flag(value.spectator()).flag(value.ready()).flag(value.leaving());
    }

    FieldWriter admission(StreamAdmission value) {
        return address(value.receiver())
                .number(value.receiverIncarnation())
                .number(value.epoch())
                .number(value.base())
                .flag(value.merged());
    }

    FieldWriter positions(List<StreamPosition> values) {
        return list(values, (out, it) -> out.stream(it.stream()).number(it.number()));
    }

    FieldWriter span(BatchSpan value) {
        return stream(value.stream()).number(value.after()).number(value.through());
    }

    FieldWriter absence(HostAbsence value) {
        return address(value.member())
                .number(value.incarnation())
                .number(value.version())
                .flag(value.gone())
                .text(value.node())
                .text(value.location())
                .list(value.commonHosts(), FieldWriter::address);
    }

    /** Saved states hold this too, so a change here is a new version of them. */
    FieldWriter holdings(StateHoldings value) {
        return optional(value.claim(), FieldWriter::claim)
                .list(List.copyOf(value.applied().entrySet()), (out, it) -> out.stream(it.getKey())
                        .number(it.getValue()))
                .list(value.spooled(), FieldWriter::span)
                .list(value.absences(), FieldWriter::absence)
                .flag(value.young());
    }

    FieldWriter quiet(QuiesceLevel value) {
        return number(FieldReader.QUIET_CODES.indexOf(value));
    }
}
