package io.trunkline.cluster;

import static io.trunkline.broker.TestBroker.eventually;
import static io.trunkline.cluster.TestGroup.begin;
import static io.trunkline.cluster.TestGroup.publisher;
import static io.trunkline.cluster.TestGroup.store;
import static io.trunkline.cluster.TestGroup.subscriber;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.Event;
import io.trunkline.broker.EventQueue;
import io.trunkline.broker.Messages;
import io.trunkline.broker.RunningBroker;
import io.trunkline.broker.StoreMXBean;
import io.trunkline.broker.TestPublisher;
import io.trunkline.broker.TestSubscriber;
import io.trunkline.cluster.TestGroup.Fate;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Large messages between a gateway with a budget of 16 MB, and a leader with one of 32 MB. */
@Tag("slow")
class ClusterMemoryTest {
    private static final int MB = 1 << 20;

    @RegisterExtension
    final TestGroup group = new TestGroup();

    private final RunningBroker leader = group.a;
    private final RunningBroker gateway = group.b;

    private StoreMXBean queue;
    private long connections;

    ClusterMemoryTest() {
        leader.router.setMemoryLimitBytes(32 * MB);
        gateway.router.setMemoryLimitBytes(16 * MB);
    }

    @BeforeEach
    void elect() throws IOException {
        group.elect();
        queue = group.queue("q");
    }

    @AfterEach
    void theLeadersEndGivesEverythingBack() {
        group.depose();
        eventually().untilAsserted(() -> assertThat(used(leader)).isZero());
        eventually().untilAsserted(() -> assertThat(used(gateway)).isZero());
    }

    private static long used(RunningBroker node) {
        return node.router.getMemoryUsedBytes();
    }

    /** A little under that many MB, so that the heap adds no padding of a whole region. */
    private static byte[] body(int megabytes) {
        byte[] body = new byte[megabytes * MB - 1_000];
        new Random(megabytes).nextBytes(body);
        return body;
    }

    private TestPublisher connect(RunningBroker node, String address) {
        var publisher = new TestPublisher();
        var caller = new Caller(Caller.ANONYMOUS, "", "client", "client", ++connections, false);
        node.router.attach(Attach.to(address, Attach.Wants.ANY, caller), publisher);
        eventually().until(() -> publisher.credit() > 0);
        return publisher;
    }

    private List<TestPublisher> connect(int count, String address) {
        return IntStream.range(0, count)
                .mapToObj(i -> connect(gateway, address))
                .toList();
    }

    /** Waits until the leader has had time to answer all that the gateway has asked so far. */
    private void awaitRequests(int count) {
        eventually().until(() -> group.count(gateway, LinkFrame.Reserve.class) == count);
        IntStream.range(0, 3).forEach(i -> store(gateway, "Queue", "q").getDepth());
    }

