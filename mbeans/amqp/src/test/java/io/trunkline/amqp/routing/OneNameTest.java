package io.trunkline.amqp.routing;

import static io.trunkline.amqp.routing.Network.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.amqp.routing.Network.Station;
import io.trunkline.broker.Event;
import io.trunkline.broker.EventQueue;
import io.trunkline.broker.QueueDefinition;
import io.trunkline.broker.Stores;
import io.trunkline.router.TestMesh;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.protonj2.client.Sender;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Two nodes of a cluster without voters, where a name means one store. */
class OneNameTest {
    private static final long WAIT_MILLIS = 15_000;

    @RegisterExtension
    final Network network = new Network();

    @TempDir
    Path data;

    private Station a;
    private Station b;

    @BeforeEach
    void start() throws Exception {
        a = network.start("A").withBroker(data);
        b = network.start("B").withBroker(data);
        meet();
    }

    private void meet() {
        TestMesh.announce(a.router, "B");
        TestMesh.announce(b.router, "A");
        a.connect(b, 1);
    }

    private static JMSContext jms(Station node, int mode) {
        return new JmsConnectionFactory(node.url() + "?jms.clientID=" + node.router.routerId() + mode)
                .createContext(mode);
    }

    private static void send(Station node, String queue, String... texts) {
        try (JMSContext jms = jms(node, JMSContext.AUTO_ACKNOWLEDGE)) {
            List.of(texts)
                    .forEach(text ->
                            jms.createProducer().setProperty("text", text).send(jms.createQueue(queue), text));
        }
    }

    private static String take(Station node, String queue) {
        try (JMSContext jms = jms(node, JMSContext.AUTO_ACKNOWLEDGE)) {
            return jms.createConsumer(jms.createQueue(queue)).receiveBody(String.class, WAIT_MILLIS);
        }
    }

    @Test
    void aLinkIsCarriedToTheOwnerWithItsSelectorOrAsABrowser() throws Exception {
        send(a, "orders", "tea", "coffee");
        send(b, "orders", "milk");
        try (JMSContext jms = jms(b, JMSContext.AUTO_ACKNOWLEDGE)) {
            Queue orders = jms.createQueue("orders");
            assertThat(jms.createConsumer(orders, "text = 'coffee'").receiveBody(String.class, WAIT_MILLIS))
                    .isEqualTo("coffee");
            List<String> browsed = new ArrayList<>();
            for (var all = jms.createBrowser(orders).getEnumeration(); all.hasMoreElements(); ) {
                browsed.add(((Message) all.nextElement()).getBody(String.class));
            }
            assertThat(browsed).containsExactly("tea", "milk");
        }
        assertThat(b.broker.getQueueNames()).isEmpty();
    }

    @Test
    void optionsReachTheOwnersChannelEvenWhereFirstUseCreatesNothing() throws Exception {
        b.broker.setAutoCreate(false);
        a.broker.createChannel("prices", "", "", 0, "", "", "text", false);
        try (JMSContext jms = jms(b, JMSContext.AUTO_ACKNOWLEDGE)) {
            for (String text : List.of("one", "two")) {
                jms.createProducer().setProperty("text", text).send(jms.createTopic("prices?keyed=true"), text);
            }
            assertThat(jms.createConsumer(jms.createTopic("prices?after=1&conflate=true"))
                            .receiveBody(String.class, WAIT_MILLIS))
                    .isEqualTo("two");
        }
    }

    @Test
    void theOwnersListsApplyToTheCaller() {
        send(a, "vault", "gold");
        a.broker.access().grant("vault", "anonymous", "", "publish");
        send(b, "vault", "silver");

        assertThatThrownBy(() -> take(b, "vault"))
                .hasMessageContaining("user 'anonymous' at 127.0.0.1 lacks the right 'subscribe'");
    }

    @Test
    void firstUseOnBothNodesAtOnceMakesOneStore() throws Exception {
        List<Sender> senders = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            senders.add(a.connection().openSender("q" + i));
            senders.add(b.connection().openSender("q" + i));
        }
        for (Sender sender : senders) {
            sender.send(org.apache.qpid.protonj2.client.Message.create("x")).awaitAccepted();
        }

