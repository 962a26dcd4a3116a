package io.trunkline.cluster;

import static io.trunkline.broker.Messages.identified;
import static io.trunkline.broker.TestBroker.eventually;
import static io.trunkline.cluster.TestGroup.stored;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.Messages;
import io.trunkline.broker.RunningBroker;
import io.trunkline.broker.StoreMXBean;
import io.trunkline.broker.TestPublisher;
import io.trunkline.broker.TestSubscriber;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a store takes for a message that it has had before. */
class DuplicatesTest {
    @RegisterExtension
    final TestGroup group = new TestGroup();

    private StoreMXBean queue;

    @BeforeEach
    void elect() throws IOException {
        group.elect();
        queue = group.queue("q");
    }

    private static TestPublisher connection(RunningBroker node, String container, long connectionId, boolean sole) {
        var publisher = new TestPublisher();
        node.router.attach(
                Attach.to(
                        "q",
                        Attach.Wants.ANY,
                        new Caller(Caller.ANONYMOUS, "", container, container, connectionId, sole)),
                publisher);
        return publisher;
    }

    private void sendAndEnd(EndCause cause, Object... messages) {
        connection(group.a, "app", 1, false)
                .send(messages)
                .awaitOutcomes(messages.length)
                .detach(cause);
        eventually().until(() -> queue.getPublishers() == 0);
    }

    private static Message withDedupId(Object id, String body) {
        return Messages.event(body, Conventions.DEDUP_ID, id);
    }

    @Test
    void theSameIdsWithOtherBodiesAreStored() {
        sendAndEnd(EndCause.CLIENT_LOST, identified("1", "a"), identified("2", "b"));
        connection(group.a, "app", 2, false)
                .send(identified("1", "c"), identified("2", "d"))
                .awaitOutcomes(2);
        assertThat(stored(queue)).containsExactly("a", "b", "c", "d");
    }

    @Test
    void theSameMessageIsStoredAgainUnlessItsConnectionWasLost() {
        Message message = identified("1", "job");
        sendAndEnd(EndCause.CLIENT_REQUEST, message, message);
        connection(group.a, "app", 2, false).send(message).awaitOutcomes(1);
        TestPublisher beside =
                connection(group.b, "app", 3, false).send(message).awaitOutcomes(1);
        beside.detach(EndCause.CLIENT_LOST);
        eventually().until(() -> queue.getPublishers() == 1);
        connection(group.b, "other", 4, false).send(message).awaitOutcomes(1);
        assertThat(stored(queue)).hasSize(5);
        assertThat(queue.getRepeated()).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"CLIENT_LOST", "NODE"})
    void aResendIsRecognisedOnceThroughAnotherNodeAndLeader(EndCause cause) throws IOException {
        sendAndEnd(cause, identified("1", "first"));
        queue.purge();
        group.elect();
        TestPublisher again =
                connection(group.b, "app", 2, false).send(identified("1", "first"), identified("2", "second"));
        assertThat(again.awaitOutcomes(2).ids()).containsExactly(1L, 2L);
        assertThat(stored(queue)).containsExactly("second");

        again.send(identified("1", "first")).awaitOutcomes(3);
        assertThat(stored(queue)).containsExactly("second", "first");
    }

    @Test
    void aClientWithOneConnectionAtATimeIsBelievedBeforeItsOldNodeNotices() {
        connection(group.a, "jms", 1, true).send(identified("1", "job")).awaitOutcomes(1);
        assertThat(connection(group.b, "jms", 2, true)
                        .send(identified("1", "job"))
                        .awaitOutcomes(1)
                        .ids())
                .containsExactly(1L);
        assertThat(stored(queue)).containsExactly("job");
    }

    @Test
    void nothingIsSkippedInATransaction() {
        sendAndEnd(EndCause.CLIENT_LOST, identified("1", "job"));
        Transaction move = TestGroup.begin(group.a);
        connection(group.a, "app", 2, false)
                .sendIn(move, identified("1", "job"))
                .awaitOutcomes(1);
        assertThat(move.commit().join()).isEqualTo(WriteOutcome.ACCEPTED);
        assertThat(stored(queue)).containsExactly("job", "job");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDedupIdKeepsOnlyTheFirstMessageOnEitherSide(boolean clustered) throws IOException {
        group.a.broker.createQueue("d", "", "", 0, "", "", 10, clustered);
        StoreMXBean store = TestGroup.store(group.a, "Queue", "d");
        TestPublisher publisher = TestGroup.publisher(group.a, "d")
                .send(withDedupId("x", "first"), withDedupId(7L, "second"))
                .awaitOutcomes(2);
        group.elect();
        publisher.send(
                withDedupId("x", "again"),
                Messages.event("as for Artemis", "_AMQ_DUPL_ID", "x"),
                withDedupId("7", "third"));
        assertThat(publisher.awaitOutcomes(5).ids()).containsExactly(1L, 2L, 1L, 1L, 3L);

        Transaction repeat = TestGroup.begin(group.a);
        publisher.sendIn(repeat, "beside", withDedupId("x", "in a transaction")).awaitOutcomes(7);
        assertThat(repeat.commit().join().error().description()).contains("same trunkline_dedup_id");
        Transaction fresh = TestGroup.begin(group.a);
        publisher.sendIn(fresh, withDedupId("y", "fourth")).awaitOutcomes(8);
        assertThat(fresh.commit().join()).isEqualTo(WriteOutcome.ACCEPTED);
        publisher.send(withDedupId("y", "again")).awaitOutcomes(9);
        assertThat(stored(store)).containsExactly("first", "second", "third", "fourth");
    }

    @Test
    void aDeadEventWithADedupIdCanBeSentBack() {
        TestPublisher publisher =
                TestGroup.publisher(group.a, "q").send(withDedupId("x", "job")).awaitOutcomes(1);
        TestSubscriber consumer = TestGroup.subscriber(group.a, "q", 1).await(1);
        consumer.settle(0, 1, Outcome.REJECTED);
        Message dead = TestGroup.subscriber(group.b, "q/dead", 1)
                .await(1)
                .deliveries()
                .get(0)
                .message();
        publisher.send(dead).awaitOutcomes(2);
        assertThat(stored(queue)).containsExactly("job");
    }
}
