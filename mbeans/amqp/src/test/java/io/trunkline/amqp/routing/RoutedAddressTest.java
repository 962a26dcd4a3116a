package io.trunkline.amqp.routing;

import static io.trunkline.amqp.routing.Network.eventually;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.amqp.routing.Network.Station;
import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.address.RouterEntities;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.TemporaryQueue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.DeliveryState;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.Tracker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Stock clients on routed addresses, with real sockets between the routers. */
class RoutedAddressTest {
    @RegisterExtension
    final Network network = new Network();

    @TempDir
    static Path data;

    private static DeliveryState.Type outcome(Tracker tracker) throws Exception {
        return tracker.awaitSettlement(15, SECONDS).remoteState().getType();
    }

    private static Delivery next(Receiver receiver) throws Exception {
        return requireNonNull(receiver.receive(15, SECONDS), "no delivery came");
    }

    @Test
    void consumersOutcomesReachTheSenderInAnyOrder() throws Exception {
        Station a = network.start("A");
        Station b = network.start("B").connect(a, 1);
        Receiver receiver = b.receiver("balanced/work", 4);
        Sender sender = a.sender("balanced/work");
        List<Tracker> sent = new ArrayList<>();
        List<Delivery> got = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            sent.add(sender.send(Message.create(i).timeToLive(60_000)));
            got.add(next(receiver));
        }
        Message<Object> first = got.get(0).message();
        assertThat(first.annotation("x-opt-publisher")).isEqualTo("anonymous");
        assertThat(first.hasAnnotation("x-stream-offset")).isFalse();
        assertThat(first.timeToLive()).isEqualTo(60_000);

