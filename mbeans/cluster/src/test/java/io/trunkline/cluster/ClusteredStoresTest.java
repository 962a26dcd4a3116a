package io.trunkline.cluster;

import static io.trunkline.broker.TestBroker.eventually;
import static io.trunkline.cluster.TestGroup.begin;
import static io.trunkline.cluster.TestGroup.publisher;
import static io.trunkline.cluster.TestGroup.store;
import static io.trunkline.cluster.TestGroup.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.AccessMXBean;
import io.trunkline.broker.Broker;
import io.trunkline.broker.Messages;
import io.trunkline.broker.QueueDefinition;
import io.trunkline.broker.StoreMXBean;
import io.trunkline.broker.TestBroker;
import io.trunkline.broker.internal.catalog.StoreCatalog;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clustered stores beside local ones, and the users that a cluster shares. */
class ClusteredStoresTest {
    @RegisterExtension
    final TestGroup group = new TestGroup();

    @Test
    void whatWouldSpanLocalAndClusteredStoresIsRefused() throws IOException {
        group.elect();
        StoreMXBean clustered = group.queue("q");
        Broker broker = group.a.broker;
        broker.createQueue("local", "", "", 0, "", "", 0, false);

        assertThatThrownBy(() -> broker.createQueue("q", "", "", 0, "", "", 0, false))
                .hasMessageContaining("exists already as a clustered store");
        assertThatThrownBy(() -> broker.createQueue("x", "", "", 0, "", "local", 0, true))
                .hasMessageContaining("dead-letter queue 'local' is local");
        assertThatThrownBy(() -> broker.createQueue("x", "", "", 0, "", "q", 0, false))
                .hasMessageContaining("dead-letter queue 'q' is clustered");
        assertThatThrownBy(() -> broker.createQueue("x", "simple", "", 0, "", "", 0, true))
                .hasMessageContaining("use persistent or mixed");
        Transaction both = begin(group.a);
        publisher(group.a, "q").sendIn(both, "1").awaitOutcomes(1);
        publisher(group.a, "local").sendIn(both, "2").awaitOutcomes(1);
        assertThat(both.commit().join().error().description()).contains("cannot span", "queue 'local'");
        assertThat(clustered.getDepth() + store(group.a, "Queue", "local").getDepth())
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTemporaryQueueSharesTheFateOfTheClusteredPart(boolean commits) throws IOException {
        group.elect();
        StoreMXBean clustered = group.queue("q");
        String reply = group.b
                .router
                .brokerServices()
                .orElseThrow()
                .createTemporary(Attach.Wants.QUEUE, Caller.inProcess("test"))
                .join()
                .address();
        Transaction both = begin(group.b);
        publisher(group.b, "q").sendIn(both, "work").awaitOutcomes(1);
        publisher(group.b, reply).sendIn(both, "done").awaitOutcomes(1);
        if (!commits) {
            group.elect();
        }

        assertThat(both.commit().join().isAccepted()).isEqualTo(commits);
        assertThat(clustered.getDepth()).isEqualTo(commits ? 1 : 0);
        assertThat(store(group.b, "Queue", reply).getDepth()).isEqualTo(commits ? 1 : 0);
    }

    @Test
    void aSubscriptionThatAnotherNodeGrantsReplacesTheClusteredOneOfItsName() throws IOException {
        group.elect();
        group.b.broker.createChannel("news", "", "", 0, "", "", "", false, true);
        var audit = new Attach.Membership(new Attach.SubscriptionName("app", "audit", true), false);
        Attach request = TestBroker.request("news", Caller.ANONYMOUS).withSubscription(audit);
        BrokerServices services = group.b.router.brokerServices().orElseThrow();
        TestGroup.subscriber(group.b, request, 0).detach(false);
        StoreMXBean news = store(group.b, "Channel", "news");
        eventually()
                .until(() -> news.getConsumers() == 0
                        && services.findSubscription(audit.name(), request.caller())
                                .isPresent());

        services.subscribed(request.withAddress("far"), true).join();

        assertThat(news.getSubscriptions()).isZero();
        assertThat(services.findSubscription(audit.name(), request.caller()))
                .map(Attach::address)
                .contains("far");
    }

    @Test
    void everyNodeManagesTheStoreAndSeesItsSettings() throws IOException {
        group.elect();
        group.a.broker.createChannel("prices", "", "", 0, "", "", "id", true, true);
        publisher(group.a, "prices")
                .send(Messages.event(null, "id", "x", "bid", 1), Messages.delta("id", "x", "ask", 2))
                .awaitOutcomes(2);
        group.elect();
        StoreMXBean onB = store(group.b, "Channel", "prices");
        onB.setCapacity(7);

        assertThat(onB.getCapacity()).isEqualTo(7);
        eventually().until(() -> store(group.a, "Channel", "prices").getCapacity() == 7);
        assertThat(onB.getLeader()).isEqualTo("leader-2");
        assertThat(onB.value("x").properties()).containsEntry("bid", "1").containsEntry("ask", "2");
        assertThatThrownBy(() -> onB.value("y"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("'y'");
    }

    @Test
    void aDescriptorAndAnApplicationStartBeforeThereIsALeader() throws IOException {
        var definition = new QueueDefinition(group.a.broker);
        definition.setName("jobs");
        definition.setCapacity(5);
        definition.setClustered(true);
        definition.create();
        definition.start();
        List<Object> heard = new CopyOnWriteArrayList<>();
        group.a.queue("jobs").consume(event -> heard.add(event.body()));
        group.elect();

        assertThat(group.b.queue("jobs").publish("first").join()).isEqualTo(1);
        eventually().until(() -> heard.equals(List.of("first")));
        assertThat(store(group.b, "Queue", "jobs").getCapacity()).isEqualTo(5);
    }

    @Test
    void theClusterAdoptsEachNodesListsOnceAndThenSharesEveryChange() throws IOException {
        AccessMXBean onA = group.a.broker.access();
        AccessMXBean onB = group.b.broker.access();
        onA.grant("both", "anonymous", "", "publish");
        onB.grant("both", "anonymous", "", "subscribe");
        onB.createList("only-b");
        group.elect();
        eventually().untilAsserted(() -> assertThat(onA.getLists()).hasSize(2).isEqualTo(onB.getLists()));
        assertThat(onB.rightsOf("both", "anonymous", "127.0.0.1")).containsExactly("publish");

        group.disconnect(group.b);
        onA.deleteList("only-b");
        group.b.broker.destroy();
        group.b.broker.create();
        assertThat(group.b.broker.access().getLists())
                .as("its copy holds from the start")
                .hasSize(2);
        TestGroup.gateway(group.b).want();
        group.elect();
        assertThat(group.b.broker.access().getLists()).hasSize(1).isEqualTo(onA.getLists());
    }

    @Test
    void changesThroughTwoNodesAtOnceAreAllKept() throws IOException {
        group.elect();
        CompletableFuture.allOf(IntStream.range(0, 2)
                        .mapToObj(node -> CompletableFuture.runAsync(
                                () -> IntStream.range(0, 20).forEach(i -> (node == 0 ? group.a : group.b)
                                        .broker
                                        .access()
                                        .grant("q", "anonymous", "10.0." + node + "." + i, "peek")),
                                task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        eventually().untilAsserted(() -> assertThat(
                        group.a.broker.access().getLists().get(0).entries())
                .hasSize(40));
    }

    @Test
    void expiredEventsReachTheDeadEventStoreOnce() throws IOException {
        group.elect();
        StoreMXBean dead = group.queue("dead");
        group.b.broker.createQueue("brief", "", "1ms", 0, "", "dead", 0, true);
        publisher(group.b, "brief").send("1", "2").awaitOutcomes(2);
        eventually().until(() -> dead.getLastEventId() == 2);
        group.elect();

        assertThat(stored(dead)).containsExactly("1", "2");
        assertThat(store(group.a, "Queue", "brief").getDepth()).isZero();
    }

    @Test
    void aClusteredStoreShowsOnceTheCatalogHasDeletedTheLocalOneThatHidIt() throws IOException {
        StoreCatalog local = group.b.localCatalog();
        local.create(StoreSettings.defaults("q", Kind.QUEUE, true));
        group.elect();
        group.queue("q");
        group.queue("witness");
        store(group.b, "Queue", "witness");

        local.delete(Kind.QUEUE, "q");

        assertThat(store(group.b, "Queue", "q").isClustered()).isTrue();
    }
}
