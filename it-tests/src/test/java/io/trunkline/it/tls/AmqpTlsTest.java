package io.trunkline.it.tls;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.amqp.RouterNetwork;
import io.trunkline.broker.Broker;
import io.trunkline.client.TrunklineClient;
import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.router.Router;
import io.trunkline.security.spi.tls.NodeTls;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSContext;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients and connectors against a listener with TLS. */
class AmqpTlsTest {
    @TempDir
    Path temp;

    private final Router router = new Router();
    private final Broker broker = new Broker(router);
    private final AmqpListener listener = new AmqpListener(router);

    @BeforeEach
    void start() throws Exception {
        NodeTls.install(Optional.of(Issued.by(temp.resolve("ca"), "a")));
        router.create();
        broker.setDataDirectory(temp.resolve("data").toString());
        broker.create();
        broker.start();
        listener.setPort(0);
        listener.start();
    }

    @AfterEach
    void stop() throws Exception {
        NodeTls.install(Optional.empty());
        listener.stop();
        broker.destroy();
        router.destroy();
    }

    private String url(String scheme) {
        return scheme + "://127.0.0.1:" + listener.getBoundPort();
    }

    @Test
    void jmsMovesLargeMessagesWithTheTrustStoreOfTheManual() throws Exception {
        var factory = new JmsConnectionFactory(
                url("amqps") + "?transport.trustStoreLocation=" + temp.resolve("ca/truststore.jks"));
        byte[] body = new byte[2 << 20];
        new Random(1).nextBytes(body);
        try (JMSContext jms = factory.createContext()) {
            jms.createProducer().send(jms.createQueue("q"), body);
            var message =
                    (BytesMessage) jms.createConsumer(jms.createQueue("q")).receive(30_000);
            assertThat(Arrays.mismatch(message.getBody(byte[].class), body)).isEqualTo(-1);
        }
    }

    @Test
    void theJavaClientNeedsTlsAndTheAuthority() throws Exception {
        Path authority = temp.resolve("ca/ca.pem");
        TrunklineClient.builder(url("amqps")).trust(authority).connect().close();

        assertThatThrownBy(() -> TrunklineClient.connect(url("amqp"))).hasMessageContaining("cannot connect");
        eventually().until(() -> listener.getLastFailure().contains("it does not use TLS"));
        Path other = Issued.files(temp.resolve("other"), "x").resolve("ca.pem");
        assertThatThrownBy(
                        () -> TrunklineClient.builder(url("amqps")).trust(other).connect())
                .hasMessageContaining("certif");
        assertThatThrownBy(() -> TrunklineClient.builder(url("amqp")).trust(authority))
                .hasMessageContaining("amqps://");
        assertThatThrownBy(() -> TrunklineClient.builder(url("amqps")).trust(temp.resolve("ca/ca.key")))
                .hasMessageContaining("ca.pem");
    }

    @Test
    void aConnectorChecksTheBrokersAuthorityAndName() throws Exception {
        var network = new RouterNetwork(router);
        network.setPort(0);
        network.start();
        var unnamed = new AmqpListener(router);
        unnamed.setBindAddress("127.0.0.2");
        unnamed.setPort(0);
        unnamed.start();
        try {
            String other =
                    Issued.files(temp.resolve("other"), "x").resolve("ca.pem").toString();
            awaitConnector(listener, Map.of(), "lastError", "--tls");
            awaitConnector(listener, Map.of("tls", true), "state", "connected");
            awaitConnector(listener, Map.of("tls", true, "trust", temp.resolve("ca/ca.pem")), "state", "connected");
            awaitConnector(listener, Map.of("tls", true, "trust", other), "lastError", "authority that is not trusted");
            awaitConnector(listener, Map.of("tls", true, "trust", temp.resolve("none")), "lastError", "is missing");
            awaitConnector(unnamed, Map.of("tls", true), "lastError", "127.0.0.2");
        } finally {
            unnamed.stop();
            network.stop();
        }
    }

    private void awaitConnector(AmqpListener to, Map<String, Object> settings, String attribute, String part) {
        Map<String, Object> all = new HashMap<>(settings);
        all.putAll(Map.of("name", "c", "role", "broker", "host", to.getBindAddress(), "port", to.getBoundPort()));
        router.entities().create(EntityType.CONNECTOR, all);
        eventually().untilAsserted(() -> assertThat(
                        router.entities().read(EntityType.CONNECTOR, "c").get(attribute))
                .asString()
                .contains(part));
        router.entities().delete(EntityType.CONNECTOR, "c");
    }
}