        got.get(3).reject("shop:no-stock", "sold out");
        assertThat(outcome(sent.get(3))).isEqualTo(DeliveryState.Type.REJECTED);
        got.get(1).release();
        assertThat(outcome(sent.get(1))).isEqualTo(DeliveryState.Type.RELEASED);
        got.get(2).modified(true, false);
        assertThat(outcome(sent.get(2))).isEqualTo(DeliveryState.Type.MODIFIED);
        assertThat(sent.get(0).remoteSettled()).isFalse();
        got.get(0).accept();
        assertThat(outcome(sent.get(0))).isEqualTo(DeliveryState.Type.ACCEPTED);
    }

    @Test
    void largeMessagesCrossTwoHopsWhole() throws Exception {
        Station a = network.start("A");
        Station b = network.start("B").connect(a, 1);
        Receiver receiver = network.start("C").connect(b, 1).receiver("closest/big", 10);
        Sender sender = a.sender("closest/big");
        var random = new Random(8);
        for (int size : new int[] {32_700, 32_768, 65_536, 9_000_000}) {
            byte[] body = new byte[size];
            random.nextBytes(body);
            Tracker tracker = sender.send(Message.create(body));
            assertThat(Arrays.mismatch(
                            body, next(receiver).accept().<byte[]>message().body()))
                    .isEqualTo(-1);
            assertThat(outcome(tracker)).isEqualTo(DeliveryState.Type.ACCEPTED);
        }
    }

    @Test
    void stalledAddressHoldsUpNoOtherOnTheSameConnections() throws Exception {
        Station a = network.start("A");
        Station b = network.start("B").connect(a, 1);
        Receiver stalled = b.receiver("balanced/stalled", 0);
        Receiver live = b.receiver("balanced/live", 1);
        Sender flood = a.sender("balanced/stalled");
        flood.send(Message.create(new byte[50_000]));
        int[] sent = {1};
        eventually(() -> {
            while (flood.trySend(Message.create(new byte[50_000])) != null) {
                sent[0]++;
            }
            assertThat(sent[0]).isGreaterThan(100);
            assertThat(a.entities().query(EntityType.LINK)).singleElement().satisfies(link -> assertThat(link)
                    .containsEntry("credit", 0L));
        });
        assertThat(sent[0]).isLessThan(200);

        Tracker tracker = a.sender("balanced/live").send(Message.create("through"));
        next(live).accept();
        assertThat(outcome(tracker)).isEqualTo(DeliveryState.Type.ACCEPTED);

        stalled.addCredit(sent[0]);
        for (int i = 0; i < sent[0]; i++) {
            next(stalled).accept();
        }
    }

    @Test
    void relayToAnAddressWithoutConsumersIsReleasedAndGoesOn() throws Exception {
        Station a = network.start("A");
        Receiver receiver = a.receiver("multicast/there", 1);
        Sender relay = a.connection().openAnonymousSender();

        assertThat(outcome(relay.send(Message.create("lost").to("multicast/nobody"))))
                .isEqualTo(DeliveryState.Type.RELEASED);
        Tracker tracker = relay.send(Message.create("found").to("multicast/there"));
        next(receiver).accept();
        assertThat(outcome(tracker)).isEqualTo(DeliveryState.Type.ACCEPTED);
    }

    @Test
    void whatARoutedAddressCannotHonourIsRefused() throws Exception {
        Station a = network.start("A").withBroker(data.resolve("refused"));
        a.receiver("multicast/news", 1);

        Tracker secret = a.sender("multicast/news").send(Message.create("psst").property("trunkline_subjects", "ann"));
        assertThat(outcome(secret)).isEqualTo(DeliveryState.Type.REJECTED);
        assertThatThrownBy(() -> a.receiver("multicast/news?after=0", 1)).hasMessageContaining("no positions");
        try (JMSContext jms = new JmsConnectionFactory(a.url()).createContext(JMSContext.SESSION_TRANSACTED)) {
            var topic = jms.createTopic("multicast/news");
            assertThatThrownBy(() -> jms.createConsumer(topic, "colour = 'red'"))
                    .hasMessageContaining("no selectors");
            assertThatThrownBy(() -> {
                        jms.createProducer().send(topic, "all or nothing");
                        jms.commit();
                    })
                    .isInstanceOf(JMSRuntimeException.class);
        }
        assertThat(a.entities().read(EntityType.ROUTE, "Mmulticast/news")).containsEntry("deliveries", 0L);
    }

    @Test
    void replyReachesATemporaryQueueTwoRoutersAway() throws Exception {
        Station a = network.start("A").withBroker(data.resolve("reply"));
        Station b = network.start("B").connect(a, 1);
        Station c = network.start("C").connect(b, 1);
        try (JMSContext caller = new JmsConnectionFactory(a.url()).createContext();
                JMSContext service = new JmsConnectionFactory(c.url()).createContext()) {
            service.createConsumer(service.createQueue("closest/echo")).setMessageListener(request -> {
                try {
                    service.createProducer().send(request.getJMSReplyTo(), request.getBody(String.class) + "!");
                } catch (jakarta.jms.JMSException e) {
                    throw new IllegalStateException(e);
                }
            });
            TemporaryQueue replies = caller.createTemporaryQueue();
            assertThat(replies.getQueueName()).startsWith("_topo/0/A/");
            caller.createProducer().setJMSReplyTo(replies).send(caller.createQueue("closest/echo"), "hello");

            assertThat(caller.createConsumer(replies).receiveBody(String.class, 15_000))
                    .isEqualTo("hello!");
            assertThatThrownBy(() -> c.receiver(replies.getQueueName(), 1)).hasMessageContaining("temporary");
        }
        assertThatThrownBy(() -> c.sender("_topo/0/A/temp.gone")).hasMessageContaining("is gone");
        assertThatThrownBy(() -> c.sender("_topo/0/Z/temp.x")).hasMessageContaining("cannot reach");
        assertThatThrownBy(() -> c.sender("_topo/0/A/$management")).hasMessageContaining("own listeners");
    }

    @Test
    void linkRouteCarriesASelectorAndOutcomesToAnotherNodesQueue() throws Exception {
        Station store = network.start("store").withBroker(data.resolve("route"));
        Station middle = network.start("middle").connect(store, 1);
        Station edge = network.start("edge").connect(middle, 1);
        edge.awaitRouters("edge", "middle", "store");
        edge.entities().create(EntityType.LINK_ROUTE, Map.of("prefix", "shop", "node", "store"));
        try (JMSContext jms = new JmsConnectionFactory(edge.url()).createContext()) {
            var orders = jms.createQueue("shop/orders");
            jms.createProducer().setProperty("size", 1).send(orders, "small");
            jms.createProducer().setProperty("size", 9).send(orders, "large");
            try (var consumer = jms.createConsumer(orders, "size > 5")) {
                assertThat(consumer.receiveBody(String.class, 15_000)).isEqualTo("large");
                assertThat(consumer.receiveNoWait()).isNull();
            }
        }
        Delivery held = next(edge.receiver("shop/orders", 5));
        assertThat(held.message().annotation("x-stream-offset")).isEqualTo(1L);

        middle.stop();

        Receiver direct = store.receiver("shop/orders", 5);
        assertThat(next(direct).message().body()).isEqualTo("small");
        edge.awaitRouters("edge");
        assertThatThrownBy(() -> edge.sender("shop/orders")).hasMessageContaining("no container");
    }

    @Test
    void storeWinsOverAPattern() throws Exception {
        Station a = network.start("A").withBroker(data.resolve("wins"));
        Station b = network.start("B").connect(a, 1);
        Receiver far = b.receiver("balanced/kept", 1);
        Tracker inDoubt = a.sender("balanced/kept").send(Message.create("routed"));
        next(far);
        Receiver routed = a.receiver("balanced/kept", 1);

        a.broker.createQueue("balanced/kept");

        assertThatThrownBy(() -> next(routed)).hasMessageContaining("attach again");
        assertThat(outcome(inDoubt)).isEqualTo(DeliveryState.Type.MODIFIED);
        Sender sender = a.sender("balanced/kept");
        assertThat(outcome(sender.send(Message.create("stored")))).isEqualTo(DeliveryState.Type.ACCEPTED);
        Map<String, Object> link = a.entities().query(EntityType.LINK).get(0);
        assertThat(link).containsEntry("kind", "direct").containsEntry("address", "balanced/kept");
        assertThat(a.entities().read(EntityType.CONNECTION, (String) link.get("connection")))
                .containsEntry("role", "client");
        sender.close();
        assertThat(a.entities().query(EntityType.LINK)).isEmpty();
    }

    @Test
    void connectorSaysWhatIsWrongAndComesBackByItself() throws Exception {
        Station a = network.start("A");
        Station b = network.start("B");
        RouterEntities entities = b.entities();
        entities.create(
                EntityType.CONNECTOR, Map.of("name", "up", "host", "127.0.0.1", "port", a.listener.getBoundPort()));
        eventually(() -> assertThat(entities.read(EntityType.CONNECTOR, "up").get("lastError"))
                .asString()
                .contains("speaks AMQP"));

        Object port = a.entities()
                .create(EntityType.LISTENER, Map.of("name", "more", "role", "router", "port", 0))
                .get("boundPort");
        entities.update(EntityType.CONNECTOR, "up", Map.of("port", port));
        a.awaitRouters("A", "B");
        assertThatThrownBy(() -> a.entities().update(EntityType.LISTENER, "more", Map.of("port", a.routerPort())))
                .hasMessageContaining("cannot listen");
        a.entities().delete(EntityType.LISTENER, "more");
        eventually(() -> assertThat(entities.read(EntityType.CONNECTOR, "up").get("lastError"))
                .asString()
                .contains("refused"));

        a.entities().create(EntityType.LISTENER, Map.of("role", "router", "port", port));
        a.awaitRouters("A", "B");
        assertThat(a.entities().query(EntityType.LISTENER))
                .map(row -> row.get("role"))
                .containsExactlyInAnyOrder("amqp", "router", "router");
    }
}
