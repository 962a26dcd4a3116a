package io.trunkline.broker;

import static io.trunkline.broker.TestBroker.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Redelivery and dead events, with default settings. */
class FailingMessagesTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private static Attach durable(String channel) {
        return TestBroker.request(channel, "ann")
                .withSubscription(new Attach.Membership(new Attach.SubscriptionName("app", "audit", true), false));
    }

    private TestSubscriber consumerOf(String kind) {
        if (kind.equals("queue")) {
            broker.queue("s");
        } else {
            broker.channel("s");
        }
        return kind.equals("subscription") ? broker.subscriber(durable("s"), 1_000) : broker.subscriber("s", 1_000);
    }

    /** Once this returns, the store has done all that it was asked before. */
    private void passAndSettle(long millis) {
        broker.store("s").getDepth();
        broker.pass(millis);
        broker.store("s").getDepth();
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue", "subscription", "subscriber"})
    void retriesBackOffAndEndInTheDefaultDeadEventStore(String kind) {
        TestSubscriber consumer = consumerOf(kind);
        broker.publish("s", "bad");
        int failures = 0;
        for (long delay : new long[] {0, 0, 500, 1_000, 2_000, 4_000, 8_000, 16_000, 30_000}) {
            consumer.await(failures + 1).settle(failures++, 1, Outcome.FAILED);
            if (delay > 0) {
                passAndSettle(delay - 1);
                broker.wallStep.addAndGet(3_600_000);
                passAndSettle(0);
                assertThat(broker.store("s").getConsumerDetails().get(0).unsettled())
                        .as("before %d ms", delay)
                        .isZero();
                broker.pass(1);
            }
        }
        consumer.await(10).settle(9, 1, Outcome.FAILED);
        broker.awaitStored("s/dead", "bad");
        assertThat(consumer.counts()).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
        assertThat(broker.store("s/dead").getDeliveryLimit()).isZero();
        assertThat(broker.store("s").getDroppedEvents()).isEmpty();
    }

    @Test
    void theDelayIsSetPerStoreAndHoldsUpNoOtherEvent() {
        broker.queue("s", "redeliveryDelay=1m:90s");
        TestSubscriber consumer = broker.subscriber("s", 99);
        broker.publish("s", "bad");
        for (int i = 0; i < 3; i++) {
            consumer.await(i + 1).settle(i, 1, Outcome.FAILED);
        }
        passAndSettle(59_000);
        assertThat(broker.store("s").diagnose()).contains("redelivery delay of 1 failed event");
        broker.publish("s", "good");
        consumer.await(4);
        broker.pass(1_000);
        assertThat(consumer.await(5).bodies()).endsWith("good", "bad");
    }

    /** A consumer takes up to ten, and goes on with fewer when no more come; a strict one only when time has passed. */
    @ParameterizedTest
    @CsvSource({"queue, 0", "subscription, 0", "subscriber, 0", "queue, 5000"})
    void onlyTheBadMessageOfARolledBackBatchDies(String kind, long patienceMillis) {
        TestSubscriber consumer = consumerOf(kind);
        List<Object> sent = IntStream.range(0, 50)
                .<Object>mapToObj(i -> i == 14 ? "bad" : "good " + i)
                .toList();
        broker.publish("s", sent.toArray());
        List<Object> processed = new ArrayList<>();
        for (int next = 0; broker.catalog.find("s/dead").isEmpty() || processed.size() < 49; ) {
            assertThat(next).isLessThan(500);
            Transaction batch = broker.begin();
            int first = next;
            for (long waited = 0;
                    next - first < 10 && (next == first || waited <= patienceMillis) && waited < 60_000; ) {
                if (next < consumer.deliveries().size()) {
                    consumer.acceptIn(batch, next++, 1);
                } else {
                    passAndSettle(500);
                    consumer.sync().join();
                    waited += 500;
                }
            }
            List<Object> bodies = consumer.bodies().subList(first, next);
            if (bodies.contains("bad")) {
                batch.rollBack(EndCause.CLIENT_REQUEST).join();
            } else {
                assertThat(batch.commit().join()).isEqualTo(WriteOutcome.ACCEPTED);
                processed.addAll(bodies);
            }
        }
        broker.awaitStored("s/dead", "bad");
        assertThat(processed).hasSize(49).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue", "subscription", "subscriber"})
    void aRejectedMessageIsKept(String kind) throws IOException {
        TestSubscriber consumer = consumerOf(kind);
        broker.publish("s", "odd");
        consumer.await(1).settle(0, 1, Outcome.REJECTED);
        assertThat(consumer.sync().join()).isEqualTo(WriteOutcome.ACCEPTED);
        broker.crash();
        assertThat(broker.store("s/dead").peek(1).get(0).annotations()).containsEntry("x-opt-dead-reason", "rejected");
    }

    @Test
    void withoutADeadEventStoreTheDropIsCounted() {
        StoreMXBean queue = broker.queue("s", "dead=none");
        broker.publish("s", "odd", "purged");
        broker.subscriber("s", 1).await(1).settle(0, 1, Outcome.REJECTED);
        queue.purge();
        assertThat(queue.getDroppedEvents()).isEqualTo(Map.of("rejected", 1L, "removed", 1L));
        assertThat(queue.getDeadEventsDropped()).isEqualTo(1);
        assertThat(queue.getDeadStore()).isEmpty();
        assertThat(broker.catalog.find("s/dead")).isEmpty();
    }

    @Test
    void whatCannotBeMovedStaysUntilItCan() throws IOException {
        StoreMXBean dead = broker.queue("s/dead", "capacity=1");
        StoreMXBean queue = broker.queue("s");
        broker.publish("s", "1", "2", "3");
        broker.subscriber("s", 3).await(3).settle(0, 3, Outcome.REJECTED);
        eventually().until(() -> queue.getDeadEventsWaiting() == 2);
        assertThat(broker.stored("s")).containsExactly("2", "3");
        assertThat(queue.getDepth()).isEqualTo(2);
        assertThat(queue.diagnose()).contains("2 dead letters stay here", "queue 's/dead' is full");

        dead.setCapacity(2);
        broker.pass(1_000);
        broker.awaitStored("s/dead", "1", "2");
        broker.crash();
        assertThat(broker.stored("s")).containsExactly("3");
    }

    @Test
    void aTopicUnderTheDefaultNameIsNoPlaceForDeadEvents() {
        broker.catalog.create(StoreSettings.defaults("s/dead", Kind.CHANNEL, true));
        StoreMXBean queue = broker.queue("s");
        broker.publish("s", "1");
        broker.subscriber("s", 1).await(1).settle(0, 1, Outcome.REJECTED);
        eventually().untilAsserted(() -> assertThat(queue.diagnose()).contains("only while someone is attached"));
        broker.catalog.delete(Kind.CHANNEL, "s/dead");
        broker.pass(1_000);
        broker.awaitStored("s/dead", "1");
    }

    @Test
    void theLongestNameHasADeadEventStoreToo() {
        String name = "n".repeat(StoreSettings.LONGEST_NAME);
        broker.publish(name, "1");
        broker.subscriber(name, 1).await(1).settle(0, 1, Outcome.REJECTED);
        broker.awaitStored(name + "/dead", "1");
    }

    @Test
    void anExpiredMessageLosesItsExpiryTimeToAnAnnotation() {
        long expiry = broker.clock.get() - 1;
        broker.publish("s", Messages.expiring("late", 60_000, expiry));
        TestSubscriber consumer = broker.subscriber("s", 1);
        Message dead =
                broker.subscriber("s/dead", 1).await(1).deliveries().get(0).message();
        assertThat(consumer.deliveries()).isEmpty();
        assertThat(dead.expiresAtMillis(0)).isZero();
        assertThat(dead.annotation(Message.FORMER_EXPIRY.getBytes(UTF_8))).isEqualTo(expiry);
        assertThat(List.of(dead.field(Message.Field.MESSAGE_ID), dead.field(Message.Field.GROUP_ID)))
                .containsExactly("id", "group");
        assertThat(MessageContent.of(dead).body()).isEqualTo("late");
    }

    @Test
    void aBoundThatTheOperatorChoseDoesNotFillTheDefaultDeadEventStore() {
        StoreMXBean queue = broker.queue("q", "capacity=1", "full=drop-oldest");
        StoreMXBean channel = broker.channel("c", "ttl=1s");
        broker.subscriber(durable("c"), 0);
        broker.publish("q", "1", "2");
        broker.publish("c", "by the channel's TTL", TestPublisher.message("by its own", true, 100));
        broker.pass(100);
        broker.awaitStored("c/dead", "by its own");
        broker.pass(1_000);
        assertThat(channel.getDroppedEvents()).isEqualTo(Map.of("expired", 1L));
        assertThat(queue.getDroppedEvents()).isEqualTo(Map.of("capacity", 1L));
        assertThat(broker.catalog.find("q/dead")).isEmpty();
    }

    @Test
    void nothingThatTheNodeDoesCountsTowardsTheLimit() {
        broker.queue("s", "limit=1", "redeliveryDelay=0");
        broker.queue("full", "capacity=1");
        broker.publish("s", "job");
        broker.subscriber("s", 1).await(1).detach(EndCause.NODE);
        TestSubscriber consumer = broker.subscriber("s", 9).await(1);
        consumer.settle(0, 1, Outcome.INTERRUPTED);
        Transaction timedOut = broker.begin();
        consumer.await(2).acceptIn(timedOut, 1, 1);
        timedOut.rollBack(EndCause.NODE).join();
        Transaction refused = broker.begin();
        consumer.await(3).acceptIn(refused, 2, 1);
        broker.publisher("full")
                .sendIn(refused, "1")
                .awaitOutcomes(1)
                .sendIn(refused, "2")
                .awaitOutcomes(2);
        assertThat(refused.commit().join().kind()).isEqualTo(WriteOutcome.Kind.REFUSED);
        assertThat(consumer.await(4).counts()).containsExactly(1, 2, 3, 4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRejectedMessageIsKeptThoughItsSubscriptionEndsAtOnce(boolean durable) {
        var name = new Attach.SubscriptionName("app", "audit", durable);
        TestSubscriber consumer = broker.subscriber(
                TestBroker.request("s", "ann").withSubscription(new Attach.Membership(name, true)), 1);
        broker.publish("s", "odd", "left behind");
        consumer.await(1);
        broker.journal.hold();
        consumer.settle(0, 1, Outcome.REJECTED);
        consumer.detach(false);
        CompletableFuture<?> unsubscribed =
                broker.catalog.get("s").subscriptions.unsubscribe(name);
        assertThat(broker.store("s").getSubscriptions()).isZero();
        broker.journal.release();
        unsubscribed.join();

        assertThat(broker.store("s").getDroppedEvents()).isEqualTo(Map.of(durable ? "removed" : "no-consumer", 1L));
        broker.awaitStored("s/dead", "odd");
        broker.awaitStored("s");
    }

    @Test
    void anEventThatASubscriptionHasConsumedIsNotCountedAsDropped() {
        TestSubscriber consumer = broker.subscriber(durable("s"), 1).accepting();
        TestSubscriber lagging = broker.subscriber("s", 0);
        broker.publish("s", "1");
        consumer.await(1).sync().join();
        lagging.detach(false);

        broker.awaitStored("s");
        assertThat(broker.store("s").getDroppedEvents()).isEmpty();
    }

    @Test
    void aDelayedEventThatEndsWithItsSubscriberIsCounted() {
        TestSubscriber subscriber = broker.subscriber("s?after=0", 9).accepting();
        broker.publish("s", Messages.delayed("later", broker.clock.get() + 60_000), "now");
        subscriber.await(1).sync().join();
        subscriber.detach(false);

        broker.awaitStored("s");
        assertThat(broker.store("s").getDroppedEvents()).isEqualTo(Map.of("no-consumer", 1L));
    }
}