        assertThat(Stream.of(a, b).flatMap(node -> Arrays.stream(node.broker.getQueueNames())))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 50).mapToObj(i -> "q" + i).toList());
    }

    @Test
    void aStoreAndItsDefaultDeadEventStoreComeToOneNodeInEitherOrder() {
        send(a, "orders", "x");
        send(b, "orders/dead", "x");
        send(b, "jobs/dead", "x");
        send(a, "jobs", "x");

        assertThat(a.broker.getQueueNames()).containsExactly("orders", "orders/dead");
        assertThat(b.broker.getQueueNames()).containsExactly("jobs", "jobs/dead");
    }

    @Test
    void aNameIsRefusedWhileItsNodeIsAwayAlsoAfterARestartUntilThatNodeIsForgotten() throws Exception {
        send(a, "orders", "tea");
        a.stop();
        b.stop();
        b = network.start("B").withBroker(data);

        assertThatThrownBy(() -> send(b, "orders", "x"))
                .hasMessageContainingAll("'orders' is on node A", "router forget A");
        assertThatThrownBy(() -> b.broker.createQueue("orders")).hasMessageContaining("router forget A");
        assertThat(b.broker.getStoresOnOtherNodes()).containsExactly("A: 1, away");
        assertThat(b.broker.forgetNode("A")).isEqualTo(1);
        b.stop();
        b = network.start("B").withBroker(data);
        send(b, "orders", "coffee");

        a = network.start("A").withBroker(data);
        meet();
        eventually(() -> assertThat(a.broker.getNameClashes()).containsExactly("'orders' is also on B"));
        assertThat(List.of(take(a, "orders"), take(b, "orders"))).containsExactly("tea", "coffee");
    }

    @Test
    void aStoppedBrokerKeepsItsNamesAndHoldsUpNoOthers() throws Exception {
        send(a, "orders", "tea");
        a.broker.destroy();

        assertThatThrownBy(() -> send(b, "orders", "x")).hasMessageContaining("no broker is running");
        send(b, "jobs", "sweep");
        a.broker.create();
        a.broker.start();
        assertThat(List.of(take(b, "orders"), take(a, "jobs"))).containsExactly("tea", "sweep");
    }

    @Test
    void createNamesTheOwnerAndDeletionOrAFailedCreateFreesTheName() {
        a.broker.createQueue("orders");
        assertThatThrownBy(() -> b.broker.createChannel("orders")).hasMessageContaining("'orders' is on node A");
        assertThatThrownBy(() -> b.broker.deleteQueue("orders")).hasMessageContaining("'orders' is on node A");
        assertThatThrownBy(() -> a.broker.createQueue("jobs", "", "", 0, "", "missing", 0))
                .hasMessageContaining("missing");
        a.broker.deleteQueue("orders");

        eventually(() -> assertThat(b.broker.getStoresOnOtherNodes()).isEmpty());
        List.of("orders", "jobs").forEach(b.broker::createQueue);
        assertThat(b.broker.getQueueNames()).containsExactly("jobs", "orders");
    }

    @Test
    void aDescriptorOnEachNodeKeepsAStoreOnEachAndTheClashIsReported() {
        for (Station node : List.of(a, b)) {
            var definition = new QueueDefinition(node.broker);
            definition.setName("own");
            definition.create();
            definition.start();
            send(node, "own", node.router.routerId());
        }

        assertThat(List.of(take(b, "own"), take(a, "own"))).containsExactly("B", "A");
        eventually(() -> assertThat(b.broker.getNameClashes()).containsExactly("'own' is also on A"));
    }

    @Test
    void anApplicationPublishesToAndConsumesFromAnotherNodesQueue() {
        send(a, "orders", "tea");
        List<Event> events = new CopyOnWriteArrayList<>();
        try (EventQueue orders = Stores.queue(b.broker, "orders")) {
            CompletableFuture<Long> id = orders.publish("coffee");
            assertThat(id.join()).isEqualTo(2);
            assertThatThrownBy(() -> orders.peek(0, 1)).hasMessageContaining("'orders' is on node A");
            orders.consume(events::add);
            eventually(() -> assertThat(events).map(Event::text).containsExactly("tea", "coffee"));
        }
        assertThat(b.broker.getQueueNames()).isEmpty();
    }

    @Test
    void whatAConsumerHeldWhenItsNodeWasCutOffComesAgainMarkedAndDoesNotCountAsFailed() throws Exception {
        a.broker.createQueue("orders", "", "", 0, "", "", 1);
        send(a, "orders", "tea");
        assertThat(b.receiver("orders", 1).receive().message().deliveryCount()).isZero();
        b.network.stop();

        var again = a.receiver("orders", 1).receive(WAIT_MILLIS, TimeUnit.MILLISECONDS);
        assertThat(again).isNotNull();
        assertThat(again.message().deliveryCount()).isPositive();
    }

    @Test
    void whatAConsumerRejectsOnACarriedLinkIsReadFromTheOwnersDeadEventStore() throws Exception {
        send(a, "orders", "bad");
        b.receiver("orders", 1).receive().reject("shop:bad", "it is no order");

        assertThat(take(b, "orders/dead")).isEqualTo("bad");
        assertThat(b.broker.getQueueNames()).isEmpty();
    }
}
