package io.trunkline.journal.spi.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.trunkline.journal.internal.disk.DiskHealth;
import io.trunkline.journal.spi.Changes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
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
    void aFailureFailsTheCommitsInFlightHoldsLaterOnesAndPasses(String failing) throws IOException {
        disk.dropsFailedSyncs = true;
        Model model = new Model();
        try (FileJournal journal = FileJournal.open(directory, TestDisk.MANUAL, disk)) {
            journal.commit(model.apply(event(1, 1).put(1, 5, new byte[0], new byte[] {5})))
                    .join();
            // The writer marks that sync unasked, and a read waits for it. The next write is then the commit's.
            journal.read(1, new long[] {1}).join();
            if (failing.equals("full")) {
                disk.capacityBytes = 1500;
            }
            failAt(failing + " .*");
            byte[] large = Model.bytes(new Random(1), 3000);
            assertThatThrownBy(journal.commit(model.apply(new Changes().put(1, 2, new byte[0], large)))::join)
                    .hasCauseExactlyInstanceOf(IOException.class);

            var before = journal.read(1, new long[] {1, 2, 3, 5});
            var later = journal.commit(model.apply(event(1, 3).remove(1, 1, 1)));
            var after = journal.read(1, new long[] {1, 2, 3, 5});
            assertThat(before.join().stream().map(it -> it.orElse(null)))
                    .containsExactly(new byte[500], large, null, new byte[] {5});
            assertThat(after.join().stream().map(it -> it.orElse(null)))
                    .containsExactly(null, large, new byte[500], new byte[] {5});
            assertThat(journal.obstacle().orElseThrow()).containsAnyOf("Input/output error", "No space left");
            assertThat(journal.failure()).isPresent();
            assertThatThrownBy(() -> journal.backup(directory.resolve("copy"))).hasMessageContaining("keeps trying");
            assertThat(later).isNotDone();

            disk.listener = (step, file) -> {};
            disk.capacityBytes = Long.MAX_VALUE;
            later.join();
            assertThat(journal.obstacle()).isEmpty();
            assertThat(Model.contents(journal)).isEqualTo(model.contents());
        }
        try (FileJournal reopened = TestDisk.openManual(directory)) {
            assertThat(Model.contents(reopened)).isEqualTo(model.contents());
        }
    }

    @Test
    void appendedChangesThatAFailedSyncDroppedAreWrittenAgain() throws IOException {
        disk.dropsFailedSyncs = true;
        try (FileJournal journal = FileJournal.open(directory, TestDisk.MANUAL, disk)) {
            failAt("sync .*");
            journal.append(new Changes().put(1, 1, new byte[0], new byte[] {7}));
            await().until(() -> journal.failure().isPresent());
            assertThat(journal.read(1, new long[] {1}).join().get(0)).contains(new byte[] {7});

            disk.listener = (step, file) -> {};
            await().until(() -> journal.failure().isEmpty());
            assertThat(Model.contents(journal)).containsExactly(Map.entry("1/1", ":07"));
            assertThat(journal.damage()).isEmpty();
        }
    }

    @Test
    void closingWhileTheDiskFailsEndsThePendingCommits() throws IOException {
        FileJournal journal = FileJournal.open(directory, TestDisk.MANUAL, disk);
        failAt("write .*");
        assertThatThrownBy(journal.commit(event(1, 1))::join).hasCauseInstanceOf(IOException.class);
        var pending = journal.commit(event(1, 2));

        assertThatThrownBy(journal::close).hasMessageContaining("could not write or sync");
        assertThat(pending).isCompletedExceptionally();
    }

    @Test
    void aHungSyncIsAnObstacleUntilItReturns() throws IOException {
        try (FileJournal journal = FileJournal.open(directory, TestDisk.MANUAL, disk)) {
            var entered = new CompletableFuture<Void>();
            var released = new CompletableFuture<Void>();
            disk.listener = (step, file) -> {
                if (step.equals("sync")) {
                    entered.complete(null);
                    released.join();
                }
            };
            var commit = journal.commit(event(1, 1));
            entered.join();
            disk.nowNanos = Duration.ofSeconds(4).toNanos();
            Optional<String> early = journal.obstacle();
            disk.nowNanos = Duration.ofSeconds(6).toNanos();
            Optional<String> late = journal.obstacle();
            released.complete(null);
            commit.join();

            assertThat(early).isEmpty();
            assertThat(late.orElseThrow()).contains("has hung", directory.toString());
            await().until(() -> journal.obstacle().isEmpty());
        }
    }

    @Test
    void smallCommitsGoOnInTheReserveWhenAnotherProgramHasFilledTheDisk() throws IOException {
        Path reserve = directory.resolve(DiskHealth.RESERVE_FILE);
        var manual = new FileJournal.Options(OPTIONS.segmentBytes(), OPTIONS.reserveBytes(), Duration.ofDays(1));
        try (FileJournal journal = FileJournal.open(directory, manual, disk)) {
            disk.capacityBytes = TestDisk.size(directory);
            assertThatThrownBy(journal.commit(event(1, 1))::join).hasMessageContaining("No space left");

            journal.commit(new Changes().remove(1, 1, 1)).join();
            assertThat(journal.failure()).isEmpty();
            assertThat(journal.obstacle().orElseThrow()).contains("nearly full");
            assertThat(reserve).doesNotExist();

            disk.capacityBytes = Long.MAX_VALUE;
            journal.reclaim();
            assertThat(journal.obstacle()).isEmpty();
            assertThat(reserve).hasSize(4 << 10);
        }
    }

    @Test
    void aWriterThatDiesFailsEverythingAndDoesNotHideItsDeath() throws IOException {
        FileJournal journal = FileJournal.open(directory, TestDisk.MANUAL, disk);
        var death = new CompletableFuture<Throwable>();
        disk.listener = (step, file) -> {
            Thread.currentThread().setUncaughtExceptionHandler((thread, cause) -> death.complete(cause));
            throw new OutOfMemoryError("Java heap space");
        };

        assertThatThrownBy(journal.commit(event(1, 1))::join).hasMessageContaining("restart the node");
        assertThat(death.join()).isInstanceOf(OutOfMemoryError.class);
        assertThatThrownBy(journal.commit(event(1, 2))::join).hasMessageContaining("restart the node");
        assertThat(journal.failure()).isPresent();
        assertThatThrownBy(journal::close).isInstanceOf(IOException.class);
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
    @ValueSource(strings = {"write .*kept", "sync .*kept", "write checkpoint.new", "rename .*", "delete .*log"})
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
    void aCheckpointThatMayNotBeOnDiskLosesNothing() throws IOException {
        try (FileJournal journal = FileJournal.open(directory, TestDisk.MANUAL, disk)) {
            leaveOneOfMany(journal);
            failAt("rename .*");
            assertThatThrownBy(journal::reclaim).hasMessage("Input/output error");
        }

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
