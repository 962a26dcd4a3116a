package io.trunkline.base.spi.secret;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretProofTest {
    private static final String TEXT = "a secret that is long enough";
    private static final InetSocketAddress PORT = new InetSocketAddress("127.0.0.1", 7800);
    private static final InetSocketAddress OTHER_PORT = new InetSocketAddress("127.0.0.1", 7801);

    private ClusterSecret secret;
    private ClusterSecret another;

    /** One end, with all that it has sent, and why it gave up. */
    private static final class End {
        final ByteArrayOutputStream sent = new ByteArrayOutputStream();
        SecretProof proof;
        String failure = "";
        int taken;

        void take(byte[] all) {
            try {
                while (failure.isEmpty() && taken < all.length) {
                    proof.read(all[taken++]);
                }
            } catch (ProtocolException e) {
                failure = e.getMessage();
            }
        }
    }

    @BeforeEach
    void writeSecrets(@TempDir Path directory) throws IOException {
        secret = ClusterSecret.read(Files.writeString(directory.resolve("one"), TEXT));
        another = ClusterSecret.read(Files.writeString(directory.resolve("two"), TEXT + "!"));
    }

    @AfterEach
    void forgetForwarding() {
        System.clearProperty(ForwardedAddresses.PROPERTY);
    }

    private static End dialler(ClusterSecret secret, InetSocketAddress dialled) {
        var end = new End();
        end.proof = SecretProof.dial(secret, "stack", dialled, end.sent::writeBytes);
        return end;
    }

    private static End acceptor(ClusterSecret secret, String purpose) {
        var end = new End();
        end.proof = SecretProof.accept(secret, purpose, List.of(PORT), end.sent::writeBytes);
        return end;
    }

    private static List<End> talk(End dialler, End acceptor) {
        for (int round = 0; round < 2; round++) {
            acceptor.take(dialler.sent.toByteArray());
            dialler.take(acceptor.sent.toByteArray());
        }
        return List.of(dialler, acceptor);
    }

    private static void assertRefused(List<End> ends, String... words) {
        assertThat(ends).allSatisfy(end -> {
            assertThat(end.proof.isComplete()).isFalse();
            assertThat(end.failure).contains(words);
        });
    }

    @Test
    void bothEndsProveTheSecretWithoutSendingIt() {
        assertThat(talk(dialler(secret, PORT), acceptor(secret, "stack"))).allSatisfy(end -> {
            assertThat(end.proof.isComplete()).isTrue();
            assertThat(end.sent.toString(ISO_8859_1)).doesNotContain(TEXT);
        });
    }

    @Test
    void bothEndsAreToldOfAMismatchAndTheWayOut() {
        assertRefused(talk(dialler(another, PORT), acceptor(secret, "stack")), "same secret", "conf/cluster.secret");
        assertRefused(talk(dialler(ClusterSecret.NONE, PORT), acceptor(secret, "stack")), "same secret");
        assertRefused(talk(dialler(secret, PORT), acceptor(ClusterSecret.NONE, "stack")), "same secret");
    }

    @Test
    void neitherEndsBytesAreGoodForASecondConnection() {
        List<End> first = talk(dialler(secret, PORT), acceptor(secret, "stack"));
        End dialler = dialler(secret, PORT);
        End acceptor = acceptor(secret, "stack");

        acceptor.take(first.get(0).sent.toByteArray());
        dialler.take(first.get(1).sent.toByteArray());

        assertRefused(List.of(dialler, acceptor), "same secret");
    }

    @Test
    void aProofIsNotGoodAtAPortWithAnotherPurpose() {
        assertRefused(talk(dialler(secret, PORT), acceptor(secret, "router")), "same secret");
    }

    @Test
    void aProofIsGoodAtAnotherAddressOnlyIfTheOperatorSaysThatItIsForwarded() {
        assertRefused(
                talk(dialler(secret, OTHER_PORT), acceptor(secret, "stack")),
                "-Dtrunkline.forwarded.addresses=127.0.0.1:7801");

        System.setProperty(ForwardedAddresses.PROPERTY, "[::1]:7801, 127.0.0.1:7801");
        assertThat(talk(dialler(secret, OTHER_PORT), acceptor(secret, "stack")))
                .allMatch(end -> end.proof.isComplete());
    }

    @Test
    void membersWithoutASecretMayBeForwardedAnywhere() {
        assertThat(talk(dialler(ClusterSecret.NONE, OTHER_PORT), acceptor(ClusterSecret.NONE, "stack")))
                .allMatch(end -> end.proof.isComplete());
    }

    @ParameterizedTest
    @ValueSource(strings = {"PRI * HTTP/2.0", "TRNS\2"})
    void anotherReleaseIsNamed(String opening) {
        End acceptor = acceptor(secret, "stack");
        acceptor.take(opening.getBytes(ISO_8859_1));
        assertRefused(List.of(acceptor), "same release");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"example.com:1", "127.0.0.1", "127.0.0.1:0", "127.0.0.1:70000", "300.0.0.1:1", "[:::]:1", ","})
    void aMistakeInTheForwardedAddressesIsNamed(String list) {
        System.setProperty(ForwardedAddresses.PROPERTY, list);
        assertThatThrownBy(ForwardedAddresses::listed).hasMessageContaining(ForwardedAddresses.PROPERTY);
    }
}
