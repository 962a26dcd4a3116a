package io.trunkline.broker;

import static io.trunkline.broker.Messages.delta;
import static io.trunkline.broker.Messages.event;
import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private Transaction begin() {
        return broker.router.brokerServices().orElseThrow().begin();
    }

    private void send(Transaction transaction, String address, Object... bodies) {
        broker.publisher(address)
                .sendIn(transaction, bodies)
                .awaitOutcomes(bodies.length)
                .detach();
    }

    @Test
    void nothingShowsBeforeTheCommitIsSyncedAndThenAllDoes() throws IOException {
        broker.channel("news");
        broker.publish("in", "order");
        broker.queue("out");
        TestSubscriber watcher = broker.subscriber("news", 9);
        Transaction transaction = begin();
        TestSubscriber consumer = broker.subscriber("in", 1).await(1);
        consumer.acceptIn(transaction, 0, 1);
        consumer.detach(false);
        send(transaction, "out", "invoice");
        send(transaction, "news", "sold");
        broker.journal.hold();
        long before = broker.journal.commits.get();
        CompletableFuture<WriteOutcome> commit = transaction.commit();
        eventually().until(() -> broker.journal.commits.get() > before);
        assertThat(broker.stored("out")).isEmpty();
        assertThat(watcher.bodies()).isEmpty();
        assertThat(commit).isNotDone();
        broker.journal.release();
        assertThat(commit.join()).isEqualTo(WriteOutcome.ACCEPTED);
        assertThat(broker.journal.commits.get()).as("one batch").isEqualTo(before + 1);
        watcher.await(1);
        broker.crash();
        assertThat(Stream.of("in", "out", "news").map(broker::stored))
                .containsExactly(List.of(), List.of("invoice"), List.of("sold"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"work", "news?after=0"})
    void aRollbackDropsSendsAndRedeliversInOrder(String address) {
        TestSubscriber consumer = broker.subscriber(address, 2);
        broker.publish(address.split("\\?")[0], 1, 2, 3);
        Transaction transaction = begin();
        consumer.await(2).acceptIn(transaction, 0, 2);
        send(transaction, "out", "never");
        broker.pass(0);
        transaction.rollBack(EndCause.CLIENT_REQUEST).join();
        assertThat(consumer.grant(3).await(5).bodies()).containsExactly(1, 2, 1, 2, 3);
        assertThat(consumer.deliveries()).extracting(Delivery::deliveryCount).containsExactly(0, 0, 1, 1, 0);
        assertThat(broker.store("out").getLastEventId()).isZero();
    }

    @Test
    void oneStoreWithoutRoomFailsItAllAndFreesWhatOthersReserved() {
        broker.queue("roomy", "capacity=1");
        broker.queue("small", "capacity=1", "full=reject");
        Transaction transaction = begin();
        send(transaction, "roomy", "a");
        send(transaction, "small", "b", "c");
        assertThat(transaction.commit().join().error().description()).contains("queue 'small' is full");
        broker.publish("roomy", "fits");
        assertThat(Stream.of("roomy", "small").map(broker::stored)).containsExactly(List.of("fits"), List.of());
    }

    @Test
    void aRejectedSendOrADeletedStoreFailsTheCommit() {
        broker.channel("prices", "keys=id");
        Transaction keyless = begin();
        send(keyless, "out", "a");
        send(keyless, "prices", "no key");
        assertThat(keyless.commit().join().error().description()).contains("no key 'id'");
        Transaction orphan = begin();
        send(orphan, "out", "b");
        send(orphan, "doomed", "c");
        broker.catalog.delete(Kind.QUEUE, "doomed");
        assertThat(orphan.commit().join().error().description()).contains("was deleted");
        assertThat(broker.stored("out")).isEmpty();
    }

    @Test
    void deltasAreMergedIntoValuesOnDiskAndIntoTheTransactionsOwn() throws IOException {
        broker.channel("prices", "keys=id", "merge=true");
        broker.publish("prices", event(null, "id", "a", "bid", 1));
        broker.restart();
        Transaction transaction = begin();
        send(transaction, "prices", delta("id", "a", "ask", 2), event(null, "id", "b"), delta("id", "b", "ask", 3));
        assertThat(transaction.commit().join()).isEqualTo(WriteOutcome.ACCEPTED);
        assertThat(broker.subscriber("prices", 9).await(2).told()).containsExactly("ask=2 bid=1 id=a", "ask=3 id=b");
        Transaction baseless = begin();
        send(baseless, "prices", Messages.deletion("id", "a"), delta("id", "a", "ask", 4));
        assertThat(baseless.commit().join().error().description()).contains("no snapshot");
    }

    @Test
    void aTransactionCannotGrowItsOwnValuePastTheLimit() {
        broker.channel("prices", "keys=id", "merge=true");
        String overHalf = "v".repeat((int) TestBroker.MEMORY_BYTES / 8 * 2 / 3);
        Transaction transaction = begin();
        send(transaction, "prices", event(null, "id", "a", "bid", overHalf), delta("id", "a", "ask", overHalf));
        assertThat(transaction.commit().join().error().description()).contains("send a smaller snapshot");
    }

    @Test
    void concurrentTransactionsOverTheSameStoresAreWholeInEveryCopyOfTheJournal() throws IOException {
        List<String> stores = List.of("a", "b", "c");
        Map<String, TestPublisher> publishers = new HashMap<>();
        stores.forEach(name ->
                publishers.put(name, broker.publisher(name).send("plain").awaitOutcomes(1)));
        var random = new Random(1);
        List<Transaction> transactions = new ArrayList<>();
        for (int i = 0; i < 600; i++) {
            Transaction transaction = begin();
            List<String> order = new ArrayList<>(stores);
            Collections.shuffle(order, random);
            for (String name : order) {
                publishers.get(name).sendIn(transaction, i);
            }
            transactions.add(transaction);
        }
        List<CompletableFuture<WriteOutcome>> commits =
                transactions.stream().map(Transaction::commit).toList();
        assertThat(commits.get(100).join()).isEqualTo(WriteOutcome.ACCEPTED);
        broker.crash();
        assertThat(broker.stored("a"))
                .contains("100")
                .isEqualTo(broker.stored("b"))
                .isEqualTo(broker.stored("c"));
        eventually().until(() -> commits.stream().allMatch(CompletableFuture::isDone));
    }
}
