package io.trunkline.journal.spi.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.internal.segment.Segment;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.DamagedJournalException;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The second of three entries in one batch goes bad while the journal is open. */
class DamagedRecordTest {
    /** With this size, one flipped bit of a length makes a record end where the next one does. */
    private static final int RECORD_BYTES = 128;

    private static final int SECOND = JournalFormat.FILE_HEADER + JournalFormat.BATCH_HEADER + RECORD_BYTES;

    @TempDir
    Path root;

    private final TestDisk disk = new TestDisk();
    private Path directory;
    private Path log;
    private FileJournal journal;

    @BeforeEach
    void writeThree() throws IOException {
        directory = root.resolve("journal");
        log = Segment.log(directory, 1).file;
        journal = FileJournal.open(directory, TestDisk.MANUAL, disk);
        Changes changes = new Changes();
        for (int id = 1; id <= 3; id++) {
            changes.put(
                    1, id, new byte[8], Model.bytes(new Random(id), RECORD_BYTES - JournalFormat.EMPTY_PUT_BYTES - 8));
        }
        journal.commit(changes).join();
        journal.commit(new Changes().put(2, 1, new byte[0], new byte[1])).join();
    }

    @AfterEach
    void close() throws IOException {
        journal.close();
    }

    private static Throwable readFailure(Journal journal, long... ids) {
        return catchThrowable(journal.read(1, ids)::join).getCause();
    }

    private static List<String> scan(Journal journal) throws IOException {
        List<String> seen = new ArrayList<>();
        journal.scan(1, new Journal.Visitor() {
            @Override
            public void visit(long id, ByteBuffer head, int bodyBytes) {
                seen.add("" + id);
            }

            @Override
            public void damaged(long id, DamagedJournalException damage) {
                seen.add(id + " is in " + damage.copy().orElseThrow().getFileName());
            }
        });
        return seen;
    }

    private static void assertSecondIsDamaged(Journal journal) throws IOException {
        assertThat(scan(journal)).containsExactly("1", "2 is in damaged-1-2.record", "3");
        assertThat(readFailure(journal, 2)).isInstanceOf(DamagedJournalException.class);
        assertThat(journal.read(1, new long[] {1, 3}).join()).allMatch(body -> body.isPresent());
    }

    private FileJournal afterKill() throws IOException {
        return TestDisk.openManual(TestDisk.copy(directory, root.resolve("killed")));
    }

    @Test
    void aReadFailsAndNamesTheCopyOfTheBytes() throws IOException {
        TestDisk.flip(log, SECOND + 50);
        Path copy = directory.resolve("damaged-1-2.record");

        assertThat(readFailure(journal, 1, 2, 3))
                .isInstanceOf(DamagedJournalException.class)
                .hasMessageContainingAll(log + " at offset " + SECOND, "entry 2 in space 1", copy.toString());
        assertThat(copy).hasBinaryContent(Arrays.copyOfRange(Files.readAllBytes(log), SECOND, SECOND + RECORD_BYTES));
        assertThat(journal.obstacle()).isEmpty();
        assertThat(journal.damage()).isPresent();
        assertSecondIsDamaged(journal);
        assertThatThrownBy(() -> journal.scan(1, (id, head, size) -> {})).isInstanceOf(DamagedJournalException.class);
    }

    @Test
    void anotherFailureToReadIsNoDamage() throws IOException {
        Files.move(log, root.resolve("away"));
        assertThat(readFailure(journal, 2))
                .isInstanceOf(IOException.class)
                .isNotInstanceOf(DamagedJournalException.class);
        assertThat(journal.damage()).isEmpty();
    }

