package io.trunkline.broker;

import static io.trunkline.broker.Messages.deletion;
import static io.trunkline.broker.Messages.delta;
import static io.trunkline.broker.Messages.event;
import static io.trunkline.broker.TestBroker.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MergeTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private StoreMXBean prices;

    @BeforeEach
    void createChannel() {
        prices = broker.channel("prices", "keys=id", "merge=true");
    }

    @Test
    void stockSubscribersGetWholeEventsAndOthersOnlyTheChanges() {
        TestSubscriber stock = broker.subscriber("prices", 10);
        TestSubscriber thrifty = broker.subscriber("prices?delta=true", 10);
        broker.publish(
                "prices",
                event("body", "id", "a", "bid", 1, "ask", 2),
                delta("id", "a", "bid", 3, "new", true),
                delta("id", "a", Conventions.REMOVE, " ask , unknown"),
                event(null, "id", "a", "only", 1));
        assertThat(stock.await(4).told())
                .containsExactly("ask=2 bid=1 id=a", "ask=2 bid=3 id=a new=true", "bid=3 id=a new=true", "id=a only=1");
        assertThat(stock.bodies()).containsExactly("body", "body", "body", null);
        assertThat(thrifty.await(4).told())
                .containsExactly(
                        "ask=2 bid=1 id=a",
                        "bid=3 delta=true id=a new=true",
                        "delta=true id=a remove= ask , unknown",
                        "id=a only=1");
    }

    @Test
    void aSubscriberWhoResumesGetsEachKeyWholeFirst() {
        broker.publish("prices", event(null, "id", "a", "bid", 1, "ask", 2));
        TestSubscriber resumed = broker.subscriber("prices?delta=true&after=1", 10);
        broker.publish("prices", delta("id", "a", "bid", 3), delta("id", "a", "bid", 4));
        assertThat(resumed.await(2).told()).containsExactly("ask=2 bid=3 id=a", "bid=4 delta=true id=a");
    }

    @Test
    void aKeyComesWholeAfterConflation() {
        broker.publish("prices", event(null, "id", "a", "bid", 1, "ask", 2));
        TestSubscriber slow =
                broker.subscriber("prices?delta=true&conflate=true", 1).await(1);
        broker.publish("prices", delta("id", "a", "ask", 5), delta("id", "a", "bid", 4));
        slow.grant(10).await(2);
        broker.publish("prices", delta("id", "a", "bid", 6));
        assertThat(slow.await(3).told()).endsWith("ask=5 bid=4 id=a", "bid=6 delta=true id=a");
    }

    @Test
    void aMergedValueSurvivesACrashAndIsMergedIntoAgainFromTheDisk() throws IOException {
        Message notDurable =
                MessageContent.encode(null, Messages.fields("id", "a", "bid", 2, Conventions.DELTA, true), false, 0);
        broker.publish("prices", event(null, "id", "a", "bid", 1, "ask", 1), notDurable);
        broker.crash();
        broker.publish("prices", delta("id", "a", "ask", 3));
        assertThat(broker.store("prices").value("a").properties()).isEqualTo(Map.of("id", "a", "bid", "2", "ask", "3"));
    }

    @Test
    void theFirstOfTwoPropertiesWithTheKeysNameCounts() throws IOException {
        byte[] twice = delta("id", "a", "iD", 1.5, "bid", 2).bytes();
        twice[new String(twice, ISO_8859_1).indexOf("iD") + 1] = 'd';
        broker.publish("prices", event(null, "id", "a"), Message.parse(twice));
        broker.restart();
        assertThat(broker.store("prices").value("a").properties()).isEqualTo(Map.of("id", "a", "bid", "2"));
    }

    @Test
    void smallDeltasOnALargeValueWaitForTheDiskInsteadOfPilingUp() {
        broker.publish("prices", event(null, "id", "a", "bulk", "x".repeat(300_000)));
        TestPublisher publisher = broker.publisher("prices");
        eventually().until(() -> publisher.credit() >= 200);
        broker.journal.hold();
        publisher.send(Collections.nCopies(200, delta("id", "a", "bid", 1)).toArray());
        assertThat(broker.store("prices").getDepth()).isEqualTo(1);
        assertThat(broker.catalog.get(Kind.CHANNEL, "prices").figures().join().waiting())
                .isGreaterThan(180);
        broker.journal.release();
        assertThat(publisher.awaitOutcomes(200).rejections()).isEmpty();
    }

    static Stream<Arguments> brokenRules() {
        return Stream.of(
                Arguments.of(event(null, "bid", 1), "it has no key 'id'"),
                Arguments.of(event(null, "id", 1.5), "its key 'id' must be a text"),
                Arguments.of(event(null, "id", "x".repeat(1_025)), "may have 1024"),
                Arguments.of(event(null, Conventions.DELETE, true), "it has no key 'id'"),
                Arguments.of(event(null, "id", "a", Conventions.SUBJECTS, "ann"), "cannot be addressed to subjects"),
                Arguments.of(Messages.delayed(null, Long.MAX_VALUE, "id", "a"), "cannot have a delivery delay"),
                Arguments.of(delta("id", "unknown", "bid", 1), "no snapshot of key 'unknown'"),
                Arguments.of(event("body", "id", "a", Conventions.DELTA, true), "a delta cannot have a body"),
                Arguments.of(delta("id", "a", "book", List.of(1)), "flat properties only, and 'book'"),
                Arguments.of(event(null, "id", "a", "book", Map.of()), "flat properties only, and 'book'"),
                Arguments.of(delta("id", "a", Conventions.REMOVE, "id"), "cannot remove the key"),
                Arguments.of(event(null, "id", "a", Conventions.REMOVE, "bid"), "needs trunkline_delta"),
                Arguments.of(event(null, "id", "a", Conventions.DELTA, "true"), "must be a boolean"),
                Arguments.of(delta("id", "a", Conventions.DELETE, true), "both a delta and a delete"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("brokenRules")
    void aRejectionNamesTheRuleAndChangesNothing(Message message, String rule) {
        TestPublisher publisher = broker.publisher("prices");
        publisher
                .send(event(null, "id", "a", "bid", 0), message, event(null, "id", "b"))
                .awaitOutcomes(3);
        assertThat(publisher.rejections()).singleElement().asString().contains("channel 'prices'", rule);
        assertThat(publisher.ids()).containsExactly(1L, 2L);
        assertThat(prices.value("a").properties()).isEqualTo(Map.of("id", "a", "bid", "0"));
    }

    @Test
    void aStoreWithoutAKeyRefusesWhatNeedsOne() {
        broker.channel("news");
        assertThat(broker.publisher("news")
                        .send(delta("id", 1), deletion("id", 1))
                        .awaitOutcomes(2)
                        .rejections())
                .satisfiesExactly(
                        first -> assertThat(first).contains("needs a channel that merges"),
                        second -> assertThat(second).contains("needs a channel with a key"));
        assertThat(broker.subscriber("news?conflate=true", 0).error.description())
                .contains("has no key");
        assertThat(broker.subscriber("absent?delta=true", 0).error.condition()).isEqualTo("amqp:not-found");
        for (String address : List.of("news?keyed=true", "absent?keyed=true")) {
            TestPublisher careful = broker.publisher(address);
            eventually().until(() -> careful.error != null);
        }
        broker.publish("prices?keyed=true", event(null, "id", "a"));
        assertThat(broker.subscriber("prices?delta=yes", 0).error.description()).contains("true or false");
    }
}
