package io.trunkline.cluster;

import static io.trunkline.broker.TestBroker.eventually;
import static io.trunkline.cluster.TestGroup.begin;
import static io.trunkline.cluster.TestGroup.publisher;
import static io.trunkline.cluster.TestGroup.store;
import static io.trunkline.cluster.TestGroup.stored;
import static io.trunkline.cluster.TestGroup.subscriber;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.Messages;
import io.trunkline.broker.StoreMXBean;
import io.trunkline.broker.TestBroker;
import io.trunkline.broker.TestPublisher;
import io.trunkline.broker.TestSubscriber;
import io.trunkline.cluster.TestGroup.Fate;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Links to clustered stores across a change of leader. */
@Tag("slow")
class FailoverTest {
    @RegisterExtension
    final TestGroup group = new TestGroup();

    private StoreMXBean queue;

    @BeforeEach
    void elect() throws IOException {
        group.elect();
        queue = group.queue("q");
    }

    private static List<Integer> counts(TestSubscriber subscriber) {
        return subscriber.deliveries().stream().map(Delivery::deliveryCount).toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"UNHEARD", "LOST"})
    void publishesInDoubtAreStoredOnceUnderUnbrokenIds(Fate fate) throws IOException {
        TestPublisher publisher = publisher(group.b, "q").send("one").awaitOutcomes(1);
        group.decide(fate);
        publisher.send("two", "three");
        group.awaitHangingCommit();
        group.depose();
        publisher.send(TestPublisher.message("not durable", false, 0));
        assertThat(publisher.ids()).containsExactly(1L);

        group.elect();
        assertThat(publisher.awaitOutcomes(4).ids()).containsExactly(1L, 2L, 3L, 4L);
        assertThat(queue.getRepeated()).isEqualTo(fate == Fate.UNHEARD ? 2 : 0);
        group.elect();
        assertThat(stored(queue)).containsExactly("one", "two", "three", "not durable");
        assertThat(publisher.error).isNull();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRefusalThatWasNotHeardStandsOnceALaterMessageIsStored(boolean withIds) throws IOException {
        group.a.broker.createChannel("c", "persistent", "", 1, "reject", "", "", false, true);
        StoreMXBean channel = store(group.a, "Channel", "c");
        Function<String, Object> message = body -> withIds ? Messages.identified(body, body) : body;
        TestPublisher publisher = publisher(group.b, "c").send("one").awaitOutcomes(1);
        group.loseAnswersTo(group.b);
        publisher.send(message.apply("two"), message.apply("three"));
        eventually().until(() -> channel.getRefused() == 2);
        channel.setCapacity(10);
        publisher.send(message.apply("four"));
        eventually().until(() -> channel.getPublished() == 2);

        group.elect();
        publisher.send(message.apply("five")).awaitOutcomes(5);

        assertThat(stored(channel)).containsExactly("one", "four", "five");
        assertThat(publisher.ids()).containsExactly(1L, 2L, 3L);
        assertThat(publisher.rejections()).hasSize(2).allMatch(it -> it.contains("send it again"));
    }

    /** A listener rejects what has no outcome when a link closes for a deleted store. */
    @Test
    void whatAnEarlierLineCarriedIsUnknownWhenItsStoreHasBeenDeleted() {
        TestPublisher publisher = publisher(group.b, "q").send("answered").awaitOutcomes(1);
        group.loseAnswersTo(group.b);
        publisher.send("stored", "and consumed");
        subscriber(group.a, "q", 3).accepting().await(3);
        group.disconnect(group.b);
        publisher.send("never sent");
        group.a.broker.deleteQueue("q");

        group.connect(group.b);
        eventually().until(() -> publisher.error != null);

        assertThat(publisher.error.condition()).isEqualTo("amqp:resource-deleted");
        assertThat(publisher.unknown).hasSize(2).allMatch(it -> it.contains("'q' was deleted"));
        assertThat(publisher.ids()).containsExactly(1L);
    }

    @Test
    void aConsumerKeepsWhatItHoldsAndSettlesItWithTheNextLeader() throws IOException {
        publisher(group.a, "q").send("1", "2", "3", "4", "5").awaitOutcomes(5);
        TestSubscriber consumer = subscriber(group.b, "q", 4).await(4);
        consumer.settle(1, 1, Outcome.ACCEPTED);
        eventually().until(() -> queue.getDepth() == 4);
        group.depose();
        consumer.settle(0, 1, Outcome.ACCEPTED);
        group.elect();
        consumer.settle(3, 1, Outcome.ACCEPTED);
        consumer.grant(1).await(5).settle(4, 1, Outcome.ACCEPTED);

        eventually().untilAsserted(() -> assertThat(stored(queue)).containsExactly("3"));
        assertThat(consumer.bodies()).containsExactly("1", "2", "3", "4", "5");
        assertThat(counts(consumer)).containsOnly(0);
    }

    @Test
    void whatALostNodeHeldComesAgainFlaggedAndTheRestDoesNot() throws IOException {
        publisher(group.a, "q").send("1", "2", "3").awaitOutcomes(3);
        TestSubscriber cutOff = subscriber(group.b, "q", 2).await(2);
        group.elect(group.a);
        TestSubscriber heir = subscriber(group.a, "q", 10).await(3);
        assertThat(counts(heir)).containsExactly(1, 1, 0);

        group.connect(group.b);
        Transaction late = begin(group.b);
        cutOff.acceptIn(late, 0, 1);
        assertThat(late.commit().join().kind()).isEqualTo(WriteOutcome.Kind.REFUSED);
        assertThat(queue.getDepth()).isEqualTo(3);
    }

    @Test
    void aLeaderWithoutAMajorityHandsOutNothing() throws IOException {
        publisher(group.a, "q").send("1").awaitOutcomes(1);
        group.decide(Fate.LOST);
        TestSubscriber consumer = subscriber(group.a, "q", 1);
        group.awaitHangingCommit();
        assertThat(queue.getDelivered()).isZero();
        group.depose();
        assertThat(consumer.deliveries()).isEmpty();
        assertThat(queue.diagnose()).contains("accepts and delivers nothing", "the test has no leader");
        assertThat(queue.getType()).isEqualTo("mixed");

        group.elect();
        assertThat(counts(consumer.await(1))).containsExactly(0);
    }

    @Test
    void aSubscriberOfAChannelMadeByFirstUseMissesNothing() throws IOException {
        var topic = Attach.to("t", Attach.Wants.CHANNEL, new Caller(Caller.ANONYMOUS, "", "c", "c"));
        TestSubscriber plain = subscriber(group.b, topic, 1).accepting();
        TestSubscriber shared = subscriber(
                        group.b,
                        topic.withSubscription(
                                new Attach.Membership(new Attach.SubscriptionName("", "s", false), true)),
                        1)
                .accepting();
        TestPublisher publisher = publisher(group.a, "t").send("1", "2").awaitOutcomes(2);
        plain.await(1);
        shared.await(1);
        eventually().until(() -> store(group.a, "Channel", "t").getDepth() == 1);
        group.elect(group.a);
        publisher.send("3").awaitOutcomes(3);
        group.connect(group.b);

        assertThat(plain.grant(9).await(3).bodies()).containsExactly("1", "2", "3");
        assertThat(shared.grant(9).await(3).bodies()).containsExactly("1", "2", "3");
        assertThat(store(group.b, "Channel", "t").isClustered()).isTrue();
    }

    @ParameterizedTest
    @EnumSource(names = {"UNHEARD", "LOST"})
    void aCommitInDoubtGetsItsTrueOutcome(Fate fate) throws IOException {
        StoreMXBean target = group.queue("target");
        publisher(group.a, "q").send("job").awaitOutcomes(1);
        TestSubscriber consumer = subscriber(group.b, "q", 1).await(1);
        Transaction move = begin(group.b);
        consumer.acceptIn(move, 0, 1);
        publisher(group.b, "target").sendIn(move, "job").awaitOutcomes(1);
        group.decide(fate);
        CompletableFuture<WriteOutcome> outcome = move.commit();
        group.awaitHangingCommit();
        group.elect();

        boolean committed = fate == Fate.UNHEARD;
        assertThat(outcome.join().isAccepted()).isEqualTo(committed);
        assertThat(target.getDepth()).isEqualTo(committed ? 1 : 0);
        assertThat(queue.getDepth()).isEqualTo(committed ? 0 : 1);
    }

    @Test
    void anOpenTransactionIsRolledBackAndItsLinkCarriesOn() throws IOException {
        Transaction open = begin(group.b);
        TestPublisher publisher = publisher(group.b, "q").sendIn(open, "before").awaitOutcomes(1);
        group.elect();
        publisher.sendIn(open, "after").send("plain").awaitOutcomes(3);

        assertThat(open.commit().join().error().description()).contains("leader");
        assertThat(stored(queue)).containsExactly("plain");
    }

    @Test
    void aBrokenLineToTheSameLeaderLosesAndRepeatsNothing() {
        TestPublisher publisher = publisher(group.b, "q").send("1", "2").awaitOutcomes(2);
        TestSubscriber consumer = subscriber(group.b, "q", 10).await(2);
        group.disconnect(group.b);
        publisher.send("3");
        group.connect(group.b);

        assertThat(consumer.await(3).accepting().bodies()).containsExactly("1", "2", "3");
        eventually().until(() -> queue.getDepth() == 0);
    }

    @Test
    void whatASubscriberGaveBackOrHadInATransactionComesAgain() throws IOException {
        group.a.broker.createChannel("c", "", "", 0, "", "", "", false, true);
        publisher(group.a, "c").send("committed", "open", "released").awaitOutcomes(3);
        TestSubscriber subscriber = subscriber(group.b, "c?after=0", 3).await(3);
        Transaction first = begin(group.b);
        subscriber.acceptIn(first, 0, 1);
        assertThat(first.commit().join()).isEqualTo(WriteOutcome.ACCEPTED);
        Transaction second = begin(group.b);
        subscriber.acceptIn(second, 1, 1);
        subscriber.settle(2, 1, Outcome.RELEASED);
        group.elect();

        assertThat(second.commit().join().kind()).isEqualTo(WriteOutcome.Kind.REFUSED);
        assertThat(subscriber.grant(9).await(5).bodies()).endsWith("open", "released");
    }

    @Test
    void aTransactionThatCannotCommitKeepsItsEventsUntilItEnds() throws IOException {
        TestPublisher publisher = publisher(group.b, "q");
        Transaction doomed = begin(group.b);
        publisher.sendIn(doomed, "never").awaitOutcomes(1);
        group.elect();
        publisher.send("first").awaitOutcomes(2);
        TestSubscriber consumer = subscriber(group.b, "q", 9).await(1);
        consumer.acceptIn(doomed, 0, 1);
        publisher.send("second");
        assertThat(consumer.await(2).bodies()).containsExactly("first", "second");

        assertThat(doomed.commit().join().kind()).isEqualTo(WriteOutcome.Kind.REFUSED);
        assertThat(counts(consumer.await(3))).containsExactly(0, 0, 1);
    }

    @Test
    void aLeaderWithoutAMajorityWelcomesNoNode() {
        group.disconnect(group.b);
        group.decide(Fate.LOST);
        group.dial(group.b);
        group.awaitHangingCommit();
        assertThat(queue.getDepth()).isZero();
        assertThat(TestGroup.gateway(group.b).leader()).isEmpty();
    }

    @Test
    void aSubscriberThatComesBackTooLateIsToldOfItsLoss() {
        var topic = Attach.to("t", Attach.Wants.CHANNEL, new Caller(Caller.ANONYMOUS, "", "c", "c"));
        subscriber(group.a, topic, 1);
        publisher(group.a, "t").send("1").awaitOutcomes(1);
        store(group.a, "Channel", "t").purge();
        Attach resumed = topic.with(Attach.Option.RESUMED).with(Attach.Option.LATE);

        assertThat(subscriber(group.b, resumed.withStart(StartPosition.afterId(0)), 1)
                        .error
                        .description())
                .contains("has missed events");
        assertThat(subscriber(group.b, resumed.withStart(StartPosition.afterId(1)), 1).error)
                .isNull();
        assertThat(subscriber(
                                group.b,
                                resumed.withSubscription(
                                        new Attach.Membership(new Attach.SubscriptionName("", "s", false), true)),
                                1)
                        .error
                        .description())
                .contains("ended while");
    }

    @Test
    void aStoreThatWasMadeAnewMeanwhileClosesItsLinks() throws IOException {
        TestPublisher publisher = publisher(group.b, "q");
        group.disconnect(group.b);
        group.a.broker.deleteQueue("q");
        group.elect(group.a);
        group.queue("q");
        group.connect(group.b);

        eventually().until(() -> publisher.error != null);
        assertThat(publisher.error.condition()).isEqualTo("amqp:resource-deleted");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void randomChangesOfLeaderUnderLoadKeepEveryEventOnce(long seed) throws IOException {
        var random = new Random(seed);
        TestPublisher publisher = publisher(group.b, "q");
        TestSubscriber consumer = subscriber(group.a, "q", 1_000_000).accepting();
        int sent = 0;
        for (int round = 0; round < 8; round++) {
            for (int burst = 0; burst < 20; burst++) {
                int count = 1 + random.nextInt(40);
                publisher.send(IntStream.range(sent, sent + count)
                        .mapToObj(Integer::toString)
                        .toArray());
                sent += count;
            }
            publisher.awaitOutcomesAtLeast(sent - random.nextInt(200));
            group.decide(random.nextBoolean() ? Fate.LOST : Fate.UNHEARD);
            group.elect();
        }
        assertThat(publisher.awaitOutcomes(sent).ids())
                .isEqualTo(LongStream.rangeClosed(1, sent).boxed().toList());
        eventually().until(() -> queue.getDepth() == 0);
        Set<Long> seen = new HashSet<>();
        for (Delivery delivery : consumer.deliveries()) {
            assertThat(MessageContent.of(delivery.message()).body()).isEqualTo(Long.toString(delivery.eventId() - 1));
            assertThat(seen.add(delivery.eventId()) || delivery.deliveryCount() > 0)
                    .as("a repeat is flagged")
                    .isTrue();
        }
        assertThat(seen).hasSize(sent);
    }

    @Test
    void aBrokenLineCountsTowardsNoDeliveryLimit() {
        group.a.broker.createQueue("once", "", "", 0, "", "", 1, true);
        publisher(group.a, "once").send("job").awaitOutcomes(1);
        Transaction open = begin(group.b);
        TestSubscriber consumer = subscriber(group.b, "once", 1).await(1);
        group.disconnect(group.b);
        group.connect(group.b);
        consumer.acceptIn(open, 0, 1);
        consumer.detach(false);
        assertThat(store(group.b, "Queue", "once").getDepth()).isEqualTo(1);
        group.disconnect(group.b);
        assertThat(counts(subscriber(group.a, "once", 1).await(1)).get(0)).isPositive();
        assertThat(store(group.a, "Queue", "once").getLostEvents()).containsEntry("delivery-limit", 0L);
    }

    @Test
    void aBrokenLineDelaysCleanUpOnlyOnTheChannelsThatItUsed() {
        var caller = new Caller(Caller.ANONYMOUS, "", "c", "c");
        subscriber(group.a, Attach.to("near", Attach.Wants.CHANNEL, caller), 1_000_000)
                .accepting();
        TestSubscriber far = subscriber(group.b, Attach.to("far", Attach.Wants.CHANNEL, caller), 9)
                .accepting();
        TestPublisher near = publisher(group.a, "near").send("waits for the links of the last leader");
        StoreMXBean nearChannel = store(group.a, "Channel", "near");
        near.awaitOutcomes(1);
        eventually().until(() -> nearChannel.getDepth() == 0);

        group.disconnect(group.b);
        publisher(group.a, "far").send("kept").awaitOutcomes(1);
        near.send("passes").awaitOutcomes(2);
        eventually().until(() -> nearChannel.getDepth() == 0);
        assertThat(store(group.a, "Channel", "far").getDepth()).isEqualTo(1);
        group.connect(group.b);
        assertThat(far.await(1).bodies()).containsExactly("kept");
    }

    @Test
    void settlementsAreSyncedByAMajorityOrUnknown() throws IOException {
        publisher(group.a, "q").send("1", "2").awaitOutcomes(2);
        TestSubscriber consumer = subscriber(group.b, "q", 2).await(2);
        consumer.settle(0, 1, Outcome.ACCEPTED);
        assertThat(consumer.sync().join()).isEqualTo(WriteOutcome.ACCEPTED);
        group.decide(Fate.LOST);
        consumer.settle(1, 1, Outcome.ACCEPTED);
        CompletableFuture<WriteOutcome> lost = consumer.sync();
        group.awaitHangingCommit();
        group.elect();
        assertThat(lost.join().kind()).isEqualTo(WriteOutcome.Kind.UNKNOWN);
        assertThat(stored(queue)).containsExactly("2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSubscriptionsNameMeansOneSubscriptionOnBothSides(boolean clusteredFirst) {
        List.of("ann", "bob").forEach(user -> group.b.broker.access().addUser(user, "secret"));
        group.b.broker.createChannel("shared", "", "", 0, "", "", "", false, true);
        group.b.broker.createChannel("own", "", "", 0, "", "", "", false, false);
        var name = new Attach.Membership(new Attach.SubscriptionName("app", "audit", true), false);
        List<String> channels = clusteredFirst ? List.of("shared", "own") : List.of("own", "shared");
        subscriber(group.b, TestBroker.request(channels.get(0), "ann").withSubscription(name), 0)
                .detach(false);
        StoreMXBean first = store(group.b, "Channel", channels.get(0));
        eventually()
                .until(() -> first.getConsumers() == 0
                        && group.b
                                .router
                                .brokerServices()
                                .orElseThrow()
                                .findSubscription(name.name(), Caller.inProcess(""))
                                .isPresent());

        assertThat(subscriber(
                                group.b,
                                TestBroker.request(channels.get(1), "bob").withSubscription(name),
                                0)
                        .error
                        .description())
                .contains("another user");
        assertThat(subscriber(
                                group.b,
                                TestBroker.request(channels.get(1), "ann").withSubscription(name),
                                0)
                        .unsubscribe())
                .isEmpty();
        assertThat(channels)
                .allSatisfy(it -> assertThat(store(group.b, "Channel", it).getSubscriptions())
                        .isZero());
    }

    @Test
    void aSubscriberStillGetsADelayedEventThatItWaitedFor() throws IOException {
        var topic = Attach.to("t", Attach.Wants.CHANNEL, new Caller(Caller.ANONYMOUS, "", "c", "c"));
        TestSubscriber subscriber = subscriber(group.b, topic, 9).accepting();
        publisher(group.a, "t")
                .send(Messages.delayed("delayed", System.currentTimeMillis() + 1_000), "at once")
                .awaitOutcomes(2);
        eventually().until(() -> !subscriber.deliveries().isEmpty());
        group.elect();
        eventually().untilAsserted(() -> assertThat(subscriber.bodies()).contains("at once", "delayed"));
    }
}
