package io.trunkline.broker;

import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueueTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    static Object[] numbers(int count) {
        return IntStream.rangeClosed(1, count).boxed().toArray();
    }

    static List<Long> ids(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }

    @Test
    void eachEventGoesToOneOfTheConsumersThatAreThere() {
        StoreMXBean queue = broker.queue("work");
        TestSubscriber first = broker.subscriber("work", 10).accepting();
        broker.publish("work", "event1");
        first.await(1);
        TestSubscriber second = broker.subscriber("work", 10).accepting();
        broker.publish("work", "event2");
        eventually().until(() -> queue.getDepth() == 0);
        assertThat(first.ids().size() + second.ids().size()).isEqualTo(2);
        second.detach(true);
        broker.publish("work", "event3");
        eventually()
                .untilAsserted(
                        () -> assertThat(first.bodies()).startsWith("event1").endsWith("event3"));
        eventually().until(() -> queue.getDepth() == 0);
    }

    @Test
    void consumersAreServedInTurnAndThoseWithoutCreditAreSkipped() {
        broker.queue("work");
        TestSubscriber a = broker.subscriber("work", 100);
        TestSubscriber b = broker.subscriber("work", 2);
        TestSubscriber c = broker.subscriber("work", 100);
        broker.publish("work", numbers(10));
        assertThat(a.await(4).bodies()).containsExactly(1, 4, 7, 9);
        assertThat(b.await(2).bodies()).containsExactly(2, 5);
        assertThat(c.await(4).bodies()).containsExactly(3, 6, 8, 10);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anIdleConsumersWindowReturnsInOrderToTheBusyOne(boolean lost) {
        StoreMXBean queue = broker.queue("work");
        broker.publish("work", numbers(150));
        TestSubscriber idle = broker.subscriber("work", 100).await(100);
        TestSubscriber busy = broker.subscriber("work", 1_000).await(50).accepting();
        idle.detach(lost);
        assertThat(busy.await(150).ids().subList(50, 150)).isEqualTo(ids(1, 100));
        assertThat(busy.deliveries().subList(50, 150)).allMatch(it -> it.deliveryCount() == 1);
        eventually().until(() -> queue.getDepth() == 0);
    }

    @Test
    void onlyTheEventThatCrashesItsConsumerReachesTheDeadEventStore() {
        broker.queue("dead");
        StoreMXBean queue = broker.queue("work", "dead=dead", "limit=3");
        broker.publish("work", numbers(100));
        List<Object> done = new ArrayList<>();
        while (done.size() < 99) {
            TestSubscriber consumer = broker.subscriber("work", 100);
            for (int i = 0; done.size() < 99; i++) {
                int needed = i + 1;
                eventually().until(() -> consumer.ids().size() >= needed);
                if (consumer.bodies().get(i).equals(40)) {
                    consumer.detach(true);
                    break;
                }
                done.add(consumer.bodies().get(i));
                consumer.settle(i, 1, Outcome.ACCEPTED);
            }
        }
        eventually().untilAsserted(() -> assertThat(broker.stored("dead")).containsExactly("40"));
        assertThat(done).doesNotHaveDuplicates();
        assertThat(queue.getLostEvents()).containsEntry("delivery-limit", 1L);
    }

    @Test
    void aConsumerThatSettlesInBatchesIsNotKeptWaitingBesideASuspect() {
        StoreMXBean queue = broker.queue("work");
        broker.publish("work", numbers(5));
        broker.subscriber("work", 5).await(5).detach(true);
        TestSubscriber batching = broker.subscriber("work", 5).await(1);
        assertThat(queue.diagnose()).contains("one at a time");
        broker.pass(2_001);
        assertThat(batching.await(5).ids()).isEqualTo(ids(1, 5));
    }

    @Test
    void eachOutcomeHasItsEffect() {
        broker.queue("dead");
        StoreMXBean queue = broker.queue("work", "dead=dead");
        broker.publish("work", "accepted", "rejected", "released", "failed", "elsewhere");
        TestSubscriber consumer = broker.subscriber("work", 100).await(5);
        List<Outcome> outcomes = List.of(
                Outcome.ACCEPTED, Outcome.REJECTED, Outcome.RELEASED, Outcome.FAILED, Outcome.FAILED_FOR_OTHERS);
        IntStream.range(0, 5).forEach(i -> consumer.settle(i, 1, outcomes.get(i)));
        assertThat(consumer.await(7).bodies()).endsWith("released", "failed");
        assertThat(consumer.deliveries()).extracting(Delivery::deliveryCount).endsWith(0, 1);
        assertThat(queue.diagnose()).contains("has refused the events");
        assertThat(broker.subscriber("work", 1).await(1).bodies()).containsExactly("elsewhere");
        eventually().until(() -> broker.stored("dead").size() == 1);
        assertThat(broker.store("dead").peek(1).get(0).annotations())
                .containsEntry("x-opt-dead-reason", "rejected")
                .containsEntry("x-opt-dead-detail", "not my kind")
                .containsEntry("x-opt-dead-source", "work")
                .containsEntry("x-opt-dead-event-id", "2");
    }

    @Test
    void aDrainSendsWhatThereIsEvenFromDiskThenUsesUpTheCredit() {
        broker.queue("work");
        broker.publish("work", numbers(3));
        TestSubscriber consumer = broker.subscriber("work", 0);
        consumer.drain(10);
        eventually().until(() -> consumer.drains.equals(List.of(10L)));
        assertThat(consumer.ids()).hasSize(3);
        broker.publish("work", 4, 5);
        assertThat(broker.store("work").getConsumerDetails())
                .singleElement()
                .returns(3L, StoreMXBean.ConsumerInfo::delivered);
        consumer.drain(1);
        eventually().until(() -> consumer.drains.equals(List.of(10L, 4L)));
        assertThat(consumer.ids()).isEqualTo(ids(1, 4));
    }

    @Test
    void aStoreKeepsNoAnswerThatItHasGiven() {
        broker.queue("work");
        var answer = new WeakReference<>(answerLater(new byte[1]));

        eventually().until(() -> {
            System.gc();
            return answer.get() == null;
        });
    }

    /** As a peek does, which waits for the journal. */
    private Object answerLater(Object result) {
        var question = new CompletableFuture<CompletableFuture<Object>>();
        CompletableFuture<Object> answer = broker.catalog.get("work").ask(question::complete);
        broker.catalog.get("work").figures().join();
        question.join().complete(result);
        return answer.join();
    }

    @Test
    void peekingAndBrowsingRemoveNothingAndPurgeTakesARange() {
        StoreMXBean queue = broker.queue("work");
        broker.publish("work", numbers(6));
        var browse = TestBroker.request("work", "browser").with(Attach.Option.BROWSE);
        assertThat(broker.subscriber(browse, 10).accepting().await(6).ids()).isEqualTo(ids(1, 6));
        assertThat(queue.peek(4, 1)).singleElement().returns("5", StoreMXBean.EventInfo::body);
        assertThat(queue.getConsumers()).isZero();
        assertThat(queue.purge(2, 4)).isEqualTo(3);
        assertThat(broker.subscriber("work", 10).await(3).bodies()).containsExactly(1, 5, 6);
    }

    @Test
    void aTransientQueueKeepsNothingWithoutAConsumer() {
        StoreMXBean queue = broker.queue("work", "type=transient");
        broker.publish("work", "unheard");
        TestSubscriber consumer = broker.subscriber("work", 1);
        broker.publish("work", "heard", "waiting");
        assertThat(consumer.await(1).bodies()).containsExactly("heard");
        consumer.detach(false);
        assertThat(queue.getDepth()).isZero();
    }

    @Test
    void oneDeliveryLeftUnsettledAmongManyStillComesBack() {
        StoreMXBean queue = broker.queue("work", "type=simple");
        TestSubscriber consumer = broker.subscriber("work", 1_000);
        for (int i = 0; i < 200; i++) {
            broker.publish("work", i);
            consumer.await(i + 1).settle(i, i == 3 ? 0 : 1, Outcome.ACCEPTED);
        }
        consumer.detach(false);
        assertThat(queue.getDepth()).isEqualTo(1);
        assertThat(broker.subscriber("work", 5).await(1).bodies()).containsExactly(3);
    }

    @Test
    void anEventThatNeverReachedItsConsumerIsNotBlamedForItsLoss() {
        StoreMXBean queue = broker.queue("work", "limit=1");
        broker.publish("work", "unsent");
        broker.subscriber("work", 10).await(1).lose(0);
        assertThat(queue.peek(1)).singleElement().returns(0, StoreMXBean.EventInfo::deliveryCount);
    }

    @Test
    void aConsumerThatHasRefusedLaterEventsStillGetsAnEarlierOneBack() {
        broker.queue("work");
        broker.publish("work", numbers(3));
        TestSubscriber other = broker.subscriber("work", 1).await(1);
        TestSubscriber fussy = broker.subscriber("work", 10).await(2);
        fussy.settle(0, 2, Outcome.RELEASED_FOR_OTHERS);
        other.detach(false);
        assertThat(fussy.await(3).bodies()).containsExactly(2, 3, 1);
    }
}
