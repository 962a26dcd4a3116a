package io.trunkline.journal.spi.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.trunkline.journal.spi.Changes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileJournalTest {
    private static final FileJournal.Options BUSY = new FileJournal.Options(8 << 10, 0, Duration.ofMillis(1));

    @TempDir
    Path root;

    private Path directory() {
        return root.resolve("data/journal");
    }

    private static Changes event(long id) {
        return new Changes().put(1, id, new byte[8], new byte[200]);
    }

    @Test
    void commitsThatArriveDuringASyncShareTheNext() throws Exception {
        TestDisk disk = new TestDisk();
        try (FileJournal journal = FileJournal.open(directory(), FileJournal.Options.DEFAULT, disk)) {
            CountDownLatch syncing = new CountDownLatch(1);
            CompletableFuture<Void> proceed = new CompletableFuture<>();
            disk.listener = (step, file) -> {
                if (step.equals("sync")) {
                    syncing.countDown();
                    proceed.join();
                }
            };
            List<CompletableFuture<Void>> commits = new ArrayList<>(List.of(journal.commit(event(0))));
            syncing.await();
            for (int id = 1; id < 1000; id++) {
                commits.add(journal.commit(event(id)));
            }
            boolean early = commits.stream().anyMatch(CompletableFuture::isDone);
            proceed.complete(null);
            commits.forEach(CompletableFuture::join);

            assertThat(early).isFalse();
            assertThat(journal.usage().syncs()).isEqualTo(2);
        }
    }

    @Test
    void appendedChangesAreSyncedUnasked() throws IOException {
        try (FileJournal journal = FileJournal.open(directory())) {
            journal.append(event(1));
            await().until(() -> journal.usage().syncs() == 1);
        }
    }

    @Test
    void valuesLargerThanSegmentsAndBuffersSurviveReclaimingAndReopening() throws IOException {
        byte[] body = Model.bytes(new Random(1), 3_000_001);
        try (FileJournal journal = FileJournal.open(directory(), BUSY)) {
            journal.commit(new Changes().put(1, 1, new byte[64], body).put(1, 2, new byte[0], new byte[4 << 20]))
                    .join();
            journal.append(new Changes().remove(1, 2, 2));
            await().until(() -> journal.usage().reclaimedBytes() > 0 && TestDisk.size(directory()) < 3_010_000);
        }
        try (FileJournal journal = FileJournal.open(directory())) {
            assertThat(Arrays.mismatch(
                            journal.read(1, new long[] {1}).join().get(0).orElseThrow(), body))
                    .isEqualTo(-1);
        }
    }

    @Test
    void oneOldEntryPinsNothingAndAnIdleJournalShrinks() throws IOException {
        try (FileJournal journal = FileJournal.open(directory(), BUSY, new TestDisk())) {
            journal.append(event(0));
            for (int id = 1; id < 3000; id++) {
                journal.append(event(id));
                journal.append(new Changes().remove(1, id, id));
            }
            journal.commit(new Changes()).join();

            await().until(() -> TestDisk.size(directory()) < 2000);
            assertThat(journal.usage().liveBytes()).isEqualTo(234);
        }
        try (FileJournal journal = FileJournal.open(directory())) {
            assertThat(Model.contents(journal)).containsOnlyKeys("1/0");
        }
    }

    @Test
    void smallKeptSegmentsAreMergedAndReclaimingThenRests() throws IOException {
        try (FileJournal journal = TestDisk.openManual(directory())) {
            for (int id = 0; id < 40; id++) {
                Changes changes = new Changes().put(1, id, new byte[0], new byte[0]);
                journal.commit(changes.put(2, 0, new byte[0], new byte[2000]).remove(2, 0, 0))
                        .join();
                for (int round = 0; round < 4; round++) {
                    journal.reclaim();
                }
            }
            List<Path> files = TestDisk.files(directory());
            assertThat(files).hasSizeLessThan(13);
            for (int round = 0; round < 30; round++) {
                journal.reclaim();
            }
            assertThat(TestDisk.files(directory())).isEqualTo(files);
        }
    }

    @Test
    void entriesChangedWhileTheyAreCopiedStayChanged() throws IOException {
        Model model = new Model();
        TestDisk disk = new TestDisk();
        try (FileJournal journal = FileJournal.open(directory(), TestDisk.MANUAL, disk)) {
            for (int id = 0; id < 12; id++) {
                journal.append(model.apply(event(id)));
            }
            journal.commit(model.apply(new Changes().remove(1, 3, 9))).join();
            journal.reclaim();
            Changes meanwhile = new Changes().remove(1, 0, 0).put(1, 1, new byte[1], new byte[1]);
            disk.listener = (step, file) -> {
                if (step.equals("sync") && file.toString().endsWith(".kept")) {
                    journal.append(model.apply(meanwhile));
                }
            };
            journal.reclaim();
            assertThat(Model.contents(journal)).isEqualTo(model.contents()).doesNotContainKey("1/0");
        }
        try (FileJournal journal = TestDisk.openManual(directory())) {
            assertThat(Model.contents(journal)).isEqualTo(model.contents());
        }
    }

    @Test
    void backupsUnderLoadHoldAPrefixWithEverythingSubmittedBefore() throws Exception {
        AtomicLong submitted = new AtomicLong(-1);
        AtomicBoolean stop = new AtomicBoolean();
        try (FileJournal journal = FileJournal.open(directory(), BUSY, new TestDisk())) {
            CompletableFuture<Void> load = CompletableFuture.runAsync(() -> {
                // Keeps the last 100 ids, and every 50th.
                for (long id = 0; !stop.get(); id++) {
                    long old = id - 100;
                    CompletableFuture<Void> done = journal.commit(
                            old < 0 || old % 50 == 0 ? event(id) : event(id).remove(1, old, old));
                    submitted.set(id);
                    done.join();
                }
            });
            try {
                await().until(() -> journal.usage().reclaimedBytes() > 0);
                for (int round = 0; round < 10; round++) {
                    long before = submitted.get();
                    Path backup = root.resolve("backups/" + round);
                    journal.backup(backup);
                    List<Long> ids = new ArrayList<>();
                    try (FileJournal copy = TestDisk.openManual(backup)) {
                        copy.scan(1, (id, head, bodyBytes) -> ids.add(id));
                    }
                    long last = ids.get(ids.size() - 1);
                    assertThat(last).isGreaterThanOrEqualTo(before);
                    assertThat(ids)
                            .isEqualTo(LongStream.rangeClosed(0, last)
                                    .filter(id -> id > last - 100 || id % 50 == 0)
                                    .boxed()
                                    .toList());
                }
            } finally {
                stop.set(true);
                load.join();
            }
        }
    }

    @Test
    void aBackupNeedsAnEmptyDirectoryWithRoomAndOpensOnlyOnceFinished() throws IOException {
        TestDisk disk = new TestDisk();
        Path backup = root.resolve("backup");
        try (FileJournal journal = FileJournal.open(directory(), TestDisk.MANUAL, disk)) {
            journal.commit(event(1)).join();
            assertThatThrownBy(() -> journal.backup(directory())).hasMessageContaining("not empty");
            disk.capacityBytes = 100;
            assertThatThrownBy(() -> journal.backup(backup)).hasMessageContaining("a backup needs");

            disk.capacityBytes = Long.MAX_VALUE;
            disk.listener = (step, file) -> {
                if (step.equals("delete")) {
                    TestDisk.copy(backup, root.resolve("unfinished"));
                }
            };
            journal.backup(backup);
        }
        assertThat(JournalRepair.verify(backup).entries()).isEqualTo(1);
        assertThatThrownBy(() -> FileJournal.open(root.resolve("unfinished"))).hasMessageContaining("never finished");
    }

    @Test
    void theDirectoryHasOneUserAtATime() throws Exception {
        FileJournal journal = FileJournal.open(directory());
        try (journal) {
            assertThatThrownBy(() -> FileJournal.open(directory())).hasMessageContaining("in use by this process");
            assertThatThrownBy(() -> JournalRepair.verify(directory())).hasMessageContaining("in use");
            assertThatThrownBy(() -> JournalRepair.salvage(directory())).hasMessageContaining("in use");

            // The refusals above must not have dropped the lock that other processes see.
            String java =
                    Path.of(System.getProperty("java.home"), "bin", "java").toString();
            String classPath = System.getProperty("java.class.path");
            Process other = new ProcessBuilder(
                            java,
                            "-cp",
                            classPath,
                            Opener.class.getName(),
                            directory().toString())
                    .redirectErrorStream(true)
                    .start();
            assertThat(other.inputReader().lines()).anyMatch(line -> line.contains("in use by another process"));
            assertThat(other.waitFor()).isNotZero();
        }
        assertThatThrownBy(journal.commit(event(1))::join).hasMessageContaining("is closed");
        assertThatThrownBy(journal.read(1, new long[] {1})::join).hasMessageContaining("is closed");
        FileJournal.open(directory()).close();
    }

    static final class Opener {
        public static void main(String[] arguments) throws IOException {
            FileJournal.open(Path.of(arguments[0])).close();
        }
    }

    @Test
    void anInterruptedCallerDoesNotBreakTheJournal() throws IOException {
        try (FileJournal journal = FileJournal.open(directory())) {
            journal.append(event(1));
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> journal.backup(root.resolve("backup"))).isInstanceOf(IOException.class);
            assertThat(Thread.interrupted()).isTrue();

            journal.commit(event(2)).join();
            assertThat(Model.contents(journal)).containsOnlyKeys("1/1", "1/2");
        }
    }

    @Test
    void changesPastTheLimitsAreRefusedAtOnce() throws IOException {
        try (FileJournal journal = TestDisk.openManual(directory())) {
            Changes huge = new Changes();
            byte[] body = new byte[1 << 20];
            for (int id = 0; id < 1536; id++) {
                huge.put(1, id, new byte[0], body);
            }
            assertThatThrownBy(() -> journal.commit(huge)).hasMessageContaining("is over 1610612736");
            assertThatThrownBy(() -> journal.append(event(-1))).hasMessageContaining("negative");
            assertThat(journal.obstacle()).isEmpty();
        }
    }
}
