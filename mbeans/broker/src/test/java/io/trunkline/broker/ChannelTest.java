package io.trunkline.broker;

import static io.trunkline.broker.QueueTest.ids;
import static io.trunkline.broker.QueueTest.numbers;
import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ChannelTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private TestSubscriber from(StartPosition start) {
        return broker.subscriber(TestBroker.request("news", "subscriber").withStart(start), 1_000_000);
    }

    @Test
    void anEventReachesThoseWhoComeWithinItsTimeToLiveAndNobodyLater() {
        StoreMXBean channel = broker.channel("news", "type=simple", "ttl=10s");
        TestSubscriber first = broker.subscriber("news", 10);
        broker.publish("news", "event");
        first.await(1);
        broker.pass(5_000);
        broker.subscriber("news?after=0", 10).await(1);
        broker.pass(4_999);
        assertThat(channel.getDepth()).isEqualTo(1);
        broker.pass(1);
        assertThat(channel.getDepth()).isZero();
        broker.pass(2_000);
        TestSubscriber late = broker.subscriber("news?after=0", 10);
        broker.publish("news", "next");
        assertThat(late.await(1).bodies()).containsExactly("next");
    }

    @Test
    void everyKindOfPositionBeginsWhereItSays() {
        broker.channel("news");
        for (int i = 1; i <= 4; i++) {
            broker.publish("news", i);
            broker.pass(1_000);
        }
        Map<TestSubscriber, List<Long>> expected = Map.of(
                from(StartPosition.UNSTATED), ids(5, 5),
                from(StartPosition.NEXT), ids(5, 5),
                from(StartPosition.LAST), ids(4, 5),
                from(StartPosition.afterId(2)), ids(3, 5),
                from(StartPosition.afterId(99)), ids(5, 5),
                from(StartPosition.fromTime(broker.clock.get() - 3_000)), ids(2, 5),
                from(StartPosition.fromTime(0)), ids(1, 5));
        broker.publish("news", 5);
        expected.forEach((subscriber, ids) ->
                assertThat(subscriber.await(ids.size()).ids()).isEqualTo(ids));
    }

    @Test
    void storedAndLiveEventsMeetWithNoGapOrRepeatUnderLoad() {
        broker.channel("news", "type=persistent");
        TestPublisher publisher = broker.publisher("news");
        List<TestSubscriber> subscribers = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            publisher.send(numbers(4_000));
            subscribers.add(from(StartPosition.afterId(0)).accepting());
        }
        subscribers.forEach(
                subscriber -> assertThat(subscriber.await(20_000).ids()).isEqualTo(ids(1, 20_000)));
    }

    @Test
    void aStalledSubscriberOfAStoredChannelCostsTheOthersNothing() {
        StoreMXBean channel = broker.channel("news", "type=persistent");
        TestSubscriber stalled = from(StartPosition.NEXT);
        stalled.stalled = true;
        List<TestSubscriber> live = Stream.generate(
                        () -> from(StartPosition.NEXT).accepting())
                .limit(9)
                .toList();
        broker.publish(
                "news",
                Collections.nCopies(400, TestPublisher.message(new byte[50_000], true, 0))
                        .toArray());
        live.forEach(subscriber -> subscriber.await(400));
        eventually().until(() -> channel.diagnose().contains("is not reading"));
        assertThat(stalled.ids()).hasSizeLessThan(25);
        assertThat(channel.getMemoryBytes()).isLessThan(9 << 20);
        assertThat(channel.getConsumerDetails().get(0).backlog())
                .isEqualTo(400 - stalled.ids().size());
    }

    @Test
    void aStalledSubscriberOfAChannelMadeByFirstUseIsClosedAtItsBound() {
        TestSubscriber stalled = from(StartPosition.NEXT);
        stalled.stalled = true;
        List<TestSubscriber> live = Stream.generate(
                        () -> from(StartPosition.NEXT).accepting())
                .limit(9)
                .toList();
        for (int round = 1; round <= 20; round++) {
            broker.publish(
                    "news",
                    Collections.nCopies(10, TestPublisher.message(new byte[50_000], true, 0))
                            .toArray());
            for (TestSubscriber subscriber : live) {
                subscriber.await(10 * round);
            }
            assertThat(broker.store("news").getMemoryBytes()).isLessThan(TestBroker.MEMORY_BYTES / 4 + 600_000);
        }
        assertThat(stalled.error.description()).contains("channel 'news'", "behind");
        eventually().until(() -> broker.store("news").getDepth() == 0);
    }

    @Test
    void aReleasedEventComesAgainToThatSubscriberAlone() {
        TestSubscriber fussy = from(StartPosition.NEXT);
        TestSubscriber other = from(StartPosition.NEXT).accepting();
        broker.publish("news", "one", "two");
        fussy.await(2).settle(1, 1, Outcome.ACCEPTED);
        broker.pass(100);
        fussy.settle(0, 1, Outcome.FAILED);
        assertThat(fussy.await(3).bodies()).containsExactly("one", "two", "one");
        assertThat(fussy.deliveries().get(2).deliveryCount()).isEqualTo(1);
        assertThat(other.ids()).hasSize(2);
    }

    @Test
    void aTransientChannelReplaysNothing() {
        broker.channel("news", "type=transient");
        broker.subscriber("news", 0);
        broker.publish("news", "before");
        TestSubscriber late = from(StartPosition.afterId(0));
        broker.publish("news", "after");
        assertThat(late.await(1).bodies()).containsExactly("after");
    }

    @Test
    void aSubscriberThatStallsOnAFewLargeEventsIsClosedToo() {
        TestSubscriber stalled = from(StartPosition.NEXT);
        stalled.stalled = true;
        TestSubscriber live = from(StartPosition.NEXT).accepting();
        broker.publisher("news")
                .send(Collections.nCopies(12, TestPublisher.message(new byte[2 << 20], false, 0))
                        .toArray());
        eventually()
                .until(() -> broker.store("news").diagnose().contains("Publishers get no credit")
                        && !live.ids().isEmpty());
        broker.pass(3_001);
        assertThat(stalled.error.description()).contains("behind");
        live.await(12);
    }
}
