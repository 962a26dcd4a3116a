package io.trunkline.amqp.routing;

import static io.trunkline.amqp.routing.Network.eventually;
import static jakarta.jms.JMSContext.AUTO_ACKNOWLEDGE;
import static jakarta.jms.JMSContext.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.amqp.routing.Network.Station;
import io.trunkline.broker.Broker;
import io.trunkline.broker.StoreMXBean;
import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.router.TestMesh;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Subscriptions and transactions of JMS clients of node B. A store's name begins with that of its node. */
class CarriedJmsTest {
    private static final long WAIT_MILLIS = 15_000;

    @RegisterExtension
    final Network network = new Network();

    @TempDir
    Path data;

    private final Map<String, Station> nodes = new HashMap<>();
    private final Map<String, MBeanServer> servers = new HashMap<>();
    private final List<String> warnings = new CopyOnWriteArrayList<>();
    private final Logger log = Logger.getLogger("io.trunkline.broker.internal.placement.CarriedSubscriptions");
    private final Handler recorder = new Handler() {
        @Override
        public void publish(LogRecord entry) {
            warnings.add(entry.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    @BeforeEach
    void startNodes() throws Exception {
        log.addHandler(recorder);
        for (String id : List.of("A", "B", "C")) {
            start(id);
        }
        for (String id : List.of("A", "B", "C")) {
            nodes.get(id).broker.createChannel(id + "/news");
            nodes.get(id).broker.createChannel(id + "/sport");
            nodes.get(id).broker.createQueue(id + "/orders");
        }
        meet();
    }

    @AfterEach
    void stopRecording() {
        log.removeHandler(recorder);
    }

    private void start(String id) throws Exception {
        Station node = network.start(id);
        nodes.put(id, node);
        servers.put(id, MBeanServerFactory.newMBeanServer());
        node.broker = new Broker(node.router);
        servers.get(id).registerMBean(node.broker, new ObjectName(Broker.NAME));
        node.broker.setDataDirectory(data.resolve(id).toString());
        node.broker.create();
        node.broker.start();
    }

    private void meet() {
        TestMesh.announce(nodes.get("B").router, "A", "C");
        for (String id : List.of("A", "C")) {
            TestMesh.announce(nodes.get(id).router, "B");
            nodes.get("B").connect(nodes.get(id), 1);
        }
        eventually(() -> assertThat(nodes.get("B").broker.getStoresOnOtherNodes())
                .hasSize(2)
                .noneMatch(line -> line.contains("away")));
    }

    private void restartB() throws Exception {
        nodes.get("B").stop();
        start("B");
        meet();
    }

    private JMSContext jms(String node, String options, int mode) {
        return new JmsConnectionFactory(nodes.get(node).url() + options).createContext(mode);
    }

    private JMSContext shop() {
        return jms("B", "?jms.clientID=shop", AUTO_ACKNOWLEDGE);
    }

    private static String nodeOf(String store) {
        return store.substring(0, 1);
    }

    private StoreMXBean store(String name) throws JMException {
        String type = name.endsWith("orders") ? "Queue" : "Channel";
        return JMX.newMXBeanProxy(
                servers.get(nodeOf(name)),
                new ObjectName("trunkline:type=" + type + ",name=" + name),
                StoreMXBean.class);
    }

    private void send(String store, String... texts) {
        try (JMSContext jms = jms(nodeOf(store), "", AUTO_ACKNOWLEDGE)) {
            for (String text : texts) {
                jms.createProducer()
                        .setProperty("text", text)
                        .send(store.endsWith("orders") ? jms.createQueue(store) : jms.createTopic(store), text);
            }
        }
    }

    private static String next(JMSConsumer consumer) {
        return consumer.receiveBody(String.class, WAIT_MILLIS);
    }

    private static JMSConsumer audit(JMSContext jms, String topic) {
        return jms.createDurableConsumer(jms.createTopic(topic), "audit");
    }

    private void subscribe(String topic) {
        try (JMSContext jms = shop()) {
            audit(jms, topic).close();
        }
    }

    private void unsubscribe() {
        try (JMSContext jms = shop()) {
            jms.unsubscribe("audit");
        }
    }

    @Test
    void aDurableSubscriptionKeepsWhatComesWhileItsClientIsAway() throws Exception {
        subscribe("A/news");
        send("A/news", "one", "two");
        try (JMSContext jms = shop()) {
            assertThat(next(audit(jms, "A/news"))).isEqualTo("one");
        }
        restartB();

        try (JMSContext jms = shop()) {
            assertThat(next(audit(jms, "A/news"))).isEqualTo("two");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void unsubscribeFindsItByNameAndForgetsTheName(boolean restart) throws Exception {
        try (JMSContext jms = shop()) {
            jms.createDurableConsumer(jms.createTopic("A/news?after=0"), "audit", null, true)
                    .close();
        }
        if (restart) {
            restartB();
        }
        assertThat(store("A/news").getSubscriptions()).isOne();
        unsubscribe();

        assertThat(store("A/news").getSubscriptions()).isZero();
        assertThatThrownBy(this::unsubscribe).isInstanceOf(InvalidDestinationRuntimeException.class);
    }

    @ParameterizedTest
    @CsvSource({
        "A/news, B/news, false",
        "A/news, B/news, true",
        "B/news, A/news, false",
        "A/news, C/news, false",
        "A/news, C/news, true",
        "A/news, A/sport, false"
    })
    void anotherTopicDeletesTheEarlierSubscription(String earlier, String later, boolean restart) throws Exception {
        subscribe(earlier);
        if (restart) {
            restartB();
        }
        subscribe(later);

        assertThat(store(earlier).getSubscriptions()).isZero();
        send(later, "kept");
        try (JMSContext jms = shop()) {
            assertThat(next(audit(jms, later))).isEqualTo("kept");
        }
        unsubscribe();
        assertThat(store(later).getSubscriptions()).isZero();
        assertThat(warnings).isEmpty();
    }

    @Test
    void anotherSelectorReplacesIt() throws Exception {
        subscribe("A/news");
        send("A/news", "tea");
        try (JMSContext jms = shop()) {
            JMSConsumer picky = jms.createDurableConsumer(jms.createTopic("A/news"), "audit", "text = 'milk'", false);
            send("A/news", "coffee", "milk");
            assertThat(next(picky)).isEqualTo("milk");
        }
        restartB();
        unsubscribe();

        assertThat(store("A/news").getSubscriptions()).isZero();
    }

    @Test
    void aSubscriptionOfTheSameNameThatWasMadeThroughAnotherNodeIsLeftAlone() throws Exception {
        subscribe("A/news");
        try (JMSContext jms = jms("A", "?jms.clientID=shop", AUTO_ACKNOWLEDGE)) {
            audit(jms, "A/sport").close();
        }

        assertThatThrownBy(this::unsubscribe).isInstanceOf(InvalidDestinationRuntimeException.class);
        subscribe("B/news");
        assertThat(store("A/sport").getSubscriptions()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChannelThatWasDeletedIsNotMadeAgain(boolean unsubscribes) {
        subscribe("A/news");
        nodes.get("A").broker.deleteChannel("A/news");

        if (unsubscribes) {
            assertThatThrownBy(this::unsubscribe).isInstanceOf(InvalidDestinationRuntimeException.class);
        } else {
            subscribe("C/news");
        }
        assertThat(nodes.values())
                .noneMatch(node -> List.of(node.broker.getChannelNames()).contains("A/news"));
        assertThat(warnings).isEmpty();
    }

    @Test
    void aRememberedChannelThatIsNowOnThisNodeKeepsItsNewSubscription() throws Exception {
        subscribe("A/news");
        nodes.get("A").broker.deleteChannel("A/news");
        eventually(() -> assertThat(nodes.get("B").broker.whereIs("A/news")).doesNotContain("node A"));
        nodes.get("B").broker.createChannel("A/news");
        subscribe("A/news");

        try (JMSContext jms = shop()) {
            jms.createProducer().send(jms.createTopic("A/news"), "kept");
            assertThat(next(audit(jms, "A/news"))).isEqualTo("kept");
        }
        unsubscribe();
    }

    @Test
    void whileItsNodeIsAwayItStaysAndAWarningSaysHowToDeleteIt() throws Exception {
        subscribe("A/news");
        nodes.get("A").stop();
        eventually(() -> assertThat(nodes.get("B").broker.whereIs("A/news")).contains("cannot be reached"));

        assertThatThrownBy(this::unsubscribe).hasMessageContaining("'A/news' is on node A");
        subscribe("B/news");
        assertThat(warnings)
                .singleElement()
                .asString()
                .contains("'audit' of client 'shop'", "'A/news'", "trunkline channel unsubscribe");
    }

    @Test
    void aCallerWithoutTheRightToTheEarlierChannelDeletesNothing() throws Exception {
        subscribe("A/news");
        nodes.get("A").broker.access().grant("A/news", "anonymous", "", "publish");

        assertThatThrownBy(this::unsubscribe).hasMessageContaining("lacks the right 'subscribe'");
        subscribe("B/news");
        assertThat(store("A/news").getSubscriptions()).isOne();
        assertThat(warnings).singleElement().asString().contains("lacks the right 'subscribe'");
    }

    @Test
    void aRememberedChannelThatIsGoneAndClosedDoesNotBlockTheName() throws Exception {
        subscribe("A/news");
        nodes.get("A").broker.deleteChannel("A/news");
        nodes.get("B").broker.access().createList("A/news");

        subscribe("B/news");
        unsubscribe();
        assertThat(store("B/news").getSubscriptions()).isZero();
    }

    @Test
    void anotherUsersSubscriptionOnAnotherNodeDoesNotHideOneThatIsHere() throws Exception {
        var factory = new JmsConnectionFactory(nodes.get("B").url() + "?jms.clientID=shop");
        for (String user : List.of("ann", "bob")) {
            nodes.get("B").broker.access().addUser(user, "a secret of " + user);
        }
        try (JMSContext ann = factory.createContext("ann", "a secret of ann")) {
            audit(ann, "B/news").close();
        }
        try (JMSContext bob = factory.createContext("bob", "a secret of bob")) {
            audit(bob, "A/news").close();
        }

        try (JMSContext ann = factory.createContext("ann", "a secret of ann")) {
            ann.unsubscribe("audit");
        }
        assertThat(store("B/news").getSubscriptions()).isZero();
    }

    @Test
    void aSubscriptionWhoseSelectorWasChangedThroughAnotherNodeIsNotTakenForGone() throws Exception {
        subscribe("A/news");
        try (JMSContext jms = jms("A", "?jms.clientID=shop", AUTO_ACKNOWLEDGE)) {
            jms.createDurableConsumer(jms.createTopic("A/news"), "audit", "text = 'milk'", false)
                    .close();
        }

        assertThatThrownBy(this::unsubscribe).hasMessageContainingAll("'A/news'", "trunkline channel unsubscribe");
        subscribe("B/news");
        assertThat(warnings).singleElement().asString().contains("'A/news'", "another selector");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void consumersOnTwoNodesShareASubscription(boolean durable) throws Exception {
        String oneAtATime = "?jms.prefetchPolicy.all=0";
        try (JMSContext onA = jms("A", oneAtATime, AUTO_ACKNOWLEDGE);
                JMSContext onB = jms("B", oneAtATime, AUTO_ACKNOWLEDGE)) {
            JMSConsumer far = workers(onB, "A/news", durable);
            JMSConsumer near = workers(onA, "A/news", durable);
            send("A/news", "one", "two", "three");
            assertThat(List.of(next(far), next(near), next(far))).containsExactly("one", "two", "three");
            far.close();
            if (durable) {
                assertThatThrownBy(() -> onB.unsubscribe("workers")).hasMessageContaining("while it has consumers");
            }
            near.close();
            if (durable) {
                onB.unsubscribe("workers");
            }
            eventually(() -> assertThat(store("A/news").getSubscriptions()).isZero());
        }
    }

    private static JMSConsumer workers(JMSContext jms, String topic, boolean durable) {
        return durable
                ? jms.createSharedDurableConsumer(jms.createTopic(topic), "workers")
                : jms.createSharedConsumer(jms.createTopic(topic), "workers");
    }

    @ParameterizedTest
    @CsvSource({"A/news, B/news", "B/news, A/news"})
    void anEarlierSubscriptionThatIsInUseStays(String earlier, String later) throws Exception {
        try (JMSContext one = jms("B", "", AUTO_ACKNOWLEDGE);
                JMSContext other = jms("B", "", AUTO_ACKNOWLEDGE)) {
            JMSConsumer first = workers(one, earlier, true);
            workers(other, later, true);

            send(earlier, "still");
            assertThat(next(first)).isEqualTo("still");
            assertThat(warnings).singleElement().asString().contains("'workers'", earlier, "has consumers");
        }
    }

    @Test
    void sendsTakeEffectAtTheCommitAndNeverAfterARollback() throws Exception {
        try (JMSContext jms = jms("B", "", SESSION_TRANSACTED)) {
            jms.createProducer().send(jms.createQueue("A/orders"), "never");
            jms.rollback();
            jms.createProducer().send(jms.createQueue("A/orders"), "tea").send(jms.createTopic("A/news"), "sold");
            assertThat(store("A/orders").getDepth()).isZero();
            jms.commit();

            assertThat(store("A/orders").getDepth()).isOne();
            assertThat(store("A/news").getDepth()).isOne();
            assertThat(next(jms.createConsumer(jms.createQueue("A/orders")))).isEqualTo("tea");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"A/orders", "A/news"})
    void whatIsReceivedReturnsAtARollbackAndGoesAtTheCommit(String source) throws Exception {
        try (JMSContext jms = jms("B", "?jms.clientID=shop", SESSION_TRANSACTED)) {
            JMSConsumer consumer =
                    source.endsWith("orders") ? jms.createConsumer(jms.createQueue(source)) : audit(jms, source);
            send(source, "tea");
            assertThat(next(consumer)).isEqualTo("tea");
            jms.rollback();
            assertThat(consumer.receive(WAIT_MILLIS).getJMSRedelivered()).isTrue();
            consumer.close();
            jms.commit();

            assertThat(store("A/orders").getDepth()).isZero();
            assertThat(store("A/news").getSubscriptionDetails()).allMatch(it -> it.backlog() == 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"A", "B", "C"})
    void aRequestIsConsumedAndAnsweredTogetherWhereverTheTemporaryQueueIs(String requesterNode) throws Exception {
        try (JMSContext requester = jms(requesterNode, "", AUTO_ACKNOWLEDGE);
                JMSContext responder = jms("B", "", SESSION_TRANSACTED)) {
            TemporaryQueue replies = requester.createTemporaryQueue();
            JMSConsumer requests = responder.createConsumer(responder.createQueue("A/orders"));
            responder.createProducer().setJMSReplyTo(replies).send(responder.createQueue("A/orders"), "tea");
            responder.commit();

            responder.createProducer().send(requests.receive(WAIT_MILLIS).getJMSReplyTo(), "never");
            responder.rollback();
            responder.createProducer().send(requests.receive(WAIT_MILLIS).getJMSReplyTo(), "served");
            responder.commit();

            assertThat(next(requester.createConsumer(replies))).isEqualTo("served");
            assertThat(store("A/orders").getDepth()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"A/orders, B/orders", "B/orders, A/orders", "A/orders, C/orders"})
    void aCommitThatSpansTwoNodesDisksIsRefusedAndLosesNothing(String source, String target) throws Exception {
        send(source, "tea");
        try (JMSContext jms = jms("B", "", SESSION_TRANSACTED)) {
            JMSConsumer consumer = jms.createConsumer(jms.createQueue(source));
            jms.createProducer().send(jms.createQueue(target), next(consumer));

            assertThatThrownBy(jms::commit)
                    .isInstanceOf(TransactionRolledBackRuntimeException.class)
                    .hasMessageContainingAll("cannot span", "use two transactions");
            assertThat(store(target).getDepth()).isZero();
            assertThat(next(consumer)).isEqualTo("tea");
            jms.commit();
            assertThat(store(source).getDepth()).isZero();
        }
    }

    @Test
    void aConnectionBetweenTheRoutersThatBreaksBeforeTheCommitRollsBack() throws Exception {
        send("A/orders", "tea");
        try (JMSContext jms = jms("B", "?jms.forceSyncSend=true", SESSION_TRANSACTED)) {
            assertThat(next(jms.createConsumer(jms.createQueue("A/orders")))).isEqualTo("tea");
            jms.createProducer().send(jms.createTopic("A/news"), "never");
            nodes.get("A").network.stop();
            eventually(() -> assertThat(nodes.get("B").broker.whereIs("A/news")).contains("cannot be reached"));

            assertThatThrownBy(jms::commit).isInstanceOf(TransactionRolledBackRuntimeException.class);
        }
        try (JMSContext jms = jms("A", "", AUTO_ACKNOWLEDGE)) {
            Message again = jms.createConsumer(jms.createQueue("A/orders")).receive(WAIT_MILLIS);
            assertThat(again.getBody(String.class)).isEqualTo("tea");
            assertThat(again.getJMSRedelivered()).isTrue();
        }
        assertThat(store("A/news").getDepth()).isZero();
    }

    @Test
    void workFromBeforeABreakIsNotCommittedWithWorkFromAfterIt() throws Exception {
        Station a = nodes.get("A");
        try (JMSContext jms = jms("B", "?jms.forceSyncSend=true", SESSION_TRANSACTED)) {
            jms.createProducer().send(jms.createQueue("A/orders"), "before");
            a.network.stop();
            eventually(() -> assertThat(nodes.get("B").broker.whereIs("A/news")).contains("cannot be reached"));
            a.network.start();
            a.connect(nodes.get("B"), 1);
            eventually(() -> assertThat(nodes.get("B").broker.whereIs("A/news")).doesNotContain("cannot be reached"));
            jms.createProducer().send(jms.createTopic("A/news"), "after");

            assertThatThrownBy(jms::commit)
                    .isInstanceOf(TransactionRolledBackRuntimeException.class)
                    .hasMessageContaining("node A was lost");
            assertThat(store("A/orders").getDepth() + store("A/news").getDepth())
                    .isZero();
            jms.createProducer().send(jms.createQueue("A/orders"), "again");
            jms.commit();
            assertThat(store("A/orders").getDepth()).isOne();
        }
    }

    @Test
    void aLinkRouteCarriesBothThroughARouterOnTheWay() throws Exception {
        nodes.get("C").awaitRouters("A", "B", "C");
        nodes.get("C").entities().create(EntityType.LINK_ROUTE, Map.of("prefix", "A", "node", "A"));
        try (JMSContext jms = jms("C", "?jms.clientID=shop", SESSION_TRANSACTED)) {
            audit(jms, "A/sport").close();
            JMSConsumer news = audit(jms, "A/news");
            send("A/news", "tea");
            jms.createProducer().send(jms.createQueue("A/orders"), next(news));
            jms.commit();
            news.close();
            jms.unsubscribe("audit");
        }

        assertThat(store("A/orders").getDepth()).isOne();
        assertThat(store("A/sport").getSubscriptions() + store("A/news").getSubscriptions())
                .isZero();
        assertThat(warnings).isEmpty();
    }
}