    @Test
    void aRestartOpensWhicheverBitOfTheRecordIsWrong() throws IOException {
        byte[] sound = Files.readAllBytes(log);
        for (int bit = 0; bit < 8 * (JournalFormat.PUT_HEADER + 10); bit++) {
            byte[] bytes = sound.clone();
            bytes[SECOND + bit / 8] ^= (byte) (1 << bit % 8);
            Files.write(log, bytes);
            try (FileJournal restarted = afterKill()) {
                assertSecondIsDamaged(restarted);
            }
        }
    }

    @Test
    void aRestartAfterTheRemovalOpensAndThenLeavesASoundJournal() throws IOException {
        TestDisk.flip(log, SECOND + 50);
        journal.commit(new Changes().remove(1, 2, 2)).join();

        try (FileJournal restarted = afterKill()) {
            assertThat(scan(restarted)).containsExactly("1", "3");
            assertThat(restarted.damage()).isPresent();
        }
        assertThat(JournalRepair.verify(root.resolve("killed")).isSound()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRecordThatIsWipedOutStaysKnownAsDamagedOnceItsSegmentIsReplaced(boolean closing) throws IOException {
        byte[] bytes = Files.readAllBytes(log);
        Arrays.fill(bytes, SECOND, SECOND + RECORD_BYTES, (byte) 0x55);
        Files.write(log, bytes);
        assertSecondIsDamaged(journal);

        if (closing) {
            journal.close();
        } else {
            journal.reclaim();
            journal.backup(root.resolve("backup"));
        }
        assertThat(log).doesNotExist();
        try (FileJournal restarted = afterKill()) {
            assertThat(restarted.damage()).isPresent();
            assertSecondIsDamaged(restarted);
        }
        assertThat(root.resolve("killed/damaged-1-2.record")).hasSize(RECORD_BYTES);
        assertThat(JournalRepair.salvage(root.resolve("killed")).lines()).contains("  lost: entry 2 in space 1");
        assertThat(JournalRepair.verify(root.resolve("killed")).isSound()).isTrue();
    }

    @Test
    void aBackupRefusesDamageUntilItsSegmentIsReplaced() throws IOException {
        TestDisk.flip(log, SECOND + 50);

        assertThatThrownBy(() -> journal.backup(root.resolve("backup"))).isInstanceOf(DamagedJournalException.class);
        assertThat(root.resolve("backup")).isEmptyDirectory();
        journal.reclaim();
        journal.backup(root.resolve("backup"));
        try (FileJournal restored = TestDisk.openManual(root.resolve("backup"))) {
            assertSecondIsDamaged(restored);
        }
    }

    @Test
    void aSegmentStaysWhileItsDamagedRecordCannotBeCopiedAside() throws IOException {
        TestDisk.flip(log, SECOND + 50);
        disk.listener = (step, file) -> {
            if (file.toString().endsWith(".record")) {
                throw new IOException("Too many open files");
            }
        };

        assertThat(readFailure(journal, 2))
                .isInstanceOf(DamagedJournalException.class)
                .hasMessageContaining("could not be copied aside");
        assertThatThrownBy(journal::reclaim).hasMessageContaining("Too many open files");
        assertThat(log).exists();
    }

    @Test
    void aScanSeesWhatWasSubmittedWhileOtherSpacesAreWrittenAndReclaimed() throws IOException {
        var options = new FileJournal.Options(2048, 0, Duration.ofMillis(1));
        try (FileJournal busy = FileJournal.open(root.resolve("busy"), options, new TestDisk())) {
            CompletableFuture<Void> others = CompletableFuture.runAsync(() -> {
                for (int id = 0; id < 3_000; id++) {
                    busy.commit(new Changes().put(id % 2 * 2, id % 7, new byte[0], new byte[200]))
                            .join();
                }
            });
            for (long last = 0; !others.isDone(); last++) {
                busy.append(new Changes().put(1, last, new byte[8], new byte[20]));
                assertThat(scan(busy))
                        .isEqualTo(LongStream.rangeClosed(0, last)
                                .mapToObj(Long::toString)
                                .toList());
            }
            others.join();
        }
    }
}
