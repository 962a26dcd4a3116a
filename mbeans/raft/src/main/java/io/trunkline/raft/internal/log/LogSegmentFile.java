package io.trunkline.raft.internal.log;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.jspecify.annotations.Nullable;

/**
 * One file of Ratis's log, as far as it can be read. After a header come entries, each a length, a protobuf message and a
 * CRC-32C of both. The open segment ends in zeros.
 *
 * @param entries the intact ones
 * @param lastIndex the last entry that may have been synced to it, which is {@link #UNKNOWN} if damage hides that
 * @param damage names the first place that no crash explains
 * @param tornAt the offset of an entry at the end that was written only in part, or 0
 */
public record LogSegmentFile(Name name, List<Span> entries, long lastIndex, Optional<String> damage, int tornAt) {
    static final long UNKNOWN = Long.MAX_VALUE;
    private static final byte[] HEADER = "RaftLog1".getBytes(US_ASCII);
    private static final int CHECKSUM_BYTES = Integer.BYTES;

    /** No entry is shorter, and the fields that {@link #spanAt} reads are no longer. */
    private static final int LEAST_ENTRY_BYTES = 32;

    // The tags of the first two fields of Ratis's LogEntryProto.
    private static final int TERM_TAG = 8;
    private static final int INDEX_TAG = 16;

    /** What a file's name says. The open segment's {@code last} is {@link #UNKNOWN}. */
    public record Name(Path file, long first, long last) {
        private static final Pattern PATTERN =
                Pattern.compile("log_(?:(\\d{1,18})-(\\d{1,18})|inprogress_(\\d{1,18}))");

        static Name of(Path directory, long first, long last) {
            return new Name(
                    directory.resolve(last == UNKNOWN ? "log_inprogress_" + first : "log_" + first + "-" + last),
                    first,
                    last);
        }

        /** In the order of the log. */
        public static List<Name> list(Path directory) throws IOException {
            List<Name> names = new ArrayList<>();
            try (Stream<Path> files = Files.list(directory)) {
                for (Path file : files.toList()) {
                    Matcher parts = PATTERN.matcher(file.getFileName().toString());
                    if (parts.matches()) {
                        names.add(
                                parts.group(3) == null
                                        ? new Name(file, Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)))
                                        : new Name(file, Long.parseLong(parts.group(3)), UNKNOWN));
                    }
                }
            }
            names.sort(Comparator.comparingLong(Name::first));
            return names;
        }

        boolean isOpen() {
            return last == UNKNOWN;
        }
    }

    /** An entry, and the bytes that it takes. */
    record Span(long term, long index, int from, int to) {}

    static LogSegmentFile read(Name name) throws IOException {
        byte[] bytes = Files.readAllBytes(name.file());
        int used = bytes.length;
        while (used > 0 && bytes[used - 1] == 0) {
            used--;
        }
        List<String> damage = new ArrayList<>();
        if (used > HEADER.length && !Arrays.equals(bytes, 0, HEADER.length, HEADER, 0, HEADER.length)) {
            damage.add(name.file() + " has a damaged header");
        }
        List<Span> entries = new ArrayList<>();
        long last = name.first() - 1;
        int tornAt = 0;
        for (int offset = HEADER.length; offset < used && last < name.last(); ) {
            Span span = spanAt(bytes, offset);
            if (span != null && isIntact(bytes, span)) {
                entries.add(span);
                last = span.index();
                offset = span.to();
            } else if (name.isOpen()
                    && used <= (span == null ? offset + LEAST_ENTRY_BYTES : span.to() - CHECKSUM_BYTES)) {
                tornAt = offset;
                break;
            } else {
                damage.add(name.file() + " at offset " + offset + ": entry " + (last + 1) + " fails its checksum");
                last = span == null ? UNKNOWN : last + 1;
                offset = span == null ? used : span.to();
            }
        }
        if (!name.isOpen() && last < name.last()) {
            damage.add(name.file() + " ends before entry " + (last + 1));
        }
        return new LogSegmentFile(
                name,
                entries,
                name.isOpen() ? last : name.last(),
                damage.stream().findFirst(),
                tornAt);
    }

    /** Null unless the entry's length agrees with that of its last field, so that a damaged length misleads nobody. */
    private static @Nullable Span spanAt(byte[] bytes, int offset) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(bytes, offset, bytes.length - offset);
        try {
            int length = in.readRawVarint32();
            long end = (long) in.getTotalBytesRead() + length;
            long term = 0;
            long index = 0;
            int tag = in.readRawVarint32();
            if (tag == TERM_TAG) {
                term = in.readUInt64();
                tag = in.readRawVarint32();
            }
            if (tag == INDEX_TAG) {
                index = in.readUInt64();
                in.readRawVarint32();
            }
            int body = in.readRawVarint32();
            long to = offset + end + CHECKSUM_BYTES;
            return body >= 0 && end == (long) in.getTotalBytesRead() + body && to <= Integer.MAX_VALUE
                    ? new Span(term, index, offset, (int) to)
                    : null;
        } catch (InvalidProtocolBufferException e) {
            return null;
        }
    }

    private static boolean isIntact(byte[] bytes, Span span) {
        if (span.to() > bytes.length) {
            return false;
        }
        var checksum = new CRC32C();
        checksum.update(bytes, span.from(), span.to() - CHECKSUM_BYTES - span.from());
        return ByteBuffer.wrap(bytes).getInt(span.to() - CHECKSUM_BYTES) == (int) checksum.getValue();
    }

    /** What a file with only these neighbouring entries of this one holds. */
    byte[] contentWith(List<Span> kept) throws IOException {
        int from = kept.get(0).from();
        int length = kept.get(kept.size() - 1).to() - from;
        byte[] content = ByteBuffer.allocate(HEADER.length + length)
                .put(HEADER)
                .put(Files.readAllBytes(name.file()), from, length)
                .array();
        // The system may have dropped pages that it could not write, since they were last read.
        int shift = HEADER.length - from;
        if (!kept.stream()
                .allMatch(it -> isIntact(content, new Span(it.term, it.index, it.from + shift, it.to + shift)))) {
            throw new IOException(name.file() + " reads differently each time; check the disk");
        }
        return content;
    }
}
