package io.trunkline.it;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.it.harness.Artemis;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.messaging.spi.address.AddressSpace;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JMS clients of a node, whose links go to Artemis. */
@Tag("slow")
class LinkRouteIT {
    private static final String CONNECTOR = "trunkline:type=Connector,name=artemis";
    private static final long WAIT_MILLIS = 30_000;

    private static TestCluster cluster;
    private static TestNode node;
    private static Artemis artemis;

    @BeforeAll
    static void start(@TempDir Path files) throws Exception {
        artemis = new Artemis(files);
        artemis.start();
        cluster = new TestCluster(LinkRouteIT.class, 1);
        node = cluster.node("A").start("--no-samples");
        String login = " user=" + Artemis.USER + " password=" + Artemis.PASSWORD;
        create("connector", "name=artemis role=broker host=127.0.0.1 port=" + artemis.port() + login);
        create("linkRoute", "pattern=legacy.# connector=artemis");
    }

    private static void create(String type, String attributes) throws Exception {
        node.invoke(AddressSpace.NAME, "createEntity", type, attributes.split(" "));
    }

    @BeforeEach
    void awaitConnected() {
        eventually().until(() -> node.get(CONNECTOR, "State").equals("connected"));
    }

    @AfterAll
    static void stop() throws Exception {
        artemis.stop();
        cluster.close();
    }

    private static JMSContext client(String options) {
        return new JmsConnectionFactory("amqp://127.0.0.1:" + node.port(5672) + options).createContext();
    }

    @Test
    void artemisAppliesAConsumersSelector() throws Exception {
        try (JMSContext jms = client("")) {
            Queue queue = jms.createQueue("legacy.orders");
            for (int i = 0; i < 10; i++) {
                jms.createProducer()
                        .setProperty("colour", i % 2 == 0 ? "red" : "blue")
                        .send(queue, "order " + i);
            }
            JMSConsumer red = jms.createConsumer(queue, "colour = 'red'");
            for (int i = 0; i < 10; i += 2) {
                assertThat(red.receiveBody(String.class, WAIT_MILLIS)).isEqualTo("order " + i);
            }
            assertThat(red.receiveNoWait()).as("after a drain").isNull();
            assertThat(artemis.consumerFilters("legacy.orders")).containsExactly("colour = 'red'");
            eventually().until(() -> artemis.depth("legacy.orders") == 5);
            assertThat(node.number(CONNECTOR, "Links")).isPositive();
            assertThat(node.jmx().query("trunkline:type=Queue,name=legacy*")).isEmpty();

            List<?> browsed = Collections.list(
                    (java.util.Enumeration<?>) jms.createBrowser(queue).getEnumeration());
            assertThat(browsed).hasSize(5);
            assertThat(artemis.depth("legacy.orders")).isEqualTo(5);
        }
    }

    @ParameterizedTest
    @CsvSource({"3000, 100, 1000", "60, 300000, 1000", "20, 100, 0"})
    void backlogsPassInOrderWhateverTheWindows(int count, int bytes, int prefetch) throws Exception {
        try (JMSContext jms = client("?jms.forceAsyncSend=true&jms.prefetchPolicy.all=" + prefetch)) {
            Queue queue = jms.createQueue("legacy.backlog" + count);
            var producer = jms.createProducer();
            for (int i = 0; i < count; i++) {
                producer.send(
                        queue, ByteBuffer.allocate(bytes).putInt(bytes - 4, i).array());
            }
            eventually().until(() -> artemis.depth(queue.getQueueName()) == count);
            JMSConsumer consumer = jms.createConsumer(queue);
            for (int i = 0; i < count; i++) {
                assertThat(ByteBuffer.wrap(consumer.receiveBody(byte[].class, WAIT_MILLIS))
                                .getInt(bytes - 4))
                        .isEqualTo(i);
            }
            eventually().until(() -> artemis.depth(queue.getQueueName()) == 0);
        }
    }

    @Test
    void whatAConsumerDidNotAcknowledgeComesAgain() throws Exception {
        try (JMSContext jms = client("")) {
            Queue queue = jms.createQueue("legacy.retries");
            jms.createProducer().send(queue, "again");
            try (JMSContext forgetful = jms.createContext(JMSContext.CLIENT_ACKNOWLEDGE)) {
                assertThat(forgetful.createConsumer(queue).receive(WAIT_MILLIS).getJMSRedelivered())
                        .isFalse();
            }
            Message second = jms.createConsumer(queue).receive(WAIT_MILLIS);
            assertThat(second.getJMSRedelivered()).isTrue();
        }
    }

