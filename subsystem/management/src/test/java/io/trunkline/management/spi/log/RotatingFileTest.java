package io.trunkline.management.spi.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RotatingFileTest {
    @TempDir
    Path home;

    @Test
    void itKeepsTheNewestFilesAndOnlyTheOwnerCanReadThem() throws IOException {
        try (var log = new RotatingFile(home.resolve("a.log"), 3, 2)) {
            for (int line = 1; line <= 7; line++) {
                log.append(line + "\n");
            }
        }

        assertThat(home.resolve("a.log")).hasContent("7");
        assertThat(home.resolve("a.log.1")).hasContent("5\n6");
        assertThat(home.resolve("a.log.2")).hasContent("3\n4");
        assertThat(home.resolve("a.log.3")).doesNotExist();
        assertThat(Files.getPosixFilePermissions(home.resolve("a.log")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void itGoesOnAfterARotationThatCouldNotOpenTheNextFile() throws IOException {
        Path directory = home.resolve("log");
        try (var log = new RotatingFile(directory.resolve("a.log"), 3, 2)) {
            log.append("before\n");
            Path away = Files.move(directory, home.resolve("away"));
            Files.createFile(directory);
            assertThatThrownBy(() -> log.append("lost\n")).isInstanceOf(IOException.class);
            Files.delete(directory);
            Files.move(away, directory);

            log.append("after\n");
        }

        assertThat(directory.resolve("a.log")).hasContent("before\nafter");
    }
}
