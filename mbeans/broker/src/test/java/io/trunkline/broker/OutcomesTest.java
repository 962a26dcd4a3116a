package io.trunkline.broker;

import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.internal.store.Store;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A client is told nothing untrue, whatever the disk or a bug does. */
class OutcomesTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private static Attach durable(String channel) {
        return TestBroker.request(channel, "ann")
                .withSubscription(new Attach.Membership(new Attach.SubscriptionName("app", "audit", true), false));
    }

    @Test
    void aFailedSyncIsUnknownAndTheStoreRecoversByItself() {
        StoreMXBean queue = broker.queue("q");
        broker.queue("other");
        TestPublisher publisher = broker.publisher("q");
        Transaction transaction = broker.begin();
        broker.publisher("other").sendIn(transaction, "committed").awaitOutcomes(1);
        broker.journal.failing = true;
        publisher.send("in doubt").awaitOutcomes(1);
        assertThat(publisher.unknown).singleElement().asString().contains("unknown", "the sync failed");
        assertThat(transaction.commit().join().kind()).isEqualTo(WriteOutcome.Kind.UNKNOWN);
        assertThat(publisher.send("refused").awaitOutcomes(2).rejections()).hasSize(1);
        assertThat(broker.stored("q")).isEmpty();

        broker.journal.failing = false;
        broker.awaitStored("q", "in doubt");
        broker.awaitStored("other", "committed");
        assertThat(publisher.send("later").awaitOutcomes(3).ids()).containsExactly(2L);
        assertThat(queue.getRefused()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatWasHeldAtACrashIsMarkedAndTheRestIsNot(boolean subscription) throws IOException {
        Attach request = subscription ? durable("s") : TestBroker.request("s", "ann");
        broker.subscriber(request, 0).detach(false);
        broker.publish("s", "1", "2", "3");
        broker.subscriber(request, 2).await(2);
        broker.crash();
        broker.restart();
        assertThat(broker.subscriber(request, 9).await(3).counts()).containsExactly(1, 1, 0);
    }

    @Test
    void anEventLeavesOnlyOnceItsMarkIsSynced() {
        broker.publish("q", "1");
        broker.journal.hold();
        TestSubscriber consumer = broker.subscriber("q", 1);
        assertThat(broker.store("q").getConsumerDetails().get(0).unsettled()).isEqualTo(1);
        assertThat(consumer.deliveries()).isEmpty();
        broker.journal.release();
        consumer.await(1);
    }

    @Test
    void aWaitingConsumerCostsNoSecondSync() throws IOException {
        TestSubscriber consumer = broker.subscriber("q", 1);
        long commits = broker.journal.commits.get();
        broker.journal.hold();
        broker.publisher("q").send("1");
        eventually().until(() -> broker.journal.commits.get() > commits);
        broker.pass(100);
        broker.journal.release();
        consumer.await(1);

        assertThat(broker.journal.commits.get() - commits).isEqualTo(1);
        broker.crash();
        assertThat(broker.subscriber("q", 1).await(1).counts()).containsExactly(1);
    }

    @Test
    void aBurstSoonStopsWaitingForItsMarks() {
        broker.publish("q", IntStream.range(0, 900).mapToObj(Integer::toString).toArray());
        TestSubscriber consumer = broker.subscriber("q", 300).await(300);
        consumer.grant(300).await(600);

        broker.journal.hold();
        consumer.grant(300).await(900);
        broker.journal.release();

        assertThat(consumer.counts()).containsOnly(0);
    }

    @Test
    void marksThatRanAheadFallBack() throws IOException {
        broker.publish("q", IntStream.range(0, 40).mapToObj(Integer::toString).toArray());
        TestSubscriber consumer = broker.subscriber("q", 0);
        for (int taken = 1; taken <= 20; taken++) {
            consumer.grant(1).await(taken);
            if (taken % 8 == 0) {
                broker.pass(100);
            }
        }
        broker.pass(100);
        broker.pass(100);
        broker.crash();
        assertThat(broker.subscriber("q", 40).await(40).counts())
                .isEqualTo(IntStream.range(0, 40).mapToObj(i -> i < 20 ? 1 : 0).toList());
    }

    @Test
    void aCloseWithoutSettlingMarksAndAReleaseDoesNot() throws IOException {
        broker.publish("q", "released", "closed", "stopped");
        TestSubscriber first = broker.subscriber("q", 2).await(2);
        first.settle(0, 1, Outcome.RELEASED);
        first.detach(false);
        TestSubscriber second = broker.subscriber("q", 3).await(3);
        assertThat(second.counts()).containsExactly(0, 1, 0);
        second.settle(0, 1, Outcome.RELEASED);
        broker.restart();
        assertThat(broker.subscriber("q", 3).await(3).counts()).containsExactly(0, 2, 1);
    }

    @Test
    void settlementsAreSyncedOnRequest() {
        broker.publish("q", "1");
        TestSubscriber consumer = broker.subscriber("q", 1).await(1);
        broker.journal.hold();
        consumer.settle(0, 1, Outcome.ACCEPTED);
        CompletableFuture<WriteOutcome> synced = consumer.sync();
        assertThat(broker.store("q").getDepth()).isZero();
        assertThat(synced).isNotDone();
        broker.journal.release();
        assertThat(synced.join()).isEqualTo(WriteOutcome.ACCEPTED);
    }

    @Test
    void durableMessagesInMemoryAreCounted() {
        StoreMXBean queue = broker.queue("q", "type=simple");
        broker.publish("q", "durable", TestPublisher.message("not", false, 0));
        assertThat(queue.getDurableInMemory()).isEqualTo(1);
    }

    @Test
    void aDedupIdOutlastsARestartExactlyIfItsEventDoes() throws IOException {
        Message passing = MessageContent.encode("in memory", Map.of(Conventions.DEDUP_ID, "m"), false, 0);
        Message lasting = Messages.event("on disk", Conventions.DEDUP_ID, "d");
        broker.publish("q", lasting, passing);
        broker.crash();
        broker.publish("q", lasting, passing);
        assertThat(broker.stored("q")).containsExactly("on disk", "in memory");
    }

    @Test
    void aTurnThatThrowsCommitsNothingAndTheStoreComesBackWhole() throws IOException {
        broker.publish("q", "on disk", TestPublisher.message("in memory", false, 0), "on disk too");
        TestPublisher publisher = broker.publisher("q");
        TestSubscriber consumer = broker.subscriber("q", 2).await(2);
        broker.journal.throwsOnce.set(true);
        publisher.send("half applied");
        eventually().until(() -> publisher.error != null && consumer.error != null);
        assertThat(publisher.ids()).isEmpty();

        broker.awaitStored("q", "on disk", "in memory", "on disk too");
        assertThat(broker.subscriber("q", 3).await(3).counts()).containsExactly(1, 1, 0);
        broker.crash();
        assertThat(broker.stored("q")).containsExactly("on disk", "on disk too");
    }

    @Test
    void aFailedChannelKeepsItsSubscriptions() {
        TestSubscriber buggy = broker.subscriber(durable("c"), 0);
        broker.publish("c", TestPublisher.message("in memory", false, 0), "on disk");
        buggy.throwing = true;
        buggy.grant(9);
        eventually().until(() -> buggy.error != null);
        broker.awaitStored("c", "in memory", "on disk");
        assertThat(broker.subscriber(durable("c"), 9).await(2).bodies()).containsExactly("in memory", "on disk");
    }

    @Test
    void aTransactionThatTheJournalRefusesIsUndoneInEveryStore() {
        broker.publish("from", "job");
        broker.queue("to");
        Transaction move = broker.begin();
        broker.subscriber("from", 1).await(1).acceptIn(move, 0, 1);
        broker.publisher("to").sendIn(move, "job").awaitOutcomes(1);
        Store failing = broker.catalog.get("to");
        broker.journal.throwsOnce.set(true);
        assertThat(move.commit().join().isAccepted()).isFalse();
        broker.awaitStored("from", "job");
        eventually().until(() -> broker.catalog.get("to") != failing);
        broker.awaitStored("to");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDamagedEventIsSetAsideAndTheRestFlow(boolean restart) throws IOException {
        broker.publish("q", "before", "the damaged one", "after");
        damageLast("the damaged one".getBytes(StandardCharsets.UTF_8));
        if (restart) {
            broker.restart();
        }
        assertThat(broker.subscriber("q", 9).await(2).bodies()).containsExactly("before", "after");
        assertThat(broker.store("q").getDroppedEvents()).isEqualTo(Map.of("damaged", 1L));
        assertThat(broker.store("q").diagnose()).contains("event 2 is set aside");
        broker.restart();
        assertThat(broker.stored("q")).containsExactly("before", "after");
    }

    @Test
    void aDamagedDeliveryMarkMarksEveryEventAndStopsNoStart() throws IOException {
        broker.queue("q");
        broker.publish("q", IntStream.range(0, 300).mapToObj(Integer::toString).toArray());
        broker.subscriber("q", 291).await(291);
        broker.publish("q", "synced after the mark");
        damageLast(ByteBuffer.allocate(Long.BYTES).putLong(291).array());
        broker.restartFrom(broker.journalDirectory());
        broker.publish("q", "new");
        broker.restart();

        List<Integer> counts = broker.subscriber("q", 999).await(302).counts();
        assertThat(counts.subList(0, 301)).containsOnly(1);
        assertThat(counts.get(301)).isZero();
    }

    private void damageLast(byte[] content) throws IOException {
        try (Stream<Path> files = Files.list(broker.journalDirectory())) {
            Path segment = files.filter(it -> it.toString().endsWith(".log"))
                    .findFirst()
                    .orElseThrow();
            int at = Files.readString(segment, StandardCharsets.ISO_8859_1)
                    .lastIndexOf(new String(content, StandardCharsets.ISO_8859_1));
            try (var file = FileChannel.open(segment, StandardOpenOption.WRITE)) {
                file.write(ByteBuffer.wrap(new byte[] {'X'}), at);
            }
        }
    }

    @Test
    void aFailedChannelsSubscriptionKeepsItsNameUntilTheChannelIsDeleted() {
        var name = new Attach.SubscriptionName("app", "audit", true);
        BrokerServices services = broker.router.brokerServices().orElseThrow();
        broker.subscriber(durable("c"), 0);
        Store failing = broker.catalog.get("c");
        failing.execute(() -> {
            throw new IllegalStateException("a bug");
        });
        assertThat(failing.figures()).failsWithin(Duration.ofSeconds(30));

        assertThat(services.findSubscription(name, Caller.inProcess("test"))).isPresent();
        broker.catalog.delete(Kind.CHANNEL, "c");
        assertThat(services.findSubscription(name, Caller.inProcess("test"))).isEmpty();
    }

    @Test
    void aRequestWhoseTurnEndsInAnErrorIsAnswered() {
        broker.queue("q");

        CompletableFuture<?> answer = broker.catalog.get("q").ask(unused -> {
            throw new StackOverflowError();
        });

        assertThat(answer)
                .failsWithin(Duration.ofSeconds(10))
                .withThrowableOfType(ExecutionException.class)
                .withMessageContaining("has failed");
    }

    @Test
    void aSubscriptionThatIsNotDurableEndsIfItsFirstConsumerWasRefused() {
        StoreMXBean channel = broker.channel("c");
        broker.journal.failing = true;
        broker.publisher("c").send("in doubt").awaitOutcomes(1);
        var shared = new Attach.Membership(new Attach.SubscriptionName("", "workers", false), true);

        assertThat(broker.subscriber(TestBroker.request("c", "ann").withSubscription(shared), 1).error)
                .isNotNull();
        broker.journal.failing = false;
        broker.pass(10_000);

        assertThat(channel.getSubscriptions()).isZero();
    }
}