    @Test
    void subscriptionsLiveAtArtemisAndKeepTheirClientsApart() throws Exception {
        for (String client : List.of("ann", "bob")) {
            try (JMSContext jms = client("?jms.clientID=" + client)) {
                jms.createDurableConsumer(jms.createTopic("legacy.news"), "mine")
                        .close();
            }
        }
        try (JMSContext jms = client("")) {
            Topic topic = jms.createTopic("legacy.news");
            JMSConsumer first = jms.createSharedConsumer(topic, "ours");
            JMSConsumer second = jms.createSharedConsumer(topic, "ours");
            JMSConsumer deaf = jms.createConsumer(topic, null, true);
            jms.createProducer().send(topic, "one").send(topic, "two");
            assertThat(artemis.filters("legacy.news")).hasSize(4);
            assertThat(List.of(first, second))
                    .map(consumer -> consumer.receiveBody(String.class, WAIT_MILLIS))
                    .containsExactlyInAnyOrder("one", "two");
            assertThat(deaf.receiveNoWait()).isNull();
        }
        for (String client : List.of("ann", "bob")) {
            try (JMSContext jms = client("?jms.clientID=" + client)) {
                JMSConsumer resumed = jms.createDurableConsumer(jms.createTopic("legacy.news"), "mine");
                assertThat(resumed.receiveBody(String.class, WAIT_MILLIS)).isEqualTo("one");
            }
        }
    }

    @Test
    void aFilterThatArtemisWouldIgnoreRefusesTheLink() {
        try (JMSContext jms = client("")) {
            assertThatThrownBy(() -> jms.createConsumer(jms.createTopic("legacy.prices?after=3")))
                    .hasMessageContaining("rabbitmq:stream-offset-spec");
            assertThatThrownBy(() -> jms.createConsumer(jms.createTopic("legacy.prices?delta=true")))
                    .hasMessageContaining("delta=true");
        }
    }

    @Test
    void aWrongPasswordIsTheLastErrorAndAppearsNowhere() throws Exception {
        create(
                "connector",
                "name=wrong role=broker host=127.0.0.1 port=" + artemis.port() + " user=trunk password=gue55");
        eventually()
                .untilAsserted(() -> assertThat((String) node.get("trunkline:type=Connector,name=wrong", "LastError"))
                        .contains("does not admit user 'trunk'"));
        Object[] connectors = (Object[]) node.invoke(AddressSpace.NAME, "queryEntities", "connector");
        node.invoke(AddressSpace.NAME, "deleteEntity", "connector", "wrong");
        assertThat(node.output() + Arrays.toString(connectors))
                .contains("wrong")
                .doesNotContain("gue55", Artemis.PASSWORD);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void linksComeBackAfterBothRestartInEitherOrder(boolean brokerFirst) throws Exception {
        String url = "failover:(amqp://127.0.0.1:" + node.port(5672) + ")?failover.maxReconnectDelay=200";
        try (JMSContext jms = new JmsConnectionFactory(url).createContext()) {
            Queue queue = jms.createQueue("legacy.restarts");
            JMSConsumer before = jms.createConsumer(queue);
            artemis.stop();
            awaitRefused();
            eventually().untilAsserted(() -> assertThatThrownBy(before::receiveNoWait)
                    .isInstanceOf(JMSRuntimeException.class));

            node.terminate();
            if (brokerFirst) {
                artemis.start();
                node.start("--no-samples");
            } else {
                node.start("--no-samples");
                awaitRefused();
                artemis.start();
            }
            awaitConnected();
            JMSConsumer after = jms.createConsumer(queue);
            jms.createProducer().send(queue, "back");
            assertThat(after.receiveBody(String.class, WAIT_MILLIS)).isEqualTo("back");
            assertThat(artemis.consumerFilters("legacy.restarts")).hasSize(1);
        }
    }

    private static void awaitRefused() throws Exception {
        eventually().untilAsserted(() -> assertThat((String) node.get(CONNECTOR, "LastError"))
                .contains("refused"));
        assertThat(node.get(CONNECTOR, "State")).isEqualTo("connecting");
    }
}
