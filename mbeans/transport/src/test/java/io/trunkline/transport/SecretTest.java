package io.trunkline.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.transport.internal.MessageCipher;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jgroups.util.ByteArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    @TempDir
    Path directory;

    private Path secret(String name) throws IOException {
        return Files.writeString(directory.resolve(name), "the secret that is called " + name);
    }

    private String attribute(String name) throws IOException {
        return "secret_file=\"" + secret(name) + "\"";
    }

    @Test
    void aMemberWithAnotherSecretNeverJoinsAndBothEndsSayWhy() throws Exception {
        Member ours = cluster.start(2, attribute("ours")).get(0);
        Member theirs = cluster.create(cluster.ports(1)[0], attribute("theirs"), ours.port)
                .connect();

        await().until(() -> theirs.peer(ours.port).failures() >= 3);

        assertThat(theirs.channel.getView().size()).isOne();
        assertThat(cluster.logged("same secret"))
                .hasSize(2)
                .anyMatch(line -> line.contains("closed a connection") && line.contains(directory + "/ours"))
                .anyMatch(line -> line.contains("cannot talk to") && line.contains(directory + "/theirs"));
    }

    @Test
    void aSeedThatPassesConnectionsOnToAMemberIsRefused() throws Exception {
        Member member = cluster.start(1, "").get(0);
        var relay = new Relay(member.port);
        try {
            Member joiner =
                    cluster.create(cluster.ports(1)[0], "", relay.port()).connect();

            await().until(() -> cluster.logged("forwarded.addresses=127.0.0.1:" + relay.port())
                            .size()
                    == 2);
            assertThat(joiner.peer(relay.port()).sentBytes()).isZero();
        } finally {
            relay.close();
        }
    }

    private Member overJGroups(String transport, String name, int port, int... seeds) throws Exception {
        String encryption = "<io.trunkline.transport.SecretEncryption " + attribute(name) + "/>";
        cluster.edit = xml -> xml.replace("io.trunkline.transport.VirtualMulticast", transport)
                .replace("<DISCARD/>", encryption + "<DISCARD/>");
        return cluster.create(port, "", seeds).connect();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TCP", "TCP_NIO2"})
    void overJGroupsTransportsOnlyMembersWithTheSecretExchangeMessages(String transport) throws Exception {
        int[] ports = cluster.ports(3);
        Member first = overJGroups(transport, "ours", ports[0], ports);
        Member second = overJGroups(transport, "ours", ports[1], ports);
        Member stranger = overJGroups(transport, "theirs", ports[2], ports);
        Cluster.awaitOneView(List.of(first, second));

        for (int number = 0; number < 2_000; number++) {
            first.send(null, number, 100);
            second.send(first.address(), number, 100);
        }

        first.awaitNumbers(first, 2_000);
        first.awaitNumbers(second, 2_000);
        second.awaitNumbers(first, 2_000);
        await().untilAsserted(() -> assertThat(cluster.logged("same secret"))
                .anyMatch(line -> line.contains(directory + "/ours"))
                .anyMatch(line -> line.contains(directory + "/theirs")));
        assertThat(stranger.channel.getView().size()).isOne();
    }

    @Test
    void anEnvelopeHidesItsMessageAndOpensOnceAndOnlyInItsGroup() throws Exception {
        ClusterSecret secret = ClusterSecret.read(secret("ours"));
        var sender = new MessageCipher(secret, "group");
        var receiver = new MessageCipher(secret, "group");
        byte[] message = "a message".getBytes(StandardCharsets.UTF_8);
        byte[] early = sender.encrypt(new ByteArray(message));
        byte[] late = sender.encrypt(new ByteArray(message));

        assertThat(new String(early, StandardCharsets.ISO_8859_1)).doesNotContain("a message");
        assertThat(receiver.decrypt(late, 0, late.length)).isEqualTo(message);
        assertThat(receiver.decrypt(early, 0, early.length)).isEqualTo(message);
        assertThat(receiver.decrypt(early, 0, early.length)).isNull();
        assertThatThrownBy(() -> new MessageCipher(secret, "other").decrypt(late, 0, late.length))
                .isInstanceOf(ProtocolException.class);
        for (int at = 0; at < late.length; at++) {
            byte[] changed = late.clone();
            changed[at] ^= 1;
            assertThatThrownBy(() -> receiver.decrypt(changed, 0, changed.length))
                    .isInstanceOf(ProtocolException.class);
        }
    }
}
