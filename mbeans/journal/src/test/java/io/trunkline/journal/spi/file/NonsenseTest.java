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
import java.util.HexFormat;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files whose checksums are right, and whose numbers no journal would write. */
class NonsenseTest {
    /** Entry 7 of space 1. */
    private static final String ONE_ID = "01 01 07 01 00";

    /** The first log, and how far the log is synced. */
    private static final String LOG = "00000001 00000001 00000018";

    private static final String NO_OLDER = "00000000";

    @TempDir
    Path directory;

    @BeforeEach
    void writeOneEntry() throws IOException {
        try (FileJournal journal = TestDisk.openManual(directory)) {
            journal.commit(new Changes().put(1, 7, new byte[0], new byte[3])).join();
        }
    }

    private static int checksum(byte[] bytes, int from, int length) {
        var crc = new CRC32C();
        crc.update(bytes, from, length);
        return (int) crc.getValue();
    }

    private void writeCheckpoint(String hex) throws IOException {
        byte[] content = HexFormat.of().parseHex(hex.replace(" ", ""));
        ByteBuffer file = ByteBuffer.allocate(JournalFormat.FILE_HEADER + content.length + JournalFormat.CHECKSUM);
        file.put(JournalFormat.fileHeader(0, 0)).put(content).putInt(checksum(content, 0, content.length));
        Files.write(directory.resolve(Checkpoint.NAME), file.array());
    }

    private void assertRefusedFor(String problem) {
        assertThatThrownBy(() -> TestDisk.openManual(directory).close())
                .isInstanceOf(DamagedJournalException.class)
                .hasMessageContaining(problem);
    }

    @Test
    void theseCheckpointsAreSoundUntilChanged() throws IOException {
        writeCheckpoint(ONE_ID + LOG + NO_OLDER);

        assertThat(JournalRepair.verify(directory).isSound()).isTrue();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "a run of 2^56 ids, 01 01 07 808080808080808001 00" + LOG + NO_OLDER,
        "a negative id, 01 01 ffffffffffffffffff01 01 00" + LOG + NO_OLDER,
        "an end within the segments, " + ONE_ID + LOG + "00000002",
        "log number 0, " + ONE_ID + "00000000 00000001 00000018" + NO_OLDER,
        "the log among the older segments, " + ONE_ID + LOG + "00000001 00000001 00000001 00000018"
    })
    void anImpossibleCheckpointIsDamageThatSalvageMends(String what, String content) throws IOException {
        writeCheckpoint(content);

        assertRefusedFor("makes no sense");
        JournalRepair.salvage(directory);
        assertThat(JournalRepair.verify(directory).entries()).isOne();
    }

    @Test
    void twoBillionMissingLogsAreOneFinding() throws IOException {
        writeCheckpoint(ONE_ID + "00000001 7ffffffe 00000018" + NO_OLDER);

        assertThat(JournalRepair.verify(directory).lines())
                .anyMatch(line -> line.contains("missing, as are the next 2147483644"));
    }

    @Test
    void aFirstLogBeyondTheLastIsMissing() throws IOException {
        writeCheckpoint("00 00000009 00000001 00000018" + NO_OLDER);

        assertRefusedFor("0000000009.log");
    }
}
