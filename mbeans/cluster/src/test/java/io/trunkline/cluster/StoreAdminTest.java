package io.trunkline.cluster;

import static io.trunkline.broker.TestBroker.eventually;
import static io.trunkline.cluster.TestGroup.publisher;
import static io.trunkline.cluster.TestGroup.store;
import static io.trunkline.cluster.TestGroup.subscriber;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.Messages;
import io.trunkline.broker.StoreMXBean;
import io.trunkline.broker.StoreMXBean.EventInfo;
import io.trunkline.broker.StoreMXBean.SubscriptionInfo;
import io.trunkline.broker.StoresMXBean;
import io.trunkline.broker.SubscriptionMXBean;
import io.trunkline.broker.TestBroker;
import io.trunkline.broker.TestPublisher;
import io.trunkline.broker.TestSubscriber;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.selector.Selector;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Local and clustered stores are managed alike, and what that costs in trips to the leader. */
class StoreAdminTest {
    private static final String QUEUE = "trunkline:type=Queue,name=q";
    private static final String CHANNEL = "trunkline:type=Channel,name=prices";
    private static final String SUBSCRIPTION = "trunkline:type=Subscription,channel=prices,client=shop,name=audit";

    @RegisterExtension
    final TestGroup group = new TestGroup();

    private StoresMXBean stores;

    @BeforeEach
    void elect() throws Exception {
        group.elect();
        stores = JMX.newMXBeanProxy(group.b.server, new ObjectName(StoresMXBean.NAME), StoresMXBean.class);
    }

    private String[] attributesOf(String mbean) throws JMException {
        return Arrays.stream(group.b.server.getMBeanInfo(new ObjectName(mbean)).getAttributes())
                .map(MBeanAttributeInfo::getName)
                .toArray(String[]::new);
    }

    /** In one request, as the command line and Jolokia read. */
    private Map<String, Object> readAll(String mbean) throws JMException {
        return group.b.server.getAttributes(new ObjectName(mbean), attributesOf(mbean)).asList().stream()
                .collect(toMap(Attribute::getName, Attribute::getValue));
    }

    private TestSubscriber channelWithASubscription(boolean clustered) throws JMException {
        stores.create("channel", "prices", new String[] {"keys=id:2", "clustered=" + clustered});
        var name = new Attach.SubscriptionName("shop", "audit", true);
        Attach request = TestBroker.request("prices", "shop")
                .withSelector(Selector.parse("id <> 'z'"))
                .withSubscription(new Attach.Membership(name, false));
        TestSubscriber consumer = subscriber(group.b, request, 0);
        publisher(group.b, "prices")
                .send(Messages.event("1", "id", "x"), Messages.event("2", "id", "y"), Messages.event("3", "id", "z"))
                .awaitOutcomes(3);
        var subscription = new ObjectName(SUBSCRIPTION);
        eventually().until(() -> group.b.server.isRegistered(subscription));
        return consumer;
    }

    @ParameterizedTest
    @ValueSource(strings = {CHANNEL, SUBSCRIPTION})
    void allAttributesTogetherTakeOneTrip(String mbean) throws JMException {
        channelWithASubscription(true);
        long before = group.trips(group.b, "prices");

        assertThat(readAll(mbean)).containsOnlyKeys(attributesOf(mbean)).containsEntry("Consumers", 1);
        assertThat(group.trips(group.b, "prices") - before).isEqualTo(1);
    }

    @Test
    void aReadHasEveryChangeThatAnotherNodeHasMadeBeforeIt() throws JMException {
        StoreMXBean onA = group.queue("q");
        store(group.b, "Queue", "q");
        TestPublisher publisher = publisher(group.a, "q");
        for (long round = 1; round <= 20; round++) {
            publisher.send("event").awaitOutcomes((int) round);
            onA.setCapacity(100 + round);

            assertThat(readAll(QUEUE)).containsEntry("Depth", round).containsEntry("Capacity", 100 + round);
        }
    }

