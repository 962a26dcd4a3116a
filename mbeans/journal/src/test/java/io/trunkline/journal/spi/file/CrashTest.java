package io.trunkline.journal.spi.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.internal.segment.Segment;
import io.trunkline.journal.spi.Changes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class CrashTest {
    @TempDir
    Path root;

    private record Crash(String step, Path image, int acknowledged, int submitted) {}

    /**
     * Takes what a killed process and a power cut would leave before every step, from the journal's creation on. Some of
     * the steps may fail.
     */
    @ParameterizedTest
    @CsvSource({"1,0", "2,0", "3,0", "5,8", "6,15"})
    void aCrashAtAnyStepKeepsAPrefixWithAllThatWasAcknowledged(long seed, int failingPercent) throws IOException {
        Path directory = Files.createDirectory(root.resolve("journal"));
        Random random = new Random(seed);
        Random luck = new Random(-seed);
        Model model = new Model();
        List<Map<String, String>> states = new CopyOnWriteArrayList<>(List.of(model.contents()));
        AtomicInteger acknowledged = new AtomicInteger();
        List<Crash> crashes = new CopyOnWriteArrayList<>();
        TestDisk disk = new TestDisk();
        disk.dropsFailedSyncs = true;
        AtomicInteger failing = new AtomicInteger();
        AtomicInteger failures = new AtomicInteger();
        disk.listener = (step, file) -> {
            int safe = acknowledged.get();
            Path image = root.resolve("crash-" + crashes.size());
            if (luck.nextInt(3) == 0) {
                TestDisk.copy(directory, image);
            } else {
                disk.copyAfterPowerCut(directory, image, luck);
            }
            crashes.add(new Crash(step + " " + file.getFileName(), image, safe, states.size() - 1));
            if (luck.nextInt(100) < failing.get()) {
                failures.incrementAndGet();
                throw new IOException("Input/output error");
            }
        };
        try (FileJournal journal = FileJournal.open(directory, TestDisk.manual(900), disk)) {
            failing.set(failingPercent);
            for (int batch = 1; batch <= 90; batch++) {
                Changes changes = model.apply(Model.randomChanges(random, 5, 80));
                states.add(model.contents());
                if (random.nextInt(4) == 0) {
                    if (journal.commit(changes)
                            .handle((done, failure) -> failure == null)
                            .join()) {
                        acknowledged.set(batch);
                    }
                } else {
                    journal.append(changes);
                }
                if (batch % 9 == 0) {
                    journal.read(0, new long[0]).join();
                    Throwable failure = catchThrowable(journal::reclaim);
                    assertThat(failure == null
                                    || (failingPercent > 0
                                            && failure.getMessage().contains("Input/output")))
                            .as("%s", failure)
                            .isTrue();
                }
            }
            failing.set(0);
            // The first may be in flight during the last failure.
            journal.commit(new Changes()).exceptionally(failure -> null).join();
            journal.commit(new Changes()).join();
            assertThat(Model.contents(journal)).isEqualTo(model.contents());
        }

        if (failingPercent == 0) {
            assertThat(crashes.stream().map(Crash::step))
                    .anyMatch(step -> step.matches("sync .*kept"))
                    .anyMatch(step -> step.matches("delete .*kept"))
                    .anyMatch(step -> step.matches("delete .*log"));
        } else {
            assertThat(failures).hasValueGreaterThan(2);
        }
        for (Crash crash : crashes) {
            Map<String, String> recovered;
            try (FileJournal journal = TestDisk.openManual(crash.image)) {
                recovered = Model.contents(journal);
                assertThat(states.subList(crash.acknowledged, crash.submitted + 1))
                        .as("%s", crash)
                        .contains(recovered);
                assertThat(TestDisk.files(crash.image)).hasSize(journal.usage().segments() + 1);
                journal.append(new Changes().put(0, 99, new byte[0], new byte[0]));
            }
            JournalRepair.Report report = JournalRepair.verify(crash.image);
            assertThat(report.damage()).as("%s", crash).isEmpty();
            assertThat(report.entries()).isEqualTo(recovered.size() + 1);
        }
    }

    @Test
    void cuttingTheLogAtAnyByteGivesTheBatchesBeforeTheCut() throws IOException {
        Path directory = root.resolve("journal");
        Random random = new Random(4);
        Model model = new Model();
        NavigableMap<Long, Map<String, String>> byEnd = new TreeMap<>(Map.of(0L, model.contents()));
        Path log = Segment.log(directory, 1).file;
        try (FileJournal journal = TestDisk.openManual(directory)) {
            for (int batch = 0; batch < 8; batch++) {
                journal.append(model.apply(Model.randomChanges(random, 3, 20)));
                journal.read(0, new long[0]).join();
                // A mark may follow at any time, so the end of a batch is found by its last checksum.
                byEnd.put(endOfLastRecord(log), model.contents());
            }
        }
        for (long length = Files.size(log); length >= 0; length--) {
            Path copy = TestDisk.copy(directory, root.resolve("cut"));
            TestDisk.cut(copy.resolve(log.getFileName()), length);
            try (FileJournal journal = TestDisk.openManual(copy)) {
                assertThat(Model.contents(journal))
                        .as("cut at %d", length)
                        .isEqualTo(byEnd.floorEntry(length).getValue());
            }
            assertThat(JournalRepair.verify(copy).tornTail()).isEmpty();
        }
    }

    private static long endOfLastRecord(Path log) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(log));
        int end = 0;
        for (int at = JournalFormat.FILE_HEADER; at < bytes.limit(); ) {
            int records = bytes.getInt(at + 4);
            at += JournalFormat.BATCH_HEADER + records;
            end = records > 0 ? at : end;
        }
        return end;
    }

    @Test
    void aTornMessageThatHoldsAJournalIsStillATornTail() throws IOException {
        Path inner = root.resolve("inner");
        try (FileJournal journal = TestDisk.openManual(inner)) {
            for (int id = 0; id < 10; id++) {
                journal.commit(new Changes().put(0, id, new byte[0], new byte[9]))
                        .join();
            }
        }
        Path outer = root.resolve("outer");
        try (FileJournal journal = TestDisk.openManual(outer)) {
            journal.append(new Changes().put(1, 1, new byte[0], Files.readAllBytes(Segment.log(inner, 1).file)));
        }
        Path log = Segment.log(outer, 1).file;
        TestDisk.cut(log, Files.size(log) - JournalFormat.BATCH_HEADER);
        TestDisk.flip(log, JournalFormat.FILE_HEADER);

        try (FileJournal journal = TestDisk.openManual(outer)) {
            assertThat(Model.contents(journal)).isEmpty();
        }
    }
}
