package io.trunkline.amqp.internal.connector;

import static io.trunkline.amqp.internal.connector.Ends.to;
import static io.trunkline.amqp.internal.connector.Far.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.amqp.internal.connector.Ends.Receiving;
import io.trunkline.amqp.internal.connector.Ends.Sending;
import io.trunkline.messaging.spi.network.ExternalBroker;
import io.trunkline.messaging.spi.network.ExternalBroker.State;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HexFormat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logging in, staying connected, and coming back. */
class BrokerConnectorTest {
    private static final String SASL = "414d515003010000";
    private static final String OFFERS_ANONYMOUS = "0000001902010000 005340c00c01a309414e4f4e594d4f5553";
    private static final String ADMITS = "0000001002010000 005344c003015000 414d515000010000";
    private static final String OPENS = SASL + OFFERS_ANONYMOUS + ADMITS + "0000001102000000 005310c00401a10162";

    private final Far far = new Far();
    private ConnectorTimeouts timeouts = new ConnectorTimeouts(10_000, 30_000, 5, 20);
    private ExternalBroker broker;

    @AfterEach
    void close() {
        if (broker != null) {
            broker.close();
        }
        far.close();
    }

    private void dial(int port, String user, String password) {
        broker = BrokerConnector.start(
                far.router.runtime(), new ExternalBroker.Settings("b", "127.0.0.1", port, user, password), timeouts);
    }

    private void awaitConnected() {
        eventually(() -> assertThat(broker.status().state()).isEqualTo(State.CONNECTED));
    }

    private void awaitError(String part) {
        eventually(() -> assertThat(broker.status().lastError()).contains(part));
    }

    @Test
    void itWaitsForTheBrokerAndSaysWhyMeanwhile() {
        far.script("q");
        far.listener.stop();
        dial(far.port(), "", "");
        awaitError("Connection refused");
        assertThat(new Sending(broker, to("q")).error().description()).contains("connector 'b'", "Connection refused");

        far.listener.start();
        awaitConnected();
        assertThat(broker.status().container()).startsWith("trunkline-");
        var receiver = new Receiving(broker, to("q"));
        receiver.outlet();

        far.listener.stop();
        assertThat(receiver.error().condition()).isEqualTo("amqp:link:detach-forced");
        assertThat(receiver.error().description()).contains("the listener is stopping");
        far.listener.start();
        awaitConnected();
        new Receiving(broker, to("q")).outlet();
        assertThat(broker.status().links()).isOne();
    }

    @Test
    void waitsDoubleUpToTheLongest() {
        assertThat(ConnectorTimeouts.USUAL.retryMillis(0)).isBetween(75L, 100L);
        assertThat(ConnectorTimeouts.USUAL.retryMillis(3)).isBetween(600L, 800L);
        assertThat(ConnectorTimeouts.USUAL.retryMillis(Integer.MAX_VALUE)).isBetween(3750L, 5000L);
    }

    @Test
    void itSendsHeartbeatsAndGivesUpOnSilence() throws IOException {
        timeouts = new ConnectorTimeouts(10_000, 400, 60_000, 60_000);
        String wantsHeartbeats = "0000001602000000 005310c00905a101624040405264";
        String sent = HexFormat.of().formatHex(play(SASL + OFFERS_ANONYMOUS + ADMITS + wantsHeartbeats, () -> {}));
        assertThat(sent).contains("0000000802000000".repeat(2));
        awaitError("has sent nothing for 400 ms");
    }

    @Test
    void anAttachThatIsNeverAnsweredIsRefused() throws IOException {
        timeouts = new ConnectorTimeouts(500, 30_000, 60_000, 60_000);
        play(OPENS, () -> {
            awaitConnected();
            assertThat(new Sending(broker, to("q")).error().description()).contains("did not answer within 500 ms");
            broker.close();
        });
    }

    @ParameterizedTest
    @CsvSource({
        "485454502f312e31, not AMQP 1.0",
        SASL + "7fffffff02010000, must have from 8 to 16384",
        SASL + "0000000c02010000 a1026869, cannot be decoded",
        SASL + "0000001502010000 005340c00801a305504c41494e, give the connector a user",
        SASL + ADMITS + ", out of turn",
        OPENS + "0000000c02000007 00531745, channel 7",
        SASL + ", did not open the connection"
    })
    void aPeerThatIsNoBrokerIsNamedAsSuch(String answer, String error) throws IOException {
        timeouts = new ConnectorTimeouts(error.startsWith("did not") ? 200 : 10_000, 30_000, 60_000, 60_000);
        play(answer, () -> {});
        awaitError(error);
    }

    /** Returns all that the connector sent until it hung up. */
    private byte[] play(String hex, Runnable meanwhile) throws IOException {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            dial(server.getLocalPort(), "", "");
            try (Socket socket = server.accept()) {
                socket.setSoTimeout(20_000);
                socket.getOutputStream().write(HexFormat.of().parseHex(hex.replace(" ", "")));
                meanwhile.run();
                return socket.getInputStream().readAllBytes();
            }
        }
    }
}
