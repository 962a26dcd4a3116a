package io.trunkline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.internal.config.StackFiles;
import io.trunkline.mux.spi.StackSecret;
import io.trunkline.transport.SecretEncryption;
import io.trunkline.transport.VirtualMulticast;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jgroups.JChannel;
import org.jgroups.stack.Protocol;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stacks whose files know nothing of the secret, on a node that has one. */
class StackSecretTest {
    @AfterEach
    void forget() {
        StackSecret.require(Optional.empty());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "<UDP bind_addr='127.0.0.1'/><PING/>|PING SecretEncryption UDP",
                "<TCP bind_addr='127.0.0.1'/><MPING/>|SecretEncryption MPING TCP",
                "<UDP bind_addr='127.0.0.1'/><io.trunkline.transport.SecretEncryption/><PING/>|PING SecretEncryption UDP",
                "<io.trunkline.transport.VirtualMulticast bind_addr='127.0.0.1'/><LOCAL_PING/>|LOCAL_PING VirtualMulticast"
            })
    void everyTransportThatCannotProveTheSecretGetsEncryptionOnce(String bottom, String expected, @TempDir Path temp)
            throws Exception {
        Path file = Files.writeString(temp.resolve("stacks.xml"), """
                <protocol_stacks><stack name="s"><config>%s
                  <pbcast.NAKACK2 use_mcast_xmit="false"/><UNICAST3/><pbcast.STABLE/><pbcast.GMS/>
                </config></stack></protocol_stacks>""".formatted(bottom));
        StackSecret.require(Optional.of(new StackSecret(VirtualMulticast.class, SecretEncryption.class)));

        try (JChannel channel = StackFiles.load(file.toString(), getClass().getClassLoader())
                .stacks()
                .get("s")
                .newChannel(0)) {
            assertThat(channel.getProtocolStack().getProtocols())
                    .extracting(Protocol::getName)
                    .endsWith(expected.split(" "));
        }
    }
}
