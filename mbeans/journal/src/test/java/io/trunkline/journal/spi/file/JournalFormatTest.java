package io.trunkline.journal.spi.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.journal.spi.Changes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalFormatTest {
    /** These files were written by format version 1, and must never be regenerated. */
    private static final Path VERSION_1 = Path.of("src/test/resources/version-1");

    @Test
    void aVersion1JournalStillOpens(@TempDir Path directory) throws IOException {
        Model model = new Model();
        for (int id : List.of(1, 4, 6, 7, 8, 9, 10, 11, 12)) {
            model.apply(new Changes().put(1, id, new byte[] {(byte) id}, ascii("the body of event no. " + id)));
        }
        model.apply(new Changes().put(2, Long.MAX_VALUE, new byte[0], ascii("second")));

        try (FileJournal journal = FileJournal.open(TestDisk.copy(VERSION_1, directory))) {
            assertThat(Model.contents(journal)).isEqualTo(model.contents());
        }
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
