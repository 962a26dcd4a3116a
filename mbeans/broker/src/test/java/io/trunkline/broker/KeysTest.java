package io.trunkline.broker;

import static io.trunkline.broker.Messages.deletion;
import static io.trunkline.broker.Messages.event;
import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.MessageContent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeysTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private void post(int blog, int firstVersion, int lastVersion) {
        broker.publish(
                "blog",
                IntStream.rangeClosed(firstVersion, lastVersion)
                        .mapToObj(version -> event(blog + "." + version, "blogID", blog))
                        .toArray());
    }

    @ParameterizedTest
    @CsvSource({"1,2.1 1.7", "5,2.1 1.3 1.4 1.5 1.6 1.7"})
    void aLateSubscriberGetsTheNewestVersionsOfEachPostThenLiveOnes(int depth, String kept) throws IOException {
        broker.channel("blog", "keys=blogID:" + depth);
        post(1, 1, 2);
        post(2, 1, 1);
        post(1, 3, 7);
        broker.crash();
        List<String> expected = new ArrayList<>(List.of(kept.split(" ")));
        TestSubscriber late = broker.subscriber("blog", 100).await(expected.size());
        post(2, 2, 2);
        expected.add("2.2");
        assertThat(late.await(expected.size()).bodies()).isEqualTo(expected);
        assertThat(broker.store("blog").value("1").body()).isEqualTo("1.7");
        assertThat(broker.store("blog").getLiveKeys()).isEqualTo(2);
    }

    @Test
    void aKeyThatWasReadAndPublishedAgainHasOneValueAfterARestart() throws IOException {
        broker.channel("blog", "keys=blogID", "type=persistent");
        post(1, 1, 1);
        TestSubscriber reader = broker.subscriber("blog", 10).accepting().await(1);
        post(1, 2, 2);
        long last = reader.await(2).ids().get(1);
        broker.crash();
        assertThat(broker.stored("blog")).containsExactly("1.2");
        assertThat(broker.subscriber("blog?marker=true&after=" + last, 10)
                        .await(2)
                        .told())
                .as("ids skip after a crash")
                .containsExactly("gap", "caught-up");
    }

    @Test
    void subscribersWhoJoinDuringUpdatesMissNothingFromThenOn() {
        broker.channel("blog", "keys=blogID", "type=persistent");
        int updates = 3_000;
        TestPublisher publisher = broker.publisher("blog");
        List<TestSubscriber> joiners = new ArrayList<>();
        for (int i = 0; i < updates; i++) {
            publisher.send(event(i, "blogID", i % 7));
            if (i % 300 == 100) {
                publisher.awaitOutcomesAtLeast(i - 50);
                joiners.add(broker.subscriber("blog", updates).accepting());
            }
        }
        for (TestSubscriber joiner : joiners) {
            eventually().until(() -> joiner.ids().contains((long) updates));
            List<Long> ids = joiner.ids();
            // One that was replaced before the subscriber could read it back from the disk is missing, and no live one.
            List<Long> live = ids.subList(7, ids.size());
            assertThat(ids).isSorted().doesNotHaveDuplicates();
            assertThat(live.get(live.size() - 1) - live.get(0) + 1).isEqualTo(live.size());
        }
    }

    @Test
    void eachKeyKeepsItsOwnDepth() {
        StoreMXBean seats = broker.channel("seats", "keys=seat,guest:2");
        TestSubscriber copy = broker.subscriber("seats?delta=true", 100);
        broker.publish(
                "seats",
                event("a", "seat", 1, "guest", "ann"),
                event("b", "seat", 2, "guest", "ann"),
                event("c", "seat", 3, "guest", "ann"),
                event("d", "seat", 2, "guest", "bob"));
        assertThat(broker.stored("seats")).containsExactly("c", "d");
        assertThat(copy.await(5).told()).element(3).isEqualTo("delete=true seat=1");
        assertThat(seats.value("guest", "ann").body()).isEqualTo("c");
        assertThatThrownBy(() -> seats.value("ann")).hasMessageContaining("name one of seat, guest");
    }

    @Test
    void everyEndOfAKeyIsToldToThoseWhoKeepACopyAndToNobodyElse() {
        StoreMXBean prices = broker.channel("prices", "keys=id", "capacity=5");
        TestSubscriber copy = broker.subscriber("prices?marker=true", 100);
        TestSubscriber stock = broker.subscriber("prices", 100);
        broker.publish("prices", event(0, "id", "pushed"), event(0, "id", 7L), event(0, "id", "purged"));
        broker.publish("prices", event(0, "id", "console"), MessageContent.encode(0, Map.of("id", "brief"), true, 50));
        broker.publish("prices", event(0, "id", "kept"), deletion("id", "7"));
        prices.purge(3, 3);
        assertThat(prices.deleteKey("console")).isTrue();
        assertThat(prices.deleteKey("console")).isFalse();
        broker.pass(50);
        assertThat(copy.await(12).told().subList(7, 12))
                .containsExactly(Stream.of("pushed", 7, "purged", "console", "brief")
                        .map(id -> "delete=true id=" + id)
                        .toArray(String[]::new));
        assertThat(MessageContent.of(copy.deliveries().get(8).message()).properties())
                .containsEntry("id", 7L);
        assertThat(stock.ids()).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
        assertThat(prices.getDepth()).isEqualTo(1);
        assertThatThrownBy(() -> prices.value("7")).hasMessageContaining("no event whose key 'id' is '7'");
    }

    @Test
    void oneWhoResumesGetsTheDeletionsSinceOrIsResetOnceTheyAreGone() throws IOException {
        broker.channel("prices", "keys=id", "type=persistent");
        broker.publish("prices", event(0, "id", "a"), event(0, "id", "b"), deletion("id", "a"), event(0, "id", "c"));
        assertThat(broker.subscriber("prices?marker=true&after=2", 100).await(3).told())
                .containsExactly("delete=true id=a", "id=c", "caught-up");
        broker.restart();
        assertThat(broker.subscriber("prices?marker=true&after=2", 100).await(4).told())
                .containsExactly("reset", "id=b", "id=c", "caught-up");
    }

    @Test
    void aCopyIsResetWhenAnOlderVersionBecomesTheValueAgain() {
        StoreMXBean prices = broker.channel("prices", "keys=id:2");
        broker.publish("prices", event(0, "id", "a", "v", 1), event(0, "id", "a", "v", 2));
        TestSubscriber copy = broker.subscriber("prices?marker=true", 100).await(3);
        TestSubscriber unmarked = broker.subscriber("prices?delta=true", 100).await(2);
        prices.purge(2, 2);
        assertThat(copy.await(6).told()).endsWith("reset", "id=a v=1", "caught-up");
        eventually().until(() -> unmarked.error != null);
        assertThat(unmarked.error.description()).contains("marker=true");
    }

    @Test
    void whatIsGivenBackNeverLeavesACopyOutOfDate() {
        broker.channel("prices", "keys=id:5");
        TestSubscriber copy =
                broker.subscriber("prices?marker=true&conflate=true", 100).await(1);
        broker.publish("prices", event(0, "id", "a", "v", 1));
        copy.await(2);
        broker.publish("prices", event(0, "id", "a", "v", 2));
        copy.await(3).settle(1, 1, Outcome.RELEASED);
        broker.publish("prices", deletion("id", "a"));
        copy.await(4).settle(3, 1, Outcome.FAILED);
        assertThat(copy.await(6).told())
                .containsExactly("caught-up", "id=a v=1", "id=a v=2", "delete=true id=a", "reset", "caught-up");
    }

    @Test
    void aSlowSubscriberGetsEveryUpdateUnlessItAsksForTheNewest() {
        broker.channel("blog", "keys=blogID:3");
        TestSubscriber all = broker.subscriber("blog", 0);
        TestSubscriber newest = broker.subscriber("blog?conflate=true", 0);
        post(1, 1, 50);
        post(2, 1, 50);
        assertThat(all.grant(200).await(100).ids())
                .isEqualTo(LongStream.rangeClosed(1, 100).boxed().toList());
        assertThat(newest.grant(200).await(2).bodies()).containsExactly("1.50", "2.50");
    }

    @Test
    void memoryAndDiskFollowTheKeysAndAStalledSubscriberHearsOfItsGap() {
        StoreMXBean prices = broker.channel("prices", "keys=id", "type=persistent");
        TestSubscriber stalled = broker.subscriber("prices?marker=true", 1).await(1);
        String kilobyte = "x".repeat(1_000);
        broker.publish(
                "prices",
                IntStream.range(0, 20_000)
                        .mapToObj(i -> event(kilobyte, "id", i % 10))
                        .toArray());
        assertThat(prices.getDepth()).isEqualTo(10);
        assertThat(prices.getMemoryBytes()).isLessThan(TestBroker.MEMORY_BYTES / 6);
        eventually().until(() -> broker.journal.usage().liveBytes() < 20_000);
        assertThat(stalled.grant(2).await(3).told()).element(1).isEqualTo("gap");
        stalled.detach(false);
        eventually().until(() -> prices.getMemoryBytes() < 20_000);
    }

    @Test
    void aFullChannelStillTakesNewValuesOfItsKeys() {
        broker.channel("prices", "keys=id", "capacity=1", "full=reject");
        TestPublisher publisher = broker.publisher("prices");
        publisher
                .send(event(1, "id", "a"), event(2, "id", "b"), event(3, "id", "a"))
                .awaitOutcomes(3);
        assertThat(publisher.rejections()).singleElement().asString().contains("is full");
        assertThat(broker.stored("prices")).containsExactly("3");
    }

    @Test
    void storedEventsFollowALowerDepthButNoOtherKey() {
        broker.channel("blog", "keys=blogID:5");
        post(1, 1, 4);
        broker.catalog.define(TestBroker.settings(Kind.CHANNEL, "blog", "keys=blogID:2"));
        assertThat(broker.stored("blog")).containsExactly("1.3", "1.4");
        StoreSettings other = TestBroker.settings(Kind.CHANNEL, "blog", "keys=author");
        assertThatThrownBy(() -> broker.catalog.define(other)).hasMessageContainingAll("'blogID:2'", "purge them");
        broker.store("blog").purge();
        broker.catalog.define(other);
        assertThat(broker.store("blog").getKeys()).isEqualTo("author:1");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "CHANNEL|keys=id:0|must be from 1",
                "CHANNEL|keys=id:x|no number after",
                "CHANNEL|keys=id,id|given twice",
                "CHANNEL|merge=true|exactly one key, of depth 1",
                "CHANNEL|keys=id:2 merge=true|exactly one key, of depth 1",
                "CHANNEL|keys=a,b merge=true|exactly one key, of depth 1",
                "CHANNEL|keys=id type=transient|keeps no values",
                "QUEUE|keys=id|use a channel"
            })
    void unusableKeysAreRefused(Kind kind, String options, String problem) {
        assertThatThrownBy(() -> TestBroker.settings(kind, "s", options.split(" ")))
                .hasMessageContainingAll("'s'", problem);
    }
}
