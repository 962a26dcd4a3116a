package io.trunkline.cli.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.node.spi.NodeException;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.security.Protection;
import io.trunkline.node.spi.settings.NodeOptions;
import io.trunkline.security.spi.tls.Certificates;
import io.trunkline.security.spi.tls.NodeTls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Properties;
import javax.net.ssl.SSLContext;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuthorityTest {
    private static final Duration YEAR = Duration.ofDays(365);

    @TempDir
    Path temp;

    private Path issue(String authorityName, String subject, Instant now) throws Exception {
        try (var authority = new Authority(temp.resolve(authorityName))) {
            authority.create(now);
            Subject node = Subject.parse(subject);
            authority.issue(node, now, YEAR);
            return authority.directoryOf(node.name());
        }
    }

    private Path issue(String subject) throws Exception {
        return issue("ca", subject, Instant.now());
    }

    private Home home() {
        return new Home(temp.resolve("home"));
    }

    private static void check(NodeTls judge, NodeTls peer) throws CertificateException {
        ((X509TrustManager) judge.trustManager()).checkClientTrusted(new X509Certificate[] {peer.certificate()}, "EC");
    }

    @Test
    void laterCertificatesComeFromTheSameAuthorityAndKeysArePrivate() throws Exception {
        NodeTls first = KeyFiles.install(issue("a=10.0.0.1"), home());
        check(first, NodeTls.load(issue("b=[fd00::2],b.example.com")).orElseThrow());
        NodeTls stranger =
                NodeTls.load(issue("other", "x=10.0.0.9", Instant.now())).orElseThrow();
        assertThatThrownBy(() -> check(first, stranger))
                .hasMessageContainingAll("CN=x", "authority that is not trusted");

        for (String key : List.of("ca/ca.key", "ca/nodes/b/node.key", "home/conf/tls/node.key")) {
            assertThat(Files.getPosixFilePermissions(temp.resolve(key)))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        }
        try (var authority = new Authority(temp.resolve("ca"))) {
            Subject again = authority.issued(List.of("b")).get(0);
            assertThat(Certificates.hosts(authority.issue(again, Instant.now(), YEAR)))
                    .containsExactly(
                            "fd00:0:0:0:0:0:0:2", "b.example.com", "localhost", "127.0.0.1", "0:0:0:0:0:0:0:1");
            assertThatThrownBy(() -> authority.issued(List.of("c"))).hasMessageContaining("[a, b]");
        }
    }

    @Test
    void anAuthorityThatLacksItsKeyIsNotReplaced() throws Exception {
        issue("a=10.0.0.1");
        String before = Files.readString(temp.resolve("ca/ca.pem"));
        Files.delete(temp.resolve("ca/ca.key"));
        assertThatThrownBy(() -> issue("b=10.0.0.2")).hasMessageContaining("ca.key is missing");
        assertThat(temp.resolve("ca/ca.pem")).hasContent(before);
    }

    @Test
    void aRenewalIsTakenUpOnlyOnceItsFilesFit() throws Exception {
        KeyFiles.install(issue("a=10.0.0.1"), home());
        NodeTls running = NodeTls.load(home().tls()).orElseThrow();
        X509Certificate old = running.certificate();
        SSLContext oldContext = running.context();

        Path renewed = issue("a=10.0.0.1");
        Files.copy(renewed.resolve("node.pem"), home().tls().resolve("node.pem"), StandardCopyOption.REPLACE_EXISTING);
        running.refresh();
        assertThat(running.certificate()).isEqualTo(old);
        assertThatThrownBy(() -> NodeTls.load(home().tls())).hasMessageContaining("node.key is not the");

        KeyFiles.install(renewed, home());
        running.refresh();
        assertThat(running.certificate()).isNotEqualTo(old);
        assertThat(running.context()).isNotSameAs(oldContext);
    }

    @Test
    void filesSurviveOtherEditorsAndDamageIsNamedWithoutQuotingAKey() throws Exception {
        Path files = issue("a=10.0.0.1");
        Path key = files.resolve("node.key");
        String text = Files.readString(key);
        Files.writeString(key, "\uFEFFa comment\r\n" + text.strip().replace("\n", "  \r\n"));
        assertThat(NodeTls.load(files)).isPresent();
        Files.writeString(key, text, UTF_16);
        assertThat(NodeTls.load(files)).isPresent();

        String body = text.lines().toList().get(1);
        for (String damaged : List.of(
                "", text.substring(0, 100), text.replace(body, body + "!"), text.replace("PRIVATE", "EC PRIVATE"))) {
            Files.writeString(key, damaged);
            assertThatThrownBy(() -> KeyFiles.install(files, home()))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("node.key")
                    .hasMessageNotContaining(body);
        }
        assertThat(home().directory()).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"EC", "RSA", "ENCRYPTED"})
    void keyInAnotherFormIsToldHowToConvert(String form) throws Exception {
        Path files = issue("a=10.0.0.1");
        Path key = files.resolve("node.key");
        Files.writeString(key, Files.readString(key).replace("PRIVATE KEY", form + " PRIVATE KEY"));

        assertThatThrownBy(() -> NodeTls.load(files)).hasMessageContainingAll("node.key", "openssl pkcs8");
    }

    @Test
    void directoryThatCannotBeMadeSuggestsAnother() throws Exception {
        Files.createFile(temp.resolve("file"));

        assertThatThrownBy(() -> issue("file/ca", "a=10.0.0.1", Instant.now())).hasMessageContaining("--authority");
    }

    private void protect(String bind, boolean insecure) throws NodeException {
        var properties = new Properties();
        properties.setProperty(NodeSettings.BIND, bind);
        new Protection(home(), NodeOptions.from(properties), insecure).close();
    }

    @Test
    void beyondLoopbackANodeNeedsACertificateForItsAddressAndAUser() throws Exception {
        protect("127.0.0.1", false);
        protect("192.0.2.1", true);
        assertThatThrownBy(() -> protect("192.0.2.1", false))
                .hasMessageContainingAll("tls issue", "user add", "--insecure");

        KeyFiles.install(issue("a=192.0.2.1"), home());
        protect("127.0.0.1", false);
        assertThatThrownBy(() -> protect("192.0.2.1", false)).hasMessageContainingAll("no users", "--insecure");
        assertThatThrownBy(() -> protect("192.0.2.2", true)).hasMessageContaining("tls issue NAME=192.0.2.2");

        Files.delete(home().tls().resolve("node.key"));
        assertThatThrownBy(() -> protect("192.0.2.1", true)).hasMessageContaining("node.key is missing");
    }

    @Test
    void anExpiredCertificateIsNamed() throws Exception {
        Path files = issue("ca", "a=10.0.0.1", Instant.now().minus(YEAR.multipliedBy(2)));
        assertThatThrownBy(() -> NodeTls.load(files)).hasMessageContaining("node.pem expired at");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a",
                "a=",
                "=10.0.0.1",
                "../a=10.0.0.1",
                "a=10.0.0.1:7800",
                "a=10.0.0.256",
                "a=0.0.0.0",
                "a=::",
                "a=x,,y",
                "a=10.0.0.0/8",
                "a,O=b=10.0.0.1"
            })
    void slipsInANodeAreRefused(String text) {
        assertThatThrownBy(() -> Subject.parse(text)).isInstanceOf(IllegalArgumentException.class);
    }
}
