package io.trunkline.journal.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskTroubleTest {
    private static final FileJournal.Options OPTIONS =
            new FileJournal.Options(16 << 10, 64 << 10, Duration.ofMillis(2));

    @TempDir
    Path directory;

    private final TestDisk disk = new TestDisk();

    private static Changes event(long space, long id) {
        return new Changes().put(space, id, new byte[8], new byte[500]);
    }

    @Test
    void aNearlyFullDiskIsDrainedAndClearsThoughEverySegmentKeepsEntries() throws IOException {
        disk.capacityBytes = 400 << 10;
        try (FileJournal journal = FileJournal.open(directory, OPTIONS, disk)) {
            int count = 0;
            for (; journal.obstacle().isEmpty(); count++) {
                journal.commit(event(count % 10 == 0 ? 1 : 2, count)).join();
            }
            assertThat(journal.obstacle().orElseThrow()).contains("nearly full", directory.toString());
            assertThat(disk.usableBytes(directory)).isBetween(48L << 10, 64L << 10);

            for (int id = 0; id < count; id++) {
                journal.commit(new Changes().remove(2, id, id)).join();
            }

            await().until(() -> journal.obstacle().isEmpty() && TestDisk.size(directory) < 100 << 10);
            assertThat(Model.contents(journal)).hasSize((count + 9) / 10);
        }
    }

    @Test
    void roomTakenAndGivenBackByOthersIsNoticedWhileIdle() throws IOException {
        try (FileJournal journal = FileJournal.open(directory, OPTIONS, disk)) {
            disk.capacityBytes = 10_000;
            await().until(() -> journal.obstacle().isPresent());
            disk.capacityBytes = 1 << 20;
            await().until(() -> journal.obstacle().isEmpty());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"write", "sync", "open", "syncDirectory", "full"})
    void aFailureLastsUntilReopeningAndReadsGoOn(String failing) throws IOException {
        FileJournal journal = FileJournal.open(directory, TestDisk.MANUAL, disk);
        journal.commit(event(1, 1)).join();
        if (failing.equals("full")) {
            disk.capacityBytes = 1500;
        }
        disk.listener = (step, file) -> {
            if (step.equals(failing)) {
                throw new IOException("Input/output error");
            }
        };
        assertThatThrownBy(journal.commit(new Changes().put(1, 2, new byte[0], new byte[3000]))::join)
                .hasCauseInstanceOf(IOException.class);
        disk.listener = (step, file) -> {};
        disk.capacityBytes = Long.MAX_VALUE;
        journal.reclaim();

        assertThatThrownBy(journal.commit(event(1, 3))::join).hasMessageContaining("restart the node");
        assertThat(journal.obstacle().orElseThrow()).containsAnyOf("Input/output error", "No space left");
        assertThat(journal.read(1, new long[] {1, 3}).join().stream().map(Optional::isPresent))
                .containsExactly(true, false);
        assertThatThrownBy(journal::close).hasMessageContaining("could not write or sync");

        try (FileJournal reopened = TestDisk.openManual(directory)) {
            reopened.commit(event(1, 4)).join();
            assertThat(Model.contents(reopened)).containsKeys("1/1", "1/4").doesNotContainKey("1/3");
        }
    }

    @Test
    void whatAFailedSyncLeftInTheCacheIsWrittenAgainOnOpening() throws IOException {
        FileJournal journal = FileJournal.open(directory, TestDisk.MANUAL, disk);
        failAt("sync .*");
        assertThatThrownBy(journal.commit(event(1, 1))::join).hasCauseInstanceOf(IOException.class);
        assertThatThrownBy(journal::close).isInstanceOf(IOException.class);

        List<String> steps = new ArrayList<>();
        disk.listener = (step, file) -> steps.add(step + " " + file.getFileName());
        FileJournal.open(directory, TestDisk.MANUAL, disk).close();
        assertThat(steps).containsSequence("write 0000000001.log", "sync 0000000001.log");
    }

    @ParameterizedTest
    @ValueSource(strings = {"write .*kept", "sync .*kept", "write checkpoint.new", "delete .*log"})
    void reclaimingThatFailsHarmlesslyIsTriedAgain(String failing) throws IOException {
        try (FileJournal journal = FileJournal.open(directory, TestDisk.MANUAL, disk)) {
            leaveOneOfMany(journal);
            failAt(failing);
            assertThatThrownBy(journal::reclaim).hasMessage("Input/output error");
            assertThat(journal.obstacle()).isEmpty();

            disk.listener = (step, file) -> {};
            journal.reclaim();
            assertThat(TestDisk.size(directory)).isLessThan(1000);
            assertThat(Model.contents(journal)).containsOnlyKeys("1/0");
        }
    }

    @Test
    void aCheckpointThatMayNotBeOnDiskStopsTheJournalAndLosesNothing() throws IOException {
        FileJournal journal = FileJournal.open(directory, TestDisk.MANUAL, disk);
        leaveOneOfMany(journal);
        failAt("rename .*");
        assertThatThrownBy(journal::reclaim).hasMessage("Input/output error");
        assertThat(journal.obstacle()).isPresent();
        assertThatThrownBy(journal::close).isInstanceOf(IOException.class);

        try (FileJournal reopened = TestDisk.openManual(directory)) {
            assertThat(Model.contents(reopened)).containsOnlyKeys("1/0");
        }
    }

    /** The next round of reclaiming then has an entry to copy. */
    private static void leaveOneOfMany(FileJournal journal) throws IOException {
        for (int id = 0; id < 12; id++) {
            journal.append(event(1, id));
        }
        journal.commit(new Changes().remove(1, 1, 11)).join();
        journal.reclaim();
    }

    private void failAt(String pattern) {
        disk.listener = (step, file) -> {
            if ((step + " " + file.getFileName()).matches(pattern)) {
                throw new IOException("Input/output error");
            }
        };
    }
}
