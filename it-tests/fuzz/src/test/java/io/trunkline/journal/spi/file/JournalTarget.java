package io.trunkline.journal.spi.file;

import io.trunkline.fuzz.Target;
import io.trunkline.journal.internal.recovery.JournalReplay;
import io.trunkline.journal.internal.segment.Checkpoint;
import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.spi.DamagedJournalException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * One file of a small journal. The input's first byte chooses the file, and whether its checksums are made right, without
 * which no change would get past them. Opening and verifying must agree on whether the journal is sound.
 */
public final class JournalTarget implements Target {
    /** Written by the first release: a checkpoint, log segments and a reclaimed one. */
    private static final Path SAMPLE = Path.of("../../mbeans/journal/src/test/resources/version-1");

    private final List<String> names = new ArrayList<>();
    private final List<byte[]> contents = new ArrayList<>();
    private int replaced = -1;

    public JournalTarget() {
        try (Stream<Path> files = Files.list(SAMPLE)) {
            for (Path file : files.sorted().toList()) {
                names.add(file.getFileName().toString());
                contents.add(Files.readAllBytes(file));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public List<byte[]> seeds() {
        return IntStream.range(0, 2 * names.size())
                .mapToObj(choice -> ByteBuffer.allocate(1 + contents.get(choice / 2).length)
                        .put((byte) choice)
                        .put(contents.get(choice / 2))
                        .array())
                .toList();
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) throws IOException {
        if (input.length == 0) {
            return false;
        }
        lay(input, scratch);
        JournalRepair.Report report;
        try {
            report = JournalRepair.verify(scratch);
        } catch (IOException e) {
            Target.check(
                    String.valueOf(e.getMessage()).contains("format version"), "only a version stops verify: " + e);
            return false;
        }
        try {
            JournalReplay opened = JournalReplay.of(scratch, false);
            long entries = opened.catalog.segments().stream()
                    .mapToLong(it -> it.liveEntries)
                    .sum();
            long lost =
                    report.damage().stream().mapToLong(it -> it.losses().size()).sum();
            Target.check(
                    report.damage().size() == opened.damagedPuts.size() && entries == report.entries() + lost,
                    "what opens is what verify reports");
            Target.check(opened.catalog.active().key > 0, "a journal that opens has a log to write to");
            return true;
        } catch (DamagedJournalException refused) {
            Target.check(!report.isSound(), "verify reports what opening refuses");
            return false;
        }
    }

    /** Five bytes of a checkpoint can list a page of ids. */
    @Override
    public long allowedBytes(int inputBytes) {
        return (2 << 20) + 16_384L * inputBytes;
    }

    private void lay(byte[] input, Path directory) throws IOException {
        int chosen = Byte.toUnsignedInt(input[0]) / 2 % names.size();
        for (int i = 0; i < names.size(); i++) {
            if (replaced < 0 || replaced == i) {
                Files.write(directory.resolve(names.get(i)), contents.get(i));
            }
        }
        replaced = chosen;
        var file = ByteBuffer.wrap(Arrays.copyOfRange(input, 1, input.length));
        if ((input[0] & 1) == 1 && file.limit() >= JournalFormat.FILE_HEADER + JournalFormat.CHECKSUM) {
            sum(file, 0, JournalFormat.FILE_HEADER);
            if (names.get(chosen).equals(Checkpoint.NAME)) {
                sum(file, JournalFormat.FILE_HEADER, file.limit());
            } else {
                sumBatches(file);
            }
        }
        Files.write(directory.resolve(names.get(chosen)), file.array());
    }

    private static void sumBatches(ByteBuffer file) {
        for (int at = JournalFormat.FILE_HEADER; at + JournalFormat.BATCH_HEADER <= file.limit(); ) {
            int length = file.getInt(at + 4);
            file.putInt(
                    at + 12,
                    JournalFormat.batchChecksum(
                            file.getInt(at), length, file.getInt(at + 8), at, JournalFormat.salt(file)));
            at += JournalFormat.BATCH_HEADER;
            int end = (int) Math.min(file.limit(), (long) at + Math.max(0, length));
            sumRecords(file, at, end);
            at = end;
        }
    }

    private static void sumRecords(ByteBuffer file, int from, int end) {
        for (int at = from; at + JournalFormat.PUT_HEADER <= end; ) {
            long size = file.get(at) == JournalFormat.PUT
                    ? (long) JournalFormat.PUT_HEADER + file.get(at + 1) + file.getInt(at + 2) + JournalFormat.CHECKSUM
                    : JournalFormat.REMOVE_BYTES;
            if (size < JournalFormat.PUT_HEADER || size > end - at) {
                return;
            }
            sum(file, at, at + (int) size);
            at += (int) size;
        }
    }

    /** Ends a stretch with the checksum of the rest of it. */
    private static void sum(ByteBuffer file, int from, int end) {
        var crc = new CRC32C();
        crc.update(file.array(), from, end - from - JournalFormat.CHECKSUM);
        file.putInt(end - JournalFormat.CHECKSUM, (int) crc.getValue());
    }
}
