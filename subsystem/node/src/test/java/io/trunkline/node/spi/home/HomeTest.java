package io.trunkline.node.spi.home;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.spi.cluster.ClusterFiles;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HomeTest {
    private Installation installation;
    private Home home;

    @BeforeEach
    void install(@TempDir Path temp) throws Exception {
        installation = new Installation(temp.resolve("install"));
        Files.writeString(
                Files.createDirectories(installation.defaults().resolve("conf")).resolve("stacks.xml"), "stock");
        Files.createFile(Files.createDirectories(installation.samples()).resolve("a.sar"));
        Files.createFile(installation.samples().resolve("sample-stock.sar"));
        home = new Home(temp.resolve("home"));
        home.prepare(installation, true);
    }

    @Test
    void laterBootsKeepEditsAndRemovalsButReplaceADeletedPassword() throws Exception {
        String first = home.password();
        Files.writeString(home.stacks(), "edited");
        Files.delete(home.deployments().resolve("a.sar"));
        Files.delete(home.passwordFile());

        home.prepare(installation, true);

        assertThat(home.stacks()).hasContent("edited");
        assertThat(home.deployments()).isEmptyDirectory();
        assertThat(home.password()).matches("[0-9a-f]{32}").isNotEqualTo(first);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void passwordSurvivesAnyEditor(String encoding) throws Exception {
        Files.writeString(home.passwordFile(), "\uFEFF sé cret \r\n\r\n", Charset.forName(encoding));
        assertThat(home.password()).isEqualTo("sé cret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \n", "one\ntwo"})
    void passwordFileWithoutExactlyOneLineIsRefused(String content) throws Exception {
        Files.writeString(home.passwordFile(), content);
        assertThatThrownBy(home::password).hasMessageContainingAll("admin.password", "one line");
    }

    @Test
    void aHomeWithoutReplicationGetsItOnlyWhenItIsClustered(@TempDir Path another) throws Exception {
        Path defaults = Files.createDirectories(installation.defaults().resolve("deployments"));
        Files.writeString(defaults.resolve(Home.REPLICATION_DESCRIPTOR), "<server/>");
        var fresh = new Home(another);

        fresh.prepare(installation, false);
        home.prepare(installation, false);
        assertThat(fresh.deployments().resolve(Home.REPLICATION_DESCRIPTOR)).exists();
        assertThat(home.deployments().resolve(Home.REPLICATION_DESCRIPTOR)).doesNotExist();

        home.supplyReplication(installation);
        assertThat(home.deployments().resolve(Home.REPLICATION_DESCRIPTOR)).exists();
    }

    @Test
    void samplesThatNeedVotersGoOnlyIntoAHomeWhoseFirstRunHasVoters(@TempDir Path temp) throws Exception {
        var withVoters = new Home(temp.resolve("voters"));
        var withoutSamples = new Home(temp.resolve("bare"));
        // As a command that adds a user before the first run leaves it.
        withVoters.lock().close();
        withVoters.keepPrivate();

        withVoters.prepare(installation, true, true);
        withoutSamples.prepare(installation, false, true);
        home.prepare(installation, true, true);

        assertThat(withVoters.deployments().toFile().list()).containsExactlyInAnyOrder("a.sar", "sample-stock.sar");
        assertThat(withoutSamples.deployments().resolve("sample-stock.sar")).doesNotExist();
        assertThat(home.deployments().toFile().list()).containsExactly("a.sar");
    }

    @Test
    void aHomeIsClusteredByVotersOrByHavingJoined() throws Exception {
        assertThat(ClusterFiles.expectsGroup(List.of(), home.data())).isFalse();
        assertThat(ClusterFiles.expectsGroup(List.of("A", "B", "C"), home.data()))
                .isTrue();
        Files.createFile(Files.createDirectories(home.data().resolve("cluster")).resolve("identity"));
        assertThat(ClusterFiles.expectsGroup(List.of(), home.data())).isTrue();
    }

    @Test
    void homeThatCannotBeMadeSuggestsAnother() {
        var underAFile = new Home(home.stacks().resolve("home"));

        assertThatThrownBy(underAFile::lock)
                .hasMessageContainingAll("cannot write to the home", "stacks.xml", "--home");
    }

    @Test
    void homeOfAnotherFormatIsRefused() throws Exception {
        Files.writeString(home.data().resolve("format"), "3");
        assertThatThrownBy(() -> home.prepare(installation, true)).hasMessageContaining("format 1");
        Files.write(home.data().resolve("format"), new byte[] {-1, -2, '1', 0});
        assertThatThrownBy(() -> home.prepare(installation, true)).hasMessageContaining("format 1");
    }

    private static void assertPrivate(Path... paths) throws IOException {
        for (Path path : paths) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                    .as("%s", path)
                    .endsWith("------");
        }
    }

    @Test
    void aNewHomeIsPrivateAndAnOpenOneBecomesSo() throws Exception {
        assertPrivate(home.data(), home.passwordFile(), home.monitorPasswordFile(), home.stacks());
        Path journal = Files.createDirectory(home.data().resolve("journal"));
        Path log = Files.createDirectory(home.logFile().getParent());
        Path[] all = {
            home.data(),
            journal,
            Files.createFile(journal.resolve("1.log")),
            log,
            Files.createFile(home.logFile()),
            home.passwordFile(),
            home.stacks()
        };
        for (Path path : all) {
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-xr-x"));
        }

        home.prepare(installation, true);

        assertPrivate(all);
    }

    @Test
    void aBackupIsPrivateAndCannotBeStartedUntilItIsWhole(@TempDir Path target) throws Exception {
        var copy = new Home(Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rwxr-xr-x")));

        HomeData.backup(home, copy, data -> assertThatThrownBy(() -> copy.prepare(installation, true))
                .hasMessageContaining("never finished"));

        assertPrivate(target, copy.data(), copy.passwordFile());
        copy.prepare(installation, true);
        assertThat(copy.password()).isEqualTo(home.password());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void whatACrashLeftBlankIsMadeAgainOrNamed(int zeros) throws Exception {
        Path format = Files.write(home.data().resolve("format"), new byte[zeros]);
        home.prepare(installation, true);
        assertThat(format).hasContent("2");

        Files.write(home.stacks(), new byte[zeros]);
        assertThatThrownBy(() -> home.prepare(installation, true))
                .hasMessageContainingAll("stacks.xml is empty", "delete it");
    }

    @Test
    void endpointsAreReadBackAsUrls() throws Exception {
        assertThat(Endpoints.read(home)).isEmpty();
        new Endpoints(7, "::1", 8778, 9999, false).write(home);
        assertThat(Endpoints.read(home).orElseThrow().jmxUrl())
                .isEqualTo("service:jmx:rmi:///jndi/rmi://[::1]:9999/jmxrmi");
    }
}
