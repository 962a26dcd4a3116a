package io.trunkline.broker;

import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.internal.store.Store;
import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.broker.spi.admin.StoreObjectNames;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Memory, room and the limit of stores run short, and no harm lasts. */
class ShortagesTest {
    private static final long IDLE_MILLIS = Duration.ofMinutes(10).toMillis();

    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private static Message large(int number) {
        byte[] body = new byte[256 << 10];
        body[0] = (byte) number;
        return TestPublisher.message(body, false, 0);
    }

    private void publishFourBudgets(String address) {
        TestPublisher publisher = broker.publisher(address);
        for (int i = 0; i < 256; i++) {
            publisher.send(large(i)).awaitOutcomes(i + 1);
            assertThat(broker.router.getMemoryUsedBytes()).isLessThan(TestBroker.MEMORY_BYTES);
        }
        assertThat(publisher.ids()).hasSize(256);
    }

    private void assertGetsAll(TestSubscriber subscriber) {
        assertThat(subscriber.await(256).bodies())
                .map(body -> ((byte[]) body)[0] & 0xFF)
                .isEqualTo(IntStream.range(0, 256).boxed().toList());
    }

    @Test
    void aChannelPagesEventsThatAreNotDurableUntilARestart() throws IOException {
        broker.channel("ticks");
        publishFourBudgets("ticks");
        assertGetsAll(broker.subscriber("ticks?after=0", 999));
        broker.restart();
        assertThat(broker.stored("ticks")).isEmpty();
        eventually().until(() -> broker.journal.usage().liveBytes() < 1 << 20);
    }

    @Test
    void aQueuePagesAndFreesTheDiskAsItIsConsumed() {
        publishFourBudgets("q");
        assertGetsAll(broker.subscriber("q", 999).accepting());
        eventually().until(() -> broker.journal.usage().liveBytes() < 1 << 20);
    }

    @ParameterizedTest
    @CsvSource({"block, 1 2", "reject, 1 2", "drop-oldest, 2 3"})
    void maxBytesBoundsAStore(String whenFull, String kept) {
        StoreMXBean queue = broker.queue("q", "maxBytes=600KB", "full=" + whenFull);
        TestPublisher publisher = broker.publisher("q")
                .send(TestPublisher.message(new byte[700 << 10], true, 0))
                .awaitOutcomes(1);
        assertThat(publisher.rejections()).singleElement().asString().contains("raise its max-bytes");
        publisher.send(large(1), large(2), large(3)).awaitOutcomes(whenFull.equals("block") ? 3 : 4);
        assertThat(queue.peek(9)).map(it -> Long.toString(it.id())).containsExactly(kept.split(" "));
        if (whenFull.equals("block")) {
            assertThat(queue.diagnose()).contains("full at its max-bytes");
            broker.subscriber("q", 1).accepting();
            publisher.awaitOutcomes(4);
        }
    }

    private Attach topic(String name) {
        return Attach.to(name, Attach.Wants.CHANNEL, new Caller("ann", "", "app", "app"));
    }

    /** Leaves {@code unused}, and six stores that are not. */
    private void makeStores() {
        broker.subscriber(topic("unused"), 1).detach(false);
        broker.subscriber(topic("attended"), 1);
        broker.subscriber(
                        topic("subscribed")
                                .withSubscription(
                                        new Attach.Membership(new Attach.SubscriptionName("app", "s", true), false)),
                        1)
                .detach(false);
        broker.publish("holding", "1");
        broker.queue("created");
        broker.subscriber("changed", 0).detach(false);
        broker.store("changed").setCapacity(5);
        broker.publisher("in a transaction")
                .sendIn(broker.begin(), "1")
                .awaitOutcomes(1)
                .detach();
        broker.pass(0);
    }

    private List<String> names() {
        return broker.catalog.all().stream().map(it -> it.settings().name()).toList();
    }

    @Test
    void unusedStoresOfFirstUseGoAfterAWhile() throws IOException {
        makeStores();
        broker.wallStep.addAndGet(2 * IDLE_MILLIS);
        broker.pass(IDLE_MILLIS - 1_000);
        assertThat(names()).hasSize(7);
        broker.pass(1_000);
        eventually().untilAsserted(() -> assertThat(names()).hasSize(6).doesNotContain("unused"));
        broker.restart();
        assertThat(names()).hasSize(6);
    }

    @Test
    void noStoreGoesWhileFirstUseWouldNotMakeItAgain() throws IOException {
        broker.mostStores = 1;
        broker.restart();
        broker.subscriber("q", 0).detach(false);
        broker.catalog.setAutoCreate(() -> false);
        broker.pass(0);
        broker.pass(IDLE_MILLIS);

        assertThatThrownBy(() -> broker.queue("another")).hasMessageContaining("limit of 1");
        assertThat(names()).containsExactly("q");
    }

