package io.trunkline.cluster;

import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.EventQueue;
import io.trunkline.broker.RunningBroker;
import io.trunkline.broker.StoreMXBean;
import io.trunkline.broker.StoreMXBean.EventInfo;
import io.trunkline.broker.StoresMXBean;
import io.trunkline.broker.StoresMXBean.FolderInfo;
import io.trunkline.broker.StoresMXBean.Snooped;
import io.trunkline.broker.StoresMXBean.StoreRow;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The MBean that the console lists, edits, publishes and snoops through. */
class AllStoresTest {
    private static final String[] NONE = {};

    @RegisterExtension
    final RunningBroker node = new RunningBroker();

    private StoresMXBean stores;

    @BeforeEach
    void connect() throws Exception {
        stores = JMX.newMXBeanProxy(node.server, new ObjectName(StoresMXBean.NAME), StoresMXBean.class);
    }

    @Test
    void aListingIsFilteredOrderedAndPaged() {
        List.of("a/x", "a/b/Y", "ab/z").forEach(node.broker::createQueue);
        node.broker.createChannel("a/c");
        stores.publish("a/x", "one", NONE, false);

        assertThat(stores.list("a", "", "name", 1, 1).total()).isEqualTo(3);
        assertThat(stores.list("a", "", "name", 1, 1).stores())
                .extracting(StoreRow::name)
                .containsExactly("a/c");
        assertThat(stores.list("", "y", "", 0, 9).stores())
                .extracting(StoreRow::name)
                .containsExactly("a/b/Y");
        assertThat(stores.list("", "", "depth", 0, 2).stores())
                .extracting(StoreRow::name)
                .containsExactly("a/x", "a/b/Y");
        assertThat(stores.folders("", 9)).containsExactly(new FolderInfo("a", 3, true), new FolderInfo("ab", 1, false));
        assertThat(stores.folders("a", 9)).containsExactly(new FolderInfo("a/b", 1, false));
        assertThatThrownBy(() -> stores.list("", "", "size", 0, 9)).hasMessageContaining("bytes");
        assertThatThrownBy(() -> stores.list("", "", "", 0, 1_001)).hasMessageContaining("1 to 1000");
    }

    @Test
    void aSnoopSeesWhatAConsumerTakesAndWhatNobodyKeeps() throws Exception {
        node.broker.createChannel("passing", "transient", "", 0, "", "");
        List<String> consumed = new CopyOnWriteArrayList<>();
        node.queue("work").consume(event -> consumed.add(event.text()));
        for (String name : List.of("work", "passing")) {
            long position = stores.snoop(name, -1).position();
            stores.publish(name, "seen", NONE, true);
            stores.publish(name, "private", new String[] {"trunkline_subjects=ann"}, true);
            eventually().until(() -> consumed.contains("seen"));

            Snooped snooped = stores.snoop(name, position);
            assertThat(snooped.events()).extracting(EventInfo::body).containsExactly("seen");
            assertThat(stores.snoop(name, snooped.position()).events()).isEmpty();
        }
        assertThat(node.managedQueue("work").getConsumers()).isEqualTo(1);
    }

    @Test
    void aSnoopIsBoundedAndCountsWhatItMissed() {
        EventQueue queue = node.queue("q");
        queue.publish("before").join();
        long position = stores.snoop("q", -1).position();
        IntStream.range(0, 250).mapToObj(queue::publish).toList().forEach(CompletableFuture::join);

        Snooped snooped = stores.snoop("q", position);
        assertThat(snooped.missed()).isEqualTo(50);
        assertThat(snooped.events())
                .hasSize(200)
                .first()
                .extracting(EventInfo::body)
                .isEqualTo("50");

        IntStream.range(0, 16).forEach(i -> node.broker.createQueue("q" + i));
        IntStream.range(0, 15).forEach(i -> stores.snoop("q" + i, -1));
        assertThatThrownBy(() -> stores.snoop("q15", -1)).hasMessageContaining("16 other stores");
    }

    @Test
    void propertiesHaveTheTypesThatTheyAreGiven() {
        node.broker.createQueue("q");
        stores.publish("q", "", new String[] {"a:b=c=d", "n:long=5", "ok:boolean=true", "t=5"}, true);

        assertThat(node.queue("q").peek(0, 9)).singleElement().satisfies(event -> {
            assertThat(event.body()).isNull();
            assertThat(event.properties()).isEqualTo(Map.of("a:b", "c=d", "n", 5L, "ok", true, "t", "5"));
        });
        assertThatThrownBy(() -> stores.publish("q", "", new String[] {"n:int=x"}, true))
                .hasMessageContaining("'n' is no int");
        assertThatThrownBy(() -> stores.publish("q", "", new String[] {"a=1", "b"}, true))
                .hasMessageContaining("number 2");
        assertThatThrownBy(() -> stores.publish("typo", "x", NONE, true)).hasMessageContaining("no store 'typo'");
    }

    @Test
    void anUpdateKeepsTheTypeAndTheEventsAndIsChecked() throws Exception {
        node.broker.createQueue("q", "simple", "", 0, "", "", 10);
        stores.publish("q", "kept", NONE, true);
        stores.update("q", "1h", 5, "reject", "", 3);

        StoreMXBean queue = node.managedQueue("q");
        assertThat(List.<Object>of(queue.getType(), queue.getTtlMillis(), queue.getWhenFull(), queue.getDepth()))
                .containsExactly("simple", 3_600_000L, "reject", 1L);
        assertThatThrownBy(() -> stores.update("q", "", 0, "", "q", 3)).hasMessageContaining("cycle");
    }

    @Test
    void anUpdateChangesOnlyWhatIsGivenAndOutlastsARestart() throws Exception {
        stores.create("queue", "q", new String[] {"ttl=1h", "capacity=5", "maxBytes=2 MB"});
        stores.change("q", new String[] {"redeliveryDelay=2s", "deadStore=none", "capacity="});
        node.broker.destroy();
        node.broker.create();
        StoreMXBean queue = TestGroup.store(node, "Queue", "q");
        assertThat(List.of(queue.getTtlMillis(), queue.getCapacity(), queue.getMaxBytes()))
                .containsExactly(3_600_000L, 0L, 2L << 20);
        assertThat(queue.getRedeliveryDelay()).isEqualTo("2s:30s");
        assertThat(queue.getDeadStore()).isEmpty();

        stores.change("q", new String[] {"deadStore="});
        assertThat(queue.getDeadStore()).isEqualTo("q/dead");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        maxBytes=lots           | max-bytes of queue 'q' is 'lots'; write it like 4096
        redeliveryDelay=9s:1s   | give the shorter time first
        redeliveryDelay=1s:soon | the redelivery delay of queue 'q' is '1s:soon'
        deliveryLimit=-1        | delivery limit of queue 'q' is negative
        colour=red              | has no setting 'colour'
        ttl                     | give each once, like ttl=10s
        """)
    void aBadUpdateNamesTheSettingAndChangesNothing(String setting, String message) {
        node.broker.createQueue("q");
        assertThatThrownBy(() -> stores.change("q", new String[] {"capacity=1", setting}))
                .hasMessageContaining(message);
        assertThat(TestGroup.store(node, "Queue", "q").getCapacity()).isZero();
    }
}
