package io.trunkline.broker;

import static io.trunkline.broker.QueueTest.ids;
import static io.trunkline.broker.QueueTest.numbers;
import static io.trunkline.broker.TestBroker.eventually;
import static io.trunkline.broker.TestPublisher.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LimitsTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @Test
    void aFullQueueWithholdsCreditFromAllItsPublishers() {
        StoreMXBean queue = broker.queue("work", "capacity=5");
        List<TestPublisher> publishers = List.of(broker.publisher("work"), broker.publisher("work"));
        eventually().until(() -> publishers.stream().allMatch(it -> it.credit() == 5));
        publishers.forEach(publisher -> publisher.send(numbers(10)));
        eventually().until(() -> queue.getPublished() == 5);
        assertThat(queue.getDepth()).isEqualTo(5);
        assertThat(queue.diagnose()).contains("full at its capacity of 5", "No consumer");
        queue.setCapacity(6);
        eventually().until(() -> queue.getPublished() == 6);
        assertThat(broker.subscriber("work", 100).accepting().await(20).ids()).isEqualTo(ids(1, 20));
    }

    @Test
    void aFullStoreCanRejectInstead() {
        broker.channel("news", "capacity=2", "full=reject");
        TestPublisher publisher = broker.publisher("news").send(1, 2, 3).awaitOutcomes(3);
        assertThat(publisher.ids()).isEqualTo(ids(1, 2));
        assertThat(publisher.rejections()).singleElement().asString().contains("channel 'news' is full");
    }

    @Test
    void aFullChannelDropsItsOldestButAWaitingSubscriberMissesNothing() {
        StoreMXBean channel = broker.channel("news", "capacity=2");
        TestSubscriber subscriber = broker.subscriber("news", 1_000);
        broker.publish("news", numbers(100));
        assertThat(subscriber.await(100).ids()).isEqualTo(ids(1, 100));
        assertThat(broker.stored("news")).containsExactly("99", "100");
        channel.setCapacity(1);
        assertThat(broker.stored("news")).containsExactly("100");
        assertThat(channel.getLostEvents()).containsEntry("capacity", 0L);
    }

    @Test
    void theShorterTimeToLiveAppliesAndTheStoresCanChange() {
        StoreMXBean queue = broker.queue("work", "ttl=10s");
        broker.publish("work", message("long", true, 60_000), message("short", true, 1_000), message("none", false, 0));
        broker.pass(1_000);
        assertThat(queue.getDepth()).isEqualTo(2);
        TestSubscriber consumer = broker.subscriber("work", 1).await(1);
        assertThat(consumer.deliveries().get(0).ttlMillis()).isEqualTo(59_000);
        queue.setTtlMillis(500);
        broker.pass(0);
        assertThat(queue.getDepth()).as("what a consumer holds").isEqualTo(1);
        consumer.settle(0, 1, Outcome.RELEASED);
        assertThat(queue.getDepth()).isZero();
        assertThat(queue.getLostEvents()).containsEntry("expired", 3L);
    }

    @Test
    void aStoreAtRestMissesNoTime() {
        StoreMXBean expiring = broker.queue("expiring");
        broker.queue("delayed");
        TestSubscriber consumer = broker.subscriber("delayed", 1);
        broker.pass(100);
        broker.publish("expiring", message("short", true, 300));
        broker.publish("delayed", Messages.delayed("late", broker.clock.get() + 300));
        for (int tick = 0; tick < 3; tick++) {
            broker.pass(100);
        }
        consumer.await(1);
        assertThat(expiring.getDepth()).isZero();
    }

    @Test
    void aDeadEventStoreCanGoOnceNoStoreNamesIt() {
        broker.queue("first");
        broker.queue("second");
        broker.queue("work", "dead=first");
        broker.catalog.define(TestBroker.settings(Kind.QUEUE, "work", "dead=second"));

        broker.catalog.delete(Kind.QUEUE, "first");
        assertThatThrownBy(() -> broker.catalog.delete(Kind.QUEUE, "second"))
                .hasMessageContaining("dead-letter queue of queue 'work'");
        broker.catalog.delete(Kind.QUEUE, "work");
        broker.catalog.delete(Kind.QUEUE, "second");
    }

    @Test
    void theDeadEventStoreGetsOnlyWhatEndsUnconsumedAndOnlyOnce() throws IOException {
        broker.queue("dead");
        StoreMXBean channel = broker.channel("news", "capacity=3", "ttl=1m", "dead=dead");
        broker.publish("news", "pushed out", "purged", "expired");
        broker.subscriber("news", 1);
        broker.publish("news", "consumed");
        channel.purge(2, 2);
        eventually().until(() -> channel.getDeadEventsStored() == 1);
        broker.pass(100);
        broker.crash();
        broker.pass(60_000);
        eventually().until(() -> broker.store("news").getStoredBytes() == 0);
        broker.crash();
        broker.pass(60_000);
        assertThat(broker.store("dead").peek(10))
                .extracting(it -> it.body() + ": " + it.annotations().get("x-opt-dead-reason"))
                .containsExactly("pushed out: capacity", "expired: expired");
    }

    @Test
    void aCrashInTheMiddleOfAMoveLeavesTheEventInOnePlace() throws IOException {
        StoreMXBean dead = broker.queue("dead");
        broker.queue("work", "dead=dead");
        broker.publish("work", "rejected");
        TestSubscriber consumer = broker.subscriber("work", 1).await(1);
        broker.journal.hold();
        consumer.settle(0, 1, Outcome.REJECTED);
        eventually().until(() -> dead.getDepth() == 1);
        broker.crash();
        assertThat(broker.stored("work")).isEmpty();
        assertThat(broker.stored("dead")).containsExactly("rejected");
    }

    @Test
    void aFullDeadEventStoreHoldsUpThePublishersOfAStoreThatDropsItsOldest() {
        StoreMXBean dead = broker.queue("dead", "capacity=2");
        StoreMXBean queue = broker.queue("work", "capacity=1", "full=drop-oldest", "dead=dead");
        broker.publish("work", numbers(4));
        eventually().until(() -> queue.getDeadEventsWaiting() == 1);
        TestPublisher publisher = broker.publisher("work").send(5);
        eventually().untilAsserted(() -> assertThat(queue.diagnose()).contains("publishers get no credit"));
        assertThat(broker.stored("dead")).containsExactly("1", "2");
        assertThat(broker.stored("work")).containsExactly("3", "4");

        dead.setCapacity(0);
        broker.pass(1_000);
        publisher.awaitOutcomes(1);
        broker.awaitStored("dead", "1", "2", "3", "4");
    }

    @Test
    void aBacklogInMemoryLosesItsCreditWhileOtherStoresGoOn() {
        StoreMXBean hog = broker.queue("hog", "type=simple");
        TestPublisher publisher = broker.publisher("hog")
                .send(Collections.nCopies(400, message(new byte[100_000], false, 0))
                        .toArray());
        eventually().until(() -> hog.diagnose().contains("Publishers get no credit"));
        assertThat(broker.router.getMemoryUsedBytes()).isLessThan(TestBroker.MEMORY_BYTES);
        TestPublisher second = broker.publisher("hog");
        eventually().until(() -> hog.getPublishers() == 2);
        assertThat(second.credit()).isZero();

        broker.queue("disk", "type=persistent");
        broker.publish(
                "disk",
                Collections.nCopies(400, message(new byte[100_000], false, 0)).toArray());
        broker.subscriber("hog", 400).accepting().await(400);
        publisher.awaitOutcomes(400);
        eventually().until(() -> second.credit() > 0);
    }

    @Test
    void nothingIsAcceptedOrDeliveredBeforeItsSync() {
        StoreMXBean queue = broker.queue("work");
        TestSubscriber consumer = broker.subscriber("work", 10);
        broker.publish("work", "first");
        broker.journal.hold();
        TestPublisher publisher = broker.publisher("work").send("durable");
        eventually().until(() -> queue.getDepth() == 2);
        publisher.send(message("in memory", false, 0));
        eventually().until(() -> queue.getDepth() == 3);
        assertThat(publisher.ids()).isEmpty();
        assertThat(consumer.bodies()).containsExactly("first");
        broker.journal.release();
        assertThat(consumer.await(3).bodies()).containsExactly("first", "durable", "in memory");
        publisher.awaitOutcomes(2);
    }

    @Test
    void aNearlyFullDiskRejectsDurableEventsWhileConsumersDrain() {
        StoreMXBean queue = broker.queue("work");
        broker.publish("work", "stored");
        broker.journal.obstacle = "the disk is nearly full";
        TestPublisher publisher = broker.publisher("work").send("durable", message("in memory", false, 0));
        assertThat(publisher.awaitOutcomes(2).rejections())
                .singleElement()
                .asString()
                .contains("queue 'work'", "nearly full");
        assertThat(queue.diagnose()).contains("nearly full");
        assertThat(broker.subscriber("work", 10).accepting().await(2).bodies()).containsExactly("stored", "in memory");
        broker.journal.obstacle = null;
        broker.publish("work", "again");
    }

    @Test
    void deadEventsUseUpNeitherTheDiskNorTheMemory() {
        broker.queue("on disk", "type=persistent");
        broker.queue("in memory", "type=simple");
        StoreMXBean small = broker.channel("small", "type=simple", "capacity=1", "dead=on disk");
        StoreMXBean large = broker.channel("large", "type=simple", "capacity=1", "dead=in memory");
        broker.journal.obstacle = "the disk is nearly full";
        broker.publish("small", numbers(5));
        eventually().until(() -> small.getDeadEventsWaiting() == 4);

        TestPublisher publisher = broker.publisher("large");
        for (int sent = 1; large.getDeadEventsWaiting() == 0; sent++) {
            assertThat(broker.router.getMemoryUsedBytes()).isLessThan(TestBroker.MEMORY_BYTES);
            publisher.send(message(new byte[100_000], false, 0));
            int outcomes = sent;
            eventually().until(() -> publisher.ids().size() == outcomes || large.getDeadEventsWaiting() > 0);
        }
        assertThat(large.getDroppedEvents()).isEmpty();
    }

    @Test
    void clientsThatDoNotReadHoldABoundedShareOfMemory() {
        StoreMXBean queue = broker.queue("work");
        List<TestSubscriber> consumers =
                Stream.generate(() -> broker.subscriber("work", 5)).limit(5).toList();
        consumers.forEach(consumer -> consumer.stalled = true);
        broker.publish(
                "work",
                Collections.nCopies(5, message(new byte[2 << 20], true, 0)).toArray());
        assertThat(queue.getDelivered()).isEqualTo(2);
        assertThat(queue.diagnose()).contains("waits for memory");
    }

    @Test
    void whatIdleClientsHaveNotReportedAsWrittenHoldsUpNoEvent() {
        broker.channel("c");
        List<TestSubscriber> subscribers = Stream.generate(() -> broker.subscriber("c?after=0", 3))
                .limit(50)
                .toList();
        subscribers.forEach(subscriber -> subscriber.stalled = true);
        broker.publish("c", message(new byte[120_000], true, 0), message(new byte[120_000], true, 0));
        for (TestSubscriber subscriber : subscribers) {
            subscriber.await(2).reportWritten(Subscriber.WINDOW_BYTES / 8);
            subscriber.stalled = false;
        }

        broker.publish("c", message(new byte[200_000], true, 0));

        assertThat(subscribers)
                .allSatisfy(subscriber -> assertThat(subscriber.await(3).ids()).containsExactly(1L, 2L, 3L));
    }
}
