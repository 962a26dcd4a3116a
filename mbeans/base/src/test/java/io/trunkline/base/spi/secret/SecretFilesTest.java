package io.trunkline.base.spi.secret;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretFilesTest {
    @TempDir
    Path home;

    @TempDir
    Path temporary;

    /** A process that says when it is ready, and loads the account's secret at the end of its input. */
    static final class Starter {
        public static void main(String[] arguments) throws IOException {
            System.out.println(print(ClusterSecret.NONE));
            System.in.readAllBytes();
            System.out.println(print(AccountSecret.load()));
        }
    }

    private static String print(ClusterSecret secret) {
        return HexFormat.of().formatHex(secret.derive("test"));
    }

    private static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    @Test
    void processesThatStartAtOnceGetOneSecretWhichOnlyTheAccountCanRead() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<Process> starters = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            starters.add(new ProcessBuilder(
                            java,
                            "-Duser.home=" + home,
                            "-cp",
                            "target/classes:target/test-classes",
                            Starter.class.getName())
                    .redirectErrorStream(true)
                    .start());
        }
        for (Process starter : starters) {
            starter.inputReader().readLine();
        }
        for (Process starter : starters) {
            starter.getOutputStream().close();
        }
        Set<String> seen = new HashSet<>();
        for (Process starter : starters) {
            seen.add(starter.inputReader().readLine());
        }

        assertThat(seen).containsExactly(print(AccountSecret.load(home, temporary)));
        assertThat(mode(home.resolve(".trunkline"))).isEqualTo("rwx------");
        assertThat(mode(home.resolve(".trunkline/cluster.secret"))).isEqualTo("rw-------");
    }

    @Test
    void anEmptySecretOfTheAccountIsMadeAgain() throws IOException {
        Path file = AccountSecret.load(home, temporary).file().orElseThrow();
        Files.write(file, new byte[0]);

        AccountSecret.load(home, temporary);

        assertThat(file).content().matches("\\p{XDigit}{64}\n");
    }

    @Test
    void anAccountWithoutAHomeKeepsItsSecretInAPrivateTemporaryDirectory() throws IOException {
        ClusterSecret first = AccountSecret.load(home.resolve("missing"), temporary);
        Path directory = first.file().orElseThrow().getParent();

        assertThat(directory).hasParent(temporary);
        assertThat(mode(directory)).isEqualTo("rwx------");
        assertThat(print(AccountSecret.load(Path.of("?"), temporary))).isEqualTo(print(first));

        Files.createSymbolicLink(directory, Files.move(directory, home.resolve("elsewhere")));
        assertThatThrownBy(() -> AccountSecret.load(Path.of("?"), temporary)).hasMessageContaining("another account");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aSecretSurvivesAnyEditorAndIsClosedToOthers(String encoding) throws IOException {
        Path plain = Files.writeString(home.resolve("plain"), "sixteen or more l\u00e9tters");
        Path edited = Files.writeString(
                home.resolve("edited"), "\uFEFF sixteen or more l\u00e9tters \r\n\r\n", Charset.forName(encoding));
        Files.setPosixFilePermissions(edited, PosixFilePermissions.fromString("rw-r--r--"));

        assertThat(print(ClusterSecret.read(edited))).isEqualTo(print(ClusterSecret.read(plain)));
        assertThat(mode(edited)).isEqualTo("rw-------");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "too short", "sixteen or more letters\non two lines"})
    void anUnusableSecretIsRefusedWithoutBeingShown(String content) throws IOException {
        Path file = Files.writeString(home.resolve("cluster.secret"), content);
        assertThatThrownBy(() -> ClusterSecret.read(file))
                .hasMessageContainingAll(file.toString(), "one line of at least 16")
                .hasMessageNotContaining("sixteen");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sixteen or more \0\0\0\0", "sixteen or more l\u00e9tters"})
    void aSecretThatIsNotTextIsRefusedWithoutBeingShown(String latin1) throws IOException {
        Path file = Files.writeString(home.resolve("cluster.secret"), latin1, Charset.forName("ISO-8859-1"));
        assertThatThrownBy(() -> ClusterSecret.read(file))
                .hasMessageStartingWith(file + ":1: this is not UTF-8 text")
                .hasMessageNotContaining("sixteen");
    }
}