    private static List<Long> sizes(StoreMXBean store) {
        return store.peek(100).stream().map(it -> (long) it.bytes() / MB).toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"UNHEARD", "LOST"})
    void largeMessagesWaitTheirTurnAndAreSentAgainInTurn(Fate fate) throws IOException {
        List<TestPublisher> publishers = connect(6, "q");
        group.decide(fate);
        publishers.forEach(it -> it.send(body(4)));
        awaitRequests(6);
        eventually().until(() -> used(leader) >= 4 * MB && group.count(gateway, LinkFrame.Send.class) > 0);
        assertThat(group.count(gateway, LinkFrame.Send.class)).isOne();

        group.elect();
        publishers.forEach(it -> it.awaitOutcomes(1));
        assertThat(queue.getDepth()).isEqualTo(6);
        assertThat(subscriber(gateway, "q", 6).await(6).bodies())
                .allSatisfy(it -> assertThat(it).isEqualTo(body(4)));
    }

    @Test
    void smallMessagesAskForNothing() {
        TestPublisher publisher = publisher(gateway, "q");
        for (int i = 1; i <= 20; i++) {
            publisher
                    .send(Stream.generate(() -> new byte[1_000]).limit(100).toArray())
                    .awaitOutcomes(100 * i);
        }
        assertThat(group.count(gateway, LinkFrame.Reserve.class)).isZero();
    }

    @Test
    void aFullStoreHoldsUpNoOtherAndTakesNoMoreWithEachBrokenLine() {
        leader.broker.createQueue("full", "", "", 1, "block", "", 10, true);
        List<TestPublisher> large = connect(3, "full");
        List<TestPublisher> small = connect(20, "full");
        connect(gateway, "full").send("first").awaitOutcomes(1);
        large.forEach(it -> it.send(body(4)));
        small.forEach(it -> it.send(new byte[100_000]));

        TestPublisher other = connect(gateway, "q");
        for (int i = 1; i <= 8; i++) {
            other.send(new byte[200_000]).awaitOutcomes(i);
            group.disconnect(gateway);
            group.connect(gateway);
        }
        other.send(body(4)).awaitOutcomes(9);
        eventually().untilAsserted(() -> assertThat(used(leader)).isBetween(4L * MB, 10L * MB));

        subscriber(leader, "full", 100).accepting().await(24);
        Stream.concat(large.stream(), small.stream()).forEach(it -> it.awaitOutcomes(1));
        assertThat(store(leader, "Queue", "full").getPublished()).isEqualTo(24);
    }

    @Test
    void aLargeMessageWaitsForTheLeadersMemoryAndOnlyItsOwnConnectionWaitsBehindIt() {
        TestPublisher first = publisher(gateway, "q");
        TestPublisher sameConnection = publisher(gateway, "q");
        TestPublisher stranger = connect(gateway, "q");
        leader.router.runtime().memory().charge(30 * MB);
        first.send(body(4));
        sameConnection.send("behind");
        stranger.send(body(1)).awaitOutcomes(1);
        assertThat(queue.getDepth()).isOne();

        leader.router.runtime().memory().charge(-30 * MB);
        assertThat(first.awaitOutcomes(1).ids()).containsExactly(2L);
        assertThat(sameConnection.awaitOutcomes(1).ids()).containsExactly(3L);
    }

    @Test
    void aMessageThatTheLeaderCanNeverHoldIsRefusedAndItsLinkCarriesOn() throws IOException {
        TestPublisher publisher = publisher(gateway, "q");
        group.decide(Fate.UNHEARD);
        publisher.send("before", new byte[12 * MB], "after");
        eventually().until(() -> group.count(gateway, LinkFrame.Send.class) == 2);
        group.awaitHangingCommit();
        group.elect();

        assertThat(publisher.send(body(12)).awaitOutcomes(4).ids()).containsExactly(1L, 2L, 3L);
        assertThat(publisher.rejections())
                .singleElement()
                .asString()
                .contains("'q'", "larger than the " + 12 * MB + " bytes", "leader-1", "larger heap");
        assertThat(sizes(queue)).containsExactly(0L, 0L, 11L);
    }

    @Test
    void oneThatAnEarlierLeaderMayHaveStoredIsNotCalledRefused() throws IOException {
        TestPublisher publisher = publisher(gateway, "q");
        group.decide(Fate.UNHEARD);
        publisher.send(body(8));
        eventually().until(() -> group.count(gateway, LinkFrame.Send.class) == 1 && queue.getDepth() == 1);
        group.host = gateway;
        group.elect();

        eventually().until(() -> publisher.error != null);
        assertThat(publisher.error.description()).contains("larger than the " + 6 * MB + " bytes");
        assertThat(publisher.rejections()).isEmpty();
        assertThat(queue.getDepth()).isOne();
    }

    @Test
    void whatAPublisherLeavesBehindIsChargedAndStoredByTheNextLeader() throws IOException {
        TestPublisher publisher = publisher(gateway, "q");
        group.decide(Fate.LOST);
        publisher.send(body(4), body(4)).detach();
        eventually().until(() -> used(gateway) >= 7 * MB);

        group.elect();
        eventually().until(() -> queue.getDepth() == 2 && queue.getPublishers() == 0 && used(gateway) == 0);
    }

    @Test
    void aLostClientsMessageThatItsResendHasOvertakenIsStoredOnce() {
        TestPublisher lost = connect(gateway, "q");
        TestPublisher again = connect(leader, "q");
        leader.router.runtime().memory().charge(30 * MB);
        lost.send(body(4), Messages.identified("id", "once")).detach(EndCause.CLIENT_LOST);
        awaitRequests(1);
        again.send(Messages.identified("id", "once")).awaitOutcomes(1);

        leader.router.runtime().memory().charge(-30 * MB);
        eventually().until(() -> queue.getPublishers() == 1);
        assertThat(sizes(queue)).containsExactly(0L, 3L);
    }

    @Test
    void aResendIsRecognisedWhileTheLostClientsLinkStillWaits() {
        TestPublisher lost = connect(gateway, "q");
        TestPublisher again = connect(leader, "q");
        leader.router.runtime().memory().charge(30 * MB);
        lost.send(Messages.identified("id", "once"), body(4)).detach(EndCause.CLIENT_LOST);
        awaitRequests(1);

        assertThat(again.send(Messages.identified("id", "once"))
                        .awaitOutcomes(1)
                        .ids())
                .containsExactly(1L);
        leader.router.runtime().memory().charge(-30 * MB);
        eventually().until(() -> queue.getPublishers() == 1);
    }

    @Test
    void aTransactionIsChargedUntilItEndsAndItsCommitWaitsForItsMessages() {
        TestPublisher publisher = publisher(gateway, "q");
        Transaction work = begin(gateway);
        publisher.sendIn(work, body(4)).awaitOutcomes(1);
        assertThat(used(leader)).isGreaterThan(3 * MB);

        leader.router.runtime().memory().charge(26 * MB);
        publisher.sendIn(work, body(3));
        CompletableFuture<WriteOutcome> outcome = work.commit();
        awaitRequests(2);
        assertThat(outcome).isNotDone();
        leader.router.runtime().memory().charge(-26 * MB);

        assertThat(outcome.join()).isEqualTo(WriteOutcome.ACCEPTED);
        assertThat(queue.getDepth()).isEqualTo(2);
        eventually().until(() -> used(leader) < MB);
    }

    @Test
    void aTransactionThatTheLeaderHasNoRoomForIsRefusedAndABrokenLineFreesTheOthers() {
        Transaction first = begin(gateway);
        publisher(gateway, "q").sendIn(first, body(4), body(4)).awaitOutcomes(2);
        Transaction second = begin(leader);
        TestPublisher late = publisher(leader, "q").sendIn(second, "small", body(4), "small");
        assertThat(second.commit().join().error().description()).contains("leader's memory", "commit more often");
        assertThat(queue.getDepth()).isZero();

        group.disconnect(gateway);
        eventually().until(() -> used(leader) < MB);
        Transaction third = begin(leader);
        late.sendIn(third, body(4), body(4));
        assertThat(third.commit().join()).isEqualTo(WriteOutcome.ACCEPTED);
        assertThat(queue.getDepth()).isEqualTo(2);
    }

    @Test
    void aTransactionThatEndsWhileItsMessageWaitsGivesTheReservationBack() {
        TestPublisher publisher = publisher(gateway, "q");
        Transaction work = begin(gateway);
        leader.router.runtime().memory().charge(30 * MB);
        publisher.sendIn(work, body(4));
        work.rollBack(EndCause.CLIENT_REQUEST).join();
        leader.router.runtime().memory().charge(-30 * MB);

        publisher.send(body(4)).awaitOutcomes(2);
        assertThat(queue.getDepth()).isOne();
        eventually().until(() -> used(leader) < MB);
    }

    @Test
    void subscribersThatDoNotReadHoldAQuarterOfTheirOwnNodesBudgetUnderAnyLeader() throws IOException {
        publisher(leader, "q").send(body(5), body(5), body(5)).awaitOutcomes(3);
        List<TestSubscriber> stalled =
                IntStream.range(0, 3).mapToObj(i -> subscriber(gateway, "q", 0)).toList();
        stalled.forEach(it -> it.stalled = true);
        stalled.get(0).grant(3).await(1);
        stalled.subList(1, 3).forEach(it -> it.grant(3));
        eventually().until(() -> used(gateway) > 4 * MB);
        eventually().until(() -> queue.diagnose().contains("waits for memory"));

        group.elect();
        eventually().until(() -> queue.diagnose().contains("waits for memory"));
        group.queue("small");
        publisher(gateway, "small").send("passes");
        subscriber(gateway, "small", 1).await(1);
        assertThat(stalled.stream().mapToInt(it -> it.deliveries().size()).sum())
                .isOne();

        subscriber(leader, "q", 2).await(2);
        stalled.forEach(it -> it.detach(false));
        eventually().until(() -> used(gateway) == 0);
    }

    @Test
    void anEventThatANodeCanNeverHoldStaysForOtherNodes() {
        publisher(leader, "q").send(body(9)).awaitOutcomes(1);
        TestSubscriber refused = subscriber(gateway, "q", 1);
        eventually().until(() -> refused.error != null);
        assertThat(refused.error.description()).contains("event 1", 8 * MB + " fit this node's memory");
        assertThatThrownBy(() -> gateway.queue("q").peek(0, 1)).hasMessageContaining("fit this node's memory");

        assertThat(subscriber(leader, "q", 1).await(1).counts()).containsExactly(0);
    }

    @Test
    void aPeekWaitsForMemory() {
        publisher(leader, "q").send(body(4)).awaitOutcomes(1);
        eventually().until(() -> used(leader) < MB);
        EventQueue handle = gateway.queue("q");
        leader.router.runtime().memory().charge(30 * MB);
        long calls = group.count(gateway, GatewayFrame.Call.class);
        CompletableFuture<List<Event>> peek = CompletableFuture.supplyAsync(() -> handle.peek(0, 1));
        eventually().until(() -> group.count(gateway, GatewayFrame.Call.class) > calls);
        eventually().during(Duration.ofMillis(200)).until(() -> !peek.isDone());

        leader.router.runtime().memory().charge(-30 * MB);
        assertThat(peek.join().get(0).body()).isEqualTo(body(4));
        eventually().until(() -> used(leader) < MB && used(gateway) == 0);
    }
}
