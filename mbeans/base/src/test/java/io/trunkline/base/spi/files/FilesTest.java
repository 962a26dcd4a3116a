package io.trunkline.base.spi.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesTest {
    @TempDir
    Path directory;

    private static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    private static Path open(Path path) throws IOException {
        return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxrwxrwx"));
    }

    @Test
    void aWriteReplacesTheWholeFileAndOnlyTheOwnerCanReadIt() throws IOException {
        Path file = directory.resolve("a/b/file");
        DurableFiles.writeForAll(file, new byte[100]);
        assertThat(mode(file)).isEqualTo("rw-r--r--");

        DurableFiles.write(file, "new");

        assertThat(file).hasContent("new");
        assertThat(mode(file)).isEqualTo("rw-------");
    }

    @Test
    void aWriteThatFailsLeavesTheOldFileAndNothingElse() throws IOException {
        Path file = Files.writeString(directory.resolve("file"), "old");

        assertThatThrownBy(() -> DurableFiles.copy(directory, file)).isInstanceOf(IOException.class);

        assertThat(file).hasContent("old");
        try (Stream<Path> all = Files.list(directory)) {
            assertThat(all).containsExactly(file);
        }
    }

    @Test
    void anOpenTreeIsClosedButNotWhatItsLinksLeadTo() throws IOException {
        Path outside = open(Files.createFile(directory.resolve("outside")));
        Path data = open(Files.createDirectory(directory.resolve("data")));
        Path journal = open(Files.createDirectory(data.resolve("journal")));
        Path segment = open(Files.createFile(journal.resolve("1.log")));
        Files.createSymbolicLink(data.resolve("link"), outside);

        PrivateFiles.directory(data);

        assertThat(new String[] {mode(data), mode(journal), mode(segment)}).containsOnly("rwx------");
        assertThat(mode(outside)).isEqualTo("rwxrwxrwx");
    }

    @Test
    void onlyNothingOrZerosIsBlank() throws IOException {
        Path file = directory.resolve("file");
        assertThat(DurableFiles.isBlank(file)).isFalse();
        assertThat(DurableFiles.isBlank(Files.write(file, new byte[0]))).isTrue();
        assertThat(DurableFiles.isBlank(Files.write(file, new byte[9]))).isTrue();
        assertThat(DurableFiles.isBlank(Files.write(file, new byte[] {0, 1}))).isFalse();
    }
}
