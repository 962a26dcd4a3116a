package io.trunkline.it;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Trunkline;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code ./trunkline} in a miniature checkout, whose Maven is a script that counts its builds. */
class LauncherIT {
    private static final String MAVEN = """
            #!/bin/sh
            echo "[INFO] noise"
            [ ! -e broken ] || { echo "[ERROR] it does not compile"; exit 1; }
            echo build >> builds
            [ ! -e slow ] || sleep 1
            dist=subsystem/dist/target/trunkline
            mkdir -p $dist/bin
            printf '#!/bin/sh\\necho "$$"; pwd; for a; do echo "<$a>"; done' > $dist/bin/trunkline
            chmod +x $dist/bin/trunkline
            touch $dist/.built
            """;

    @TempDir
    Path temp;

    private Path checkout;
    private Path source;

    @BeforeEach
    void makeCheckout() throws Exception {
        checkout = temp.resolve("my checkout");
        for (String directory : List.of("conf", "deployments", "subsystem", "mbeans/mux/src/test")) {
            Files.createDirectories(checkout.resolve(directory));
        }
        source = Files.createDirectories(checkout.resolve("mbeans/mux/src/main/java"))
                .resolve("A.java");
        Files.createFile(source);
        Files.createFile(checkout.resolve("pom.xml"));
        Files.copy(Trunkline.CHECKOUT.resolve("trunkline"), checkout.resolve("trunkline"), COPY_ATTRIBUTES);
        Path maven =
                Files.writeString(Files.createDirectory(temp.resolve("bin")).resolve("mvn"), MAVEN);
        Files.setPosixFilePermissions(maven, PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void buildsQuietlyThenBecomesTheDistributionsScript() throws Exception {
        Process process = launcher("run", "--home", "a b", "*").start();
        assertThat(new String(process.getInputStream().readAllBytes()).lines())
                .containsExactly("" + process.pid(), temp.toRealPath().toString(), "<run>", "<--home>", "<a b>", "<*>");
    }

    @Test
    void rebuildsOnlyWhenASourceChangesOrGoes() throws Exception {
        assertBuildsAfterRunning(1);
        Files.createFile(checkout.resolve("mbeans/mux/src/test/ATest.java"));
        assertBuildsAfterRunning(1);
        Files.writeString(source, "changed");
        assertBuildsAfterRunning(2);
        Files.delete(source);
        assertBuildsAfterRunning(3);
    }

    @Test
    void twoStartedAtOnceBuildOnce() throws Exception {
        Files.createFile(checkout.resolve("slow"));
        for (Process process : List.of(launcher().start(), launcher().start())) {
            assertThat(process.waitFor()).isZero();
        }
        assertThat(Files.readAllLines(checkout.resolve("builds"))).hasSize(1);
    }

    @Test
    void failedBuildShowsItsErrorsAndRunsNothing() throws Exception {
        Files.createFile(checkout.resolve("broken"));
        Trunkline.Result result = Trunkline.run(launcher("run"));
        result.assertRefused(1, "it does not compile", "launcher.log");
        assertThat(result.out()).isEmpty();
    }

    /** Afterwards dates everything back, so that the next change is newer whatever the file system's resolution. */
    private void assertBuildsAfterRunning(int builds) throws Exception {
        Trunkline.run(launcher()).assertSucceeded();
        assertThat(Files.readAllLines(checkout.resolve("builds"))).hasSize(builds);
        FileTime past = FileTime.from(Instant.now().minusSeconds(60));
        try (Stream<Path> tree = Files.walk(checkout)) {
            for (Path path : tree.toList()) {
                Files.setLastModifiedTime(path, past);
            }
        }
    }

    private ProcessBuilder launcher(String... arguments) {
        var builder = new ProcessBuilder(checkout.resolve("trunkline").toString()).directory(temp.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("PATH", temp.resolve("bin") + File.pathSeparator + System.getenv("PATH"));
        return builder;
    }
}
