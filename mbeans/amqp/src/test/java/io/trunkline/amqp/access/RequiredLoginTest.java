package io.trunkline.amqp.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.amqp.internal.accepting.ClientAcceptor;
import io.trunkline.amqp.internal.limits.ListenerCounters;
import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.amqp.internal.login.AdmissionPolicy;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A listener as it is beyond loopback. */
class RequiredLoginTest extends Site {
    private static final int PATIENCE_MILLIS = 20_000;

    /** The code of the SASL outcome, for a client that asks for a mechanism whether or not it is offered. */
    private int outcome(String mechanism, String response) throws IOException {
        var limits = new ListenerLimits(
                1 << 16,
                1 << 14,
                10,
                10,
                10,
                10,
                PATIENCE_MILLIS,
                PATIENCE_MILLIS,
                PATIENCE_MILLIS,
                10,
                1 << 16,
                10,
                0,
                PATIENCE_MILLIS);
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (var port = new ClientAcceptor(
                        router,
                        router.runtime(),
                        address,
                        limits,
                        new AdmissionPolicy(Optional.empty(), true),
                        new ListenerCounters());
                var socket = new Socket(address.getAddress(), port.port())) {
            socket.setSoTimeout(PATIENCE_MILLIS);
            byte[] secret = response.getBytes(UTF_8);
            int fields = 5 + mechanism.length() + secret.length;
            var out = new DataOutputStream(socket.getOutputStream());
            out.write(HexFormat.of()
                    .parseHex("414d515003010000"
                            + "%08x02010000005341c0%02x02a3%02x".formatted(13 + fields, fields, mechanism.length())));
            out.writeBytes(mechanism);
            out.writeShort(0xa000 | secret.length);
            out.write(secret);
            var in = new DataInputStream(socket.getInputStream());
            in.skipNBytes(8);
            assertThat(new String(in.readNBytes(in.readInt() - 4), UTF_8))
                    .contains("PLAIN")
                    .doesNotContain("ANONYMOUS");
            byte[] outcome = in.readNBytes(in.readInt() - 4);
            return outcome[outcome.length - 1];
        }
    }

    @Test
    void nobodyIsAdmittedAsAnonymousEvenWhileThereAreNoUsers() throws IOException {
        assertThat(outcome("PLAIN", "\0ann\0" + passwordOf("ann"))).isZero();
        assertThat(outcome("PLAIN", "\0anonymous\0x")).isOne();
        assertThat(outcome("ANONYMOUS", "")).isOne();

        access.getUsers().forEach(access::removeUser);
        assertThat(outcome("PLAIN", "\0ann\0x")).as("sys-temp").isEqualTo(4);
        assertThat(outcome("ANONYMOUS", "")).isOne();
        assertThat(outcome("PLAIN", "\0admin\0" + passwordOf("admin"))).isZero();
    }
}
