package io.trunkline.journal.spi.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivacyTest {
    @Test
    void onlyTheOwnerCanReadAJournalOrItsBackupWhereverTheyLie(@TempDir Path parent) throws IOException {
        Path open = Files.setPosixFilePermissions(
                Files.createDirectory(parent.resolve("journal")), PosixFilePermissions.fromString("rwxr-xr-x"));

        try (Journal journal = FileJournal.open(open)) {
            journal.backup(parent.resolve("backup"));
        }

        try (Stream<Path> all = Files.walk(parent).skip(1)) {
            assertThat(all).hasSizeGreaterThan(5).allSatisfy(path -> assertThat(
                            PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                    .as("%s", path)
                    .endsWith("------"));
        }
    }
}
