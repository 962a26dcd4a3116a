package io.trunkline.journal.spi.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.journal.internal.segment.Checkpoint;
import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.DamagedJournalException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamageTest {
    private static final byte[] NO_HEAD = {};

    @TempDir
    Path root;

    private Path directory;
    private final Model model = new Model();

    /** A checkpoint, a kept segment, and log segments on both sides of the checkpoint, all with live entries. */
    @BeforeEach
    void writeAJournalWithEveryKindOfFile() throws IOException {
        directory = root.resolve("journal");
        try (FileJournal journal = FileJournal.open(directory, TestDisk.manual(256), new TestDisk())) {
            for (int id = 0; id < 6; id++) {
                put(journal, id);
            }
            put(journal, 6);
            journal.commit(model.apply(new Changes().remove(1, 1, 2))).join();
            journal.reclaim();
            journal.reclaim();
            for (int id = 7; id < 10; id++) {
                put(journal, id);
            }
        }
        assertThat(TestDisk.files(directory).stream()
                        .map(file -> file.getFileName().toString()))
                .containsExactly(
                        "0000000002.log",
                        "0000000003-0000000001.kept",
                        "0000000003.log",
                        "0000000004.log",
                        "checkpoint");
    }

    /** Three of these fill a segment. They are not synced one by one, as the marks would make the layout vary. */
    private void put(FileJournal journal, long id) {
        byte[] body = new byte[24];
        Arrays.fill(body, (byte) id);
        journal.append(model.apply(new Changes().put(1, id, NO_HEAD, body)));
    }

    @Test
    void aFlipOfAnyByteIsRefusedOrCostsTheOneEntryThatItHit() throws IOException {
        Set<Long> hit = new HashSet<>();
        for (Path original : TestDisk.files(directory)) {
            byte[] bytes = Files.readAllBytes(original);
            for (int offset = 0; offset < bytes.length; offset++) {
                Path copy = TestDisk.copy(directory, root.resolve("copy"));
                Path file = copy.resolve(original.getFileName());
                TestDisk.flip(file, offset);
                long id = original.endsWith(Checkpoint.NAME) ? -1 : idOfPutAt(bytes, offset);
                if (id >= 0) {
                    assertCostsOnly(copy, id);
                    hit.add(id);
                } else if (file.endsWith("0000000004.log") && offset >= bytes.length - JournalFormat.BATCH_HEADER) {
                    assertThat(contents(copy)).isEqualTo(model.contents());
                } else {
                    assertRefused(copy, file + " at offset ");
                }
            }
        }
        assertThat(hit).isEqualTo(model.space(1).keySet());
    }

    /** Each batch here has one record at most. -1 outside the puts. */
    private static long idOfPutAt(byte[] segment, int offset) {
        ByteBuffer bytes = ByteBuffer.wrap(segment);
        for (int at = JournalFormat.FILE_HEADER + JournalFormat.BATCH_HEADER; at <= offset; ) {
            int size = bytes.getInt(at - JournalFormat.BATCH_HEADER + 4);
            if (offset < at + size) {
                return bytes.get(at) == JournalFormat.PUT ? bytes.getLong(at + 14) : -1;
            }
            at += size + JournalFormat.BATCH_HEADER;
        }
        return -1;
    }

    private void assertCostsOnly(Path copy, long id) throws IOException {
        try (FileJournal journal = TestDisk.openManual(copy)) {
            assertThat(journal.damage().orElseThrow()).contains("entry " + id + " in space 1");
            assertThatThrownBy(journal.read(1, new long[] {id})::join)
                    .hasCauseInstanceOf(DamagedJournalException.class);
            journal.commit(new Changes().remove(1, id, id)).join();
            Map<String, String> others = model.contents();
            others.remove("1/" + id);
            assertThat(Model.contents(journal)).isEqualTo(others);
        }
    }

    @Test
    void salvageAfterAnyFlipLosesAtMostOneBatchAndSaysSo() throws IOException {
        for (Path original : TestDisk.files(directory)) {
            for (long offset = 0; offset < Files.size(original) - JournalFormat.BATCH_HEADER; offset += 5) {
                Path copy = TestDisk.copy(directory, root.resolve(original.getFileName() + "-" + offset));
                Path file = copy.resolve(original.getFileName());
                TestDisk.flip(file, offset);
                byte[] damaged = Files.readAllBytes(file);

                JournalRepair.Report report = JournalRepair.salvage(copy, new TestDisk());

                assertThat(report.damage().get(0).file()).isEqualTo(file);
                assertThat(report.setAside().orElseThrow().resolve(file.getFileName()))
                        .hasBinaryContent(damaged);
                Map<String, String> salvaged = contents(copy);
                Set<Map.Entry<String, String>> lost =
                        new HashSet<>(model.contents().entrySet());
                lost.removeAll(salvaged.entrySet());
                assertThat(lost.size()).as("%s at %d", file, offset).isLessThan(2);
                assertThat(report.entries()).isEqualTo(salvaged.size());
                if (!salvaged.equals(model.contents())) {
                    assertThat(report.damage().get(0).losses()).isNotEmpty();
                }
            }
        }
    }

    @Test
    void aMissingOrShortenedFileIsRefusedByName() throws IOException {
        for (Path original : TestDisk.files(directory)) {
            Path copy = TestDisk.copy(directory, root.resolve("without-" + original.getFileName()));
            Path file = copy.resolve(original.getFileName());
            for (long length = Files.size(file) - 1; length >= 0 && !file.endsWith("0000000004.log"); length--) {
                TestDisk.cut(file, length);
                assertRefused(copy, file + " at offset ");
            }
            Files.delete(file);
            assertRefused(copy, file + " at offset 0: the file is missing");

            JournalRepair.salvage(copy, new TestDisk());
            assertThat(model.contents()).containsAllEntriesOf(contents(copy));
        }
    }

    @Test
    void theReportNamesTheEntriesThatAreLost() throws IOException {
        Path log = directory.resolve("0000000002.log");
        Files.delete(log);
        Path kept = directory.resolve("0000000003-0000000001.kept");
        TestDisk.flip(kept, JournalFormat.FILE_HEADER + JournalFormat.BATCH_HEADER + JournalFormat.PUT_HEADER);

        JournalRepair.Report found = JournalRepair.verify(directory);
        assertThat(found.isSound()).isFalse();
        assertThat(found.lines())
                .contains(
                        "Damage in " + kept + " at offset 40: entry 0 in space 1 fails its checksum",
                        "  lost: entry 0 in space 1",
                        "  lost: entries 3 to 5 in space 1");

        JournalRepair.Report salvaged = JournalRepair.salvage(directory);
        assertThat(salvaged.damage()).isEqualTo(found.damage());
        assertThat(Files.readAllLines(directory.resolve("damaged-1/report.txt")))
                .isEqualTo(salvaged.lines());
        assertThat(contents(directory)).containsOnlyKeys("1/6", "1/7", "1/8", "1/9");
        assertThat(JournalRepair.salvage(directory).setAside()).isEmpty();
    }

    @Test
    void anInterruptedSalvageCanBeRunAgain() throws IOException {
        TestDisk.flip(directory.resolve("0000000002.log"), 70);
        List<Path> images = new ArrayList<>();
        TestDisk disk = new TestDisk();
        disk.listener = (step, file) -> images.add(TestDisk.copy(directory, root.resolve("step-" + images.size())));
        JournalRepair.salvage(directory, disk);
        Map<String, String> expected = contents(directory);

        assertThat(expected).hasSize(model.contents().size() - 1);
        for (Path image : images) {
            JournalRepair.salvage(image, new TestDisk());
            assertThat(contents(image)).isEqualTo(expected);
        }
    }

    @Test
    void aNewerFormatIsRefusedByNameAndNotSalvaged() throws IOException {
        Path file = directory.resolve(Checkpoint.NAME);
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).putInt(8, 2);
        CRC32C crc = new CRC32C();
        crc.update(bytes.array(), 0, 20);
        Files.write(file, bytes.putInt(20, (int) crc.getValue()).array());

        assertThatThrownBy(() -> FileJournal.open(directory))
                .hasMessageContaining(file + " has journal format version 2");
        assertThatThrownBy(() -> JournalRepair.salvage(directory)).hasMessageContaining("version 2");
    }

    @Test
    void repairRefusesADirectoryWithoutAJournal() {
        assertThatThrownBy(() -> JournalRepair.verify(root)).hasMessageContaining("there is no journal in " + root);
        assertThatThrownBy(() -> JournalRepair.salvage(root.resolve("absent"))).hasMessageContaining("no journal");
    }

    private static void assertRefused(Path directory, String place) throws IOException {
        long size = TestDisk.size(directory);
        assertThatThrownBy(() -> TestDisk.openManual(directory).close(), place)
                .isInstanceOf(DamagedJournalException.class)
                .hasMessageContainingAll(place, "trunkline journal verify", "trunkline journal salvage");
        assertThat(TestDisk.size(directory)).isEqualTo(size);
    }

    private static Map<String, String> contents(Path directory) throws IOException {
        try (FileJournal journal = TestDisk.openManual(directory)) {
            return Model.contents(journal);
        }
    }
}
