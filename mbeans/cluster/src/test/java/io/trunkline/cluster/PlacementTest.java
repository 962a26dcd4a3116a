package io.trunkline.cluster;

import static io.trunkline.cluster.TestGroup.publisher;
import static io.trunkline.cluster.TestGroup.store;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.Broker;
import io.trunkline.broker.Messages;
import io.trunkline.broker.QueueDefinition;
import io.trunkline.broker.StoreDefinition;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which side a store is made on, when the node has voters. */
class PlacementTest {
    @RegisterExtension
    final TestGroup group = new TestGroup();

    private boolean isClustered(String queue) {
        return store(group.a, "Queue", queue).isClustered();
    }

    private QueueDefinition definition(String name, String type, String deadStore) {
        var definition = new QueueDefinition(group.a.broker);
        definition.setName(name);
        definition.setType(type);
        definition.setDeadStore(deadStore);
        return definition;
    }

    private static void deploy(List<StoreDefinition> batch) {
        batch.forEach(StoreDefinition::create);
        batch.forEach(StoreDefinition::start);
    }

    @Test
    void aQueueThatIsCreatedOnOneNodeGetsWhatIsPublishedThroughAnother() throws IOException {
        group.elect();
        group.a.broker.createQueue("orders");
        group.a.broker.createChannel("news", "persistent", "", 0, "", "");
        publisher(group.b, "orders").send("tea").awaitOutcomes(1);

        assertThat(TestGroup.stored(store(group.a, "Queue", "orders"))).containsExactly("tea");
        assertThat(store(group.b, "Channel", "news").isClustered()).isTrue();
    }

    @Test
    void theTypeTheDeadEventStoreOrTheOperatorKeepsAStoreLocal() throws IOException {
        group.elect();
        Broker broker = group.a.broker;
        broker.createQueue("asked", "", "", 0, "", "", 0, false);
        broker.createQueue("in-memory", "simple", "", 0, "", "", 0);
        broker.createQueue("follower", "", "", 0, "", "asked", 0);
        broker.createQueue("asked/dead");

        assertThat(List.of("asked", "in-memory", "follower", "asked/dead")).noneMatch(this::isClustered);
        assertThatThrownBy(() -> broker.createQueue("asked")).hasMessageContaining("queue 'asked' exists already;");
    }

    @Test
    void aRequestToStoresChoosesLikeTheCommand() throws IOException {
        group.elect();
        group.a.broker.access().grant("usual", "anonymous", "", "manage");
        group.a.broker.access().grant("own", "anonymous", "", "manage");
        publisher(group.a, "$stores")
                .send(
                        Messages.event(null, "operation", "CREATE", "name", "usual"),
                        Messages.event(null, "operation", "CREATE", "name", "own", "clustered", false))
                .awaitOutcomes(2);

        assertThat(isClustered("usual")).isTrue();
        assertThat(isClustered("own")).isFalse();
    }

    @Test
    void aDescriptorMakesAClusteredStoreButLeavesALocalOneWhereItIs() throws IOException {
        group.a.broker.createQueue("old", "", "", 0, "", "", 0, false);
        QueueDefinition old = definition("old", "", "");
        old.setCapacity(5);
        QueueDefinition fresh = definition("fresh", "", "failed");
        deploy(List.of(old, fresh, definition("failed", "", "")));
        group.elect();

        assertThat(List.of(isClustered("old"), old.isClustered())).containsOnly(false);
        assertThat(store(group.a, "Queue", "old").getCapacity()).isEqualTo(5);
        assertThat(List.of(isClustered("fresh"), isClustered("failed"), fresh.isClustered()))
                .containsOnly(true);
    }

    @ParameterizedTest
    @CsvSource({"simple,mixed,true", "simple,mixed,false", "mixed,simple,true", "mixed,simple,false"})
    void aDeclaredStoreAndItsDeadEventStoreStayTogetherInEitherOrder(String type, String deadType, boolean deadFirst)
            throws IOException {
        group.elect();
        QueueDefinition work = definition("work", type, "failed");
        QueueDefinition failed = definition("failed", deadType, "");
        deploy(deadFirst ? List.of(failed, work) : List.of(work, failed));

        assertThat(List.of("work", "failed")).noneMatch(this::isClustered);
        assertThat(store(group.a, "Queue", "work").getDeadStore()).isEqualTo("failed");
    }

    @Test
    void anApplicationThatStartsBeforeTheDefinitionFindsTheStoreAsDeclared() throws IOException {
        group.elect();
        QueueDefinition jobs = definition("jobs", "persistent", "");
        jobs.create();
        group.a.queue("jobs").publish("early").join();

        assertThat(store(group.a, "Queue", "jobs").getType()).isEqualTo("persistent");
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void aNewStoreIsRefusedWhileItsDefaultDeadEventStoreIsOnTheOtherSide(boolean clustered) throws IOException {
        group.elect();
        Broker broker = group.a.broker;
        broker.createQueue("orders/dead", "", "", 0, "", "", 0, !clustered);

        assertThatThrownBy(() -> broker.createQueue("orders", "", "", 0, "", "", 0, clustered))
                .hasMessageContainingAll("'orders/dead' exists", "empty and delete");
        broker.createQueue("orders", "", "", 0, "", "none", 0, clustered);
        assertThat(isClustered("orders")).isEqualTo(clustered);
    }
}
