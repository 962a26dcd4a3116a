package io.trunkline.it.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.security.auth.module.UnixSystem;
import io.trunkline.it.guide.GuideShell;
import io.trunkline.it.harness.Trunkline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tar.gz and the zip, unpacked by the system's own tools, away from the checkout. */
@Tag("slow")
class ArchiveIT {
    private static final String NAME = "trunkline-" + System.getProperty("trunkline.version");
    private static final Path ARCHIVES = Trunkline.CHECKOUT.resolve("subsystem/dist/target");
    private static final Path THIS_JDK = Path.of(System.getProperty("java.home"));

    @TempDir
    Path temp;

    @AfterEach
    void allowDeletion() throws Exception {
        run("chmod", "-R", "u+w", temp);
    }

    @Test
    void tarRunsTheMainJob() throws Exception {
        asOrdinaryUser(untar(), jdk(17).orElse(THIS_JDK)).run();
    }

    @Test
    void zipRunsTheMainJobOnJava25WithoutWarnings() throws Exception {
        Optional<Path> jdk = jdk(25);
        assumeTrue(jdk.isPresent(), "no JDK 25 is in JAVA25_HOME or /usr/lib/jvm");
        asOrdinaryUser(unzip(), jdk.get()).run();
    }

    @Test
    void bothHoldTheSameFilesWithTheManualAndTheLicence() throws Exception {
        Path tar = untar();
        Path zip = unzip();
        run("diff", "-r", tar, zip);
        assertThat(zip.resolve("bin/trunkline")).isExecutable();
        for (String file :
                List.of("LICENSE", "README.md", "CHANGELOG.md", "docs/guide/cluster.md", "docs/reference/node.md")) {
            assertThat(tar.resolve(file)).hasSameBinaryContentAs(Trunkline.CHECKOUT.resolve(file));
        }
        assertThat(tar.resolve("THIRD-PARTY.txt"))
                .content()
                .contains("org.jgroups:jgroups:", "org.jboss.modules:jboss-modules:")
                .doesNotContain("Unknown", "io.trunkline");
        assertThat(tar.resolve("bin/trunkline.cmd")).content().startsWith("@echo off\r\n");
        assertThat(run("tar", "--numeric-owner", "-tvzf", ARCHIVES.resolve(NAME + ".tar.gz"))
                        .lines())
                .allMatch(entry -> entry.matches("(.rwxr-xr-x|-rw-r--r--) +0/0 .*"));
    }

    @Test
    void theGuideInstallsTheTar() throws Exception {
        try (var shell = new GuideShell("docs/guide/cluster.md", temp)) {
            Files.copy(ARCHIVES.resolve(NAME + ".tar.gz"), shell.directory().resolve(NAME + ".tar.gz"));
            shell.run("tar -xzf");
            assertThat(shell.sh("command -v trunkline")).endsWith(NAME + "/bin/trunkline\n");
        }
    }

    @Test
    void systemdAcceptsTheUnit() throws Exception {
        Path installation = Files.createSymbolicLink(temp.resolve("trunkline"), untar());
        String unit = Files.readString(installation.resolve("systemd/trunkline.service"))
                .replace("/opt/trunkline", installation.toString());
        Path file = Files.writeString(temp.resolve("trunkline.service"), unit);
        Trunkline.Result result = Trunkline.run(new ProcessBuilder("systemd-analyze", "verify", file.toString()));
        result.assertSucceeded();
        assertThat(result.err()).as("complaints that leave the status 0").doesNotContain("trunkline.service");
    }

    @Test
    void scriptExplainsWhatItCannotRunWith() throws Exception {
        Path installation = untar();
        Path old = temp.resolve("old jdk");
        Files.copy(
                installation.resolve("bin/trunkline"),
                Files.createDirectories(old.resolve("bin")).resolve("java"));
        Files.writeString(old.resolve("release"), "JAVA_VERSION=\"11.0.2\"\n");
        version(installation, old).assertRefused(1, "older than Java 17", "old jdk");
        version(installation, temp.resolve("none")).assertRefused(1, "cannot find", "JAVA_HOME");
        version(Files.move(installation, temp.resolve("a:b")), THIS_JDK).assertRefused(1, "a:b", "colon");
    }

    private Trunkline.Result version(Path installation, Path jdk) throws Exception {
        var job = new MainJob(List.of(installation.resolve("bin/trunkline").toString()), jdk, temp);
        return Trunkline.run(job.builder("--version"));
    }

    /** Makes the installation read-only, and reaches it by a relative link in a directory that is itself a link. */
    private MainJob asOrdinaryUser(Path installation, Path jdk) throws Exception {
        Path links = Files.createDirectories(temp.resolve("usr/local/bin"));
        Files.createSymbolicLink(links.resolve("tl"), links.relativize(installation.resolve("bin/trunkline")));
        Path link = Files.createSymbolicLink(temp.resolve("bin"), links).resolve("tl");
        Path work = Files.createDirectory(temp.resolve("my work"));
        run("chmod", "a+rx", temp, temp.resolve("usr"), links.getParent(), links, installation.getParent());
        run("chmod", "-R", "a+rX,a-w", installation);

        List<String> launcher = new ArrayList<>();
        if (new UnixSystem().getUid() == 0) {
            launcher.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
            String probe = String.join(" ", launcher) + " test -x \"$0\" -a -x \"$1\"";
            Trunkline.Result switched =
                    Trunkline.run(new ProcessBuilder("sh", "-c", probe, jdk + "/bin/java", temp.toString()));
            assumeTrue(switched.exit() == 0, "no other user can use " + jdk + " and " + temp + ": " + switched);
            run("chown", "65534", work);
        }
        launcher.add(link.toString());
        return new MainJob(launcher, jdk, work);
    }

    private Path untar() throws Exception {
        Path into = Files.createDirectory(temp.resolve("from tar"));
        run("tar", "-xzf", ARCHIVES.resolve(NAME + ".tar.gz"), "-C", into);
        return into.resolve(NAME);
    }

    private Path unzip() throws Exception {
        Path into = temp.resolve("from zip");
        run("unzip", "-q", ARCHIVES.resolve(NAME + ".zip"), "-d", into);
        return into.resolve(NAME);
    }

    private static Optional<Path> jdk(int version) throws Exception {
        List<Path> candidates = new ArrayList<>(List.of(THIS_JDK));
        Optional.ofNullable(System.getenv("JAVA" + version + "_HOME")).ifPresent(it -> candidates.add(0, Path.of(it)));
        if (Files.isDirectory(Path.of("/usr/lib/jvm"))) {
            try (Stream<Path> installed = Files.list(Path.of("/usr/lib/jvm"))) {
                installed.sorted().forEach(candidates::add);
            }
        }
        for (Path jdk : candidates) {
            Path release = jdk.resolve("release");
            if (Files.exists(release) && Files.readString(release).contains("JAVA_VERSION=\"" + version)) {
                return Optional.of(jdk);
            }
        }
        return Optional.empty();
    }

    private static String run(Object... command) throws Exception {
        return Trunkline.run(new ProcessBuilder(
                        Stream.of(command).map(Object::toString).toList()))
                .assertSucceeded();
    }
}