    @Test
    void withoutALeaderTheSettingsAndTheReasonCanStillBeRead() throws JMException {
        stores.create("queue", "q", new String[] {"capacity=5"});
        group.depose();

        Map<String, Object> known = readAll(QUEUE);
        assertThat(known)
                .containsEntry("Capacity", 5L)
                .containsEntry("Leader", "")
                .doesNotContainKey("Depth");
        assertThat(known.get("Diagnosis")).asString().contains("delivers nothing", "the test has no leader");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyOperationWorksAlikeOnBothSides(boolean clustered) throws JMException {
        TestSubscriber consumer = channelWithASubscription(clustered);
        StoreMXBean prices = store(group.b, "Channel", "prices");
        var audit = JMX.newMXBeanProxy(group.b.server, new ObjectName(SUBSCRIPTION), SubscriptionMXBean.class);

        assertThat(prices.isClustered()).isEqualTo(clustered);
        assertThat(prices.getSubscriptionDetails())
                .containsExactly(
                        new SubscriptionInfo("prices", "audit", "shop", true, false, "id <> 'z'", false, 2, 1));
        assertThat(prices.getDiagnosis()).isEqualTo(prices.diagnose()).contains("no credit");
        assertThat(prices.peek(1, 1)).extracting(EventInfo::body).containsExactly("2");
        assertThat(prices.value("id", "z").body()).isEqualTo("3");
        assertThat(List.of(prices.deleteKey("z"), prices.deleteKey("z"))).containsExactly(true, false);
        assertThat(prices.purge(1, 1)).isEqualTo(1);
        assertThatThrownBy(() -> prices.purge(2, 1))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("lower id first");
        assertThatThrownBy(() -> prices.peek(0))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("1 to 1000");

        long position = stores.snoop("prices", -1).position();
        stores.publish("prices", "4", new String[] {"id=w"}, true);
        assertThat(stores.snoop("prices", position).events())
                .extracting(EventInfo::body)
                .containsExactly("4");

        stores.change("prices", new String[] {"ttl=1h", "maxBytes=1MB", "deadStore=none"});
        stores.change("prices", new String[] {"maxBytes=0"});
        assertThat(List.<Object>of(
                        prices.getTtlMillis(), prices.getMaxBytes(), prices.getDeadStore(), prices.getKeys()))
                .containsExactly(3_600_000L, 0L, "", "id:2");

        assertThatThrownBy(audit::unsubscribe)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("has consumers");
        consumer.detach(false);
        eventually().until(() -> audit.getConsumers() == 0);
        audit.unsubscribe();
        assertThat(prices.getSubscriptions()).isZero();
        group.b.broker.deleteChannel("prices");
        assertThat(group.b.broker.getChannelNames()).isEmpty();
    }

    private <T> CompletableFuture<T> interruptedByANewLeader(Supplier<T> request) throws IOException {
        long before = group.trips(group.b, "q");
        group.loseAnswersTo(group.b);
        CompletableFuture<T> result = CompletableFuture.supplyAsync(request, task -> new Thread(task).start());
        eventually().until(() -> group.trips(group.b, "q") > before);
        group.elect();
        return result;
    }

    @Test
    void aReadIsRepeatedWithTheNextLeaderAndAChangeEndsAsUnknown() throws IOException {
        stores.create("queue", "q", new String[0]);
        StoreMXBean queue = store(group.b, "Queue", "q");
        publisher(group.b, "q").send("kept").awaitOutcomes(1);

        assertThat(interruptedByANewLeader(queue::getDepth).join()).isEqualTo(1);

        assertThatThrownBy(interruptedByANewLeader(queue::purge)::join)
                .cause()
                .matches(Answers::isUnknown)
                .hasMessageContaining("may have taken effect");
        assertThat(group.trips(group.b, "q")).as("requests to the new leader").isZero();
    }
}