    @ParameterizedTest
    @CsvSource({"type,mixed", "ttl,7d", "capacity,5", "maxBytes,1MB"})
    void aChannelOfFirstUseKeepsEventsOnceItIsToldWhatToKeep(String setting, String value) {
        broker.subscriber(topic("ticks"), 0).detach(false);

        broker.catalog.update("ticks", old -> SettingsText.forUpdate(old, Map.of(setting, value))
                .applyTo(old));
        broker.publish("ticks", "1");
        broker.pass(1_000);

        assertThat(broker.store("ticks").isAutoCreated()).isFalse();
        broker.awaitStored("ticks", "1");
    }

    @Test
    void unusedStoresGoAtOnceAtTheLimit() throws IOException {
        broker.mostStores = 7;
        broker.restart();
        makeStores();
        for (int i = 0; i < 20; i++) {
            TestSubscriber passing = broker.subscriber(topic("t" + i), 1);
            assertThat(passing.error).isNull();
            passing.detach(false);
            broker.store("t" + i).getDepth();
        }
        assertThat(broker.subscriber(topic("last"), 1).error).isNull();
        assertThat(broker.subscriber(topic("one too many"), 1).error.description())
                .contains("limit of 7");
        assertThat(names()).contains("attended", "subscribed", "holding", "created", "changed", "in a transaction");
    }

    @Test
    void aLinkThatComesAsItsStoreGoesGetsANewOne() {
        broker.subscriber("q", 0).detach(false);
        Store going = broker.catalog.get("q");
        broker.pass(0);
        broker.pass(IDLE_MILLIS);
        eventually().until(() -> names().isEmpty());
        var publisher = new TestPublisher();
        going.attach(TestBroker.request("q", "ann"), publisher);
        publisher.send("1").awaitOutcomes(1);
        assertThat(broker.stored("q")).containsExactly("1");
    }

    @Test
    void aStoreThatFailsWhileItPagesComesBackWithEveryBody() {
        TestPublisher publisher = broker.publisher("q").send(large(0)).awaitOutcomes(1);
        Store failing = broker.catalog.get("q");
        broker.journal.throwsOnce.set(true);
        for (int sent = 1; publisher.error == null; sent++) {
            int outcomes = sent + 1;
            publisher.send(large(sent));
            eventually().until(() -> publisher.ids().size() == outcomes || publisher.error != null);
        }
        eventually().until(() -> broker.catalog.get("q") != failing);
        // The address leads to the failed store for a moment longer. The new MBean comes after the new address.
        eventually().until(() -> broker.server.isRegistered(StoreObjectNames.of(failing.settings())));

        int accepted = publisher.ids().size();
        assertThat(broker.subscriber("q", accepted).await(accepted).ids()).isEqualTo(publisher.ids());
    }

    @Test
    void maxBytesBoundsTheValuesOfAChannelsKeys() {
        StoreMXBean channel = broker.channel("c", "keys=id", "maxBytes=1000", "full=reject");
        broker.publish("c", Messages.event("small", "id", "a"), Messages.event("small", "id", "b"));
        Message largeA = Messages.event(new byte[600], "id", "a");
        Message largeB = Messages.event(new byte[600], "id", "b");
        broker.publish("c", largeA, largeA);

        assertThat(broker.publisher("c").send(largeB).awaitOutcomes(1).rejections())
                .singleElement()
                .asString()
                .contains("full at its max-bytes");
        Transaction growing = broker.begin();
        broker.publisher("c").sendIn(growing, largeB).awaitOutcomes(1);
        assertThat(growing.commit().join().kind()).isEqualTo(WriteOutcome.Kind.REFUSED);
        assertThat(channel.getStoredBytes()).isLessThan(1_000);
    }

    @Test
    void maxBytesStopsDeltasOnceTheyHavePassedIt() {
        broker.channel("c", "keys=id", "merge", "maxBytes=1000", "full=reject");
        broker.publish("c", Messages.event(null, "id", "a"));
        String text = "x".repeat(600);

        TestPublisher publisher = broker.publisher("c")
                .send(
                        Messages.delta("id", "a", "one", text),
                        Messages.delta("id", "a", "one", text),
                        Messages.delta("id", "a", "two", text),
                        Messages.delta("id", "a", "three", text),
                        Messages.event(null, "id", "a"))
                .awaitOutcomes(5);

        assertThat(publisher.rejections()).singleElement().asString().contains("full at its max-bytes");
        assertThat(broker.store("c").getStoredBytes()).isLessThan(100);
    }

    @Test
    void anUnusedStoreThatWasSparedOnceGoesLater() {
        broker.subscriber("failures", 0).detach(false);
        broker.queue("q", "dead=failures");
        broker.subscriber("witness", 0).detach(false);
        broker.pass(0);
        broker.pass(IDLE_MILLIS);
        eventually().untilAsserted(() -> assertThat(names()).containsExactly("failures", "q"));

        broker.catalog.delete(Kind.QUEUE, "q");
        broker.pass(IDLE_MILLIS);

        eventually().untilAsserted(() -> assertThat(names()).isEmpty());
    }
}
