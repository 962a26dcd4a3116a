package io.trunkline.router.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.router.internal.inprocess.InProcessSender;
import io.trunkline.router.internal.linkroute.LinkRoutes;
import io.trunkline.security.spi.Caller;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What a store and its client hear of each other, two routers apart. */
class CarriedOutcomesTest {
    private static final List<WriteOutcome> OUTCOMES = List.of(
            WriteOutcome.ACCEPTED,
            WriteOutcome.refused(LinkError.overLimit("it is full")),
            WriteOutcome.unknown("a sync failed"));

    private SimNetwork network;
    private SimRouter a;
    private SimStore store;

    private void start(long seed) {
        network = new SimNetwork(seed).join("A-B B-C");
        a = network.router("A");
        store = new SimStore(() -> OUTCOMES.get(network.random.nextInt(OUTCOMES.size())));
        network.router("C").core.resolver().bind("orders", store);
        a.core.linkRoutes().configure("orders", new LinkRoutes.Route("orders", true, true, "", "C"));
    }

    private SimConsumer consumerThatHolds(int count) {
        SimConsumer consumer = a.holder("orders", count);
        network.run();
        ((Subscriber) store.client)
                .deliver(IntStream.range(0, count)
                        .mapToObj(
                                i -> new Delivery(i + 1, 1, 0, i, MessageContent.encode("", Map.of("id", i), true, 0)))
                        .toList());
        network.run();
        return consumer;
    }

    @ParameterizedTest
    @MethodSource("io.trunkline.router.sim.SimulationTest#seeds")
    void aSenderHearsTheStoresOwnReceiptsAndNothingElseWhenAConnectionBreaks(long seed) {
        start(seed);
        long idleBytes = a.memory.usedBytes();
        SimSender sender = a.sender("orders").sendNumbers(30, 100);
        network.run();
        assertThat(sender.receipts).hasSize(30).isEqualTo(store.receipts);

        sender.sendNumbers(1_000, 100);
        network.steps(network.random.nextInt(60));
        network.fail(network.random.nextBoolean() ? List.of("A", "B") : List.of("B", "C"));
        network.run();

        assertThat(sender.receipts).isEqualTo(store.receipts.subList(0, sender.receipts.size()));
        assertThat(sender.outcomes).isEmpty();
        assertThat(sender.error).isNotNull();
        assertThat(store.ended).isEqualTo(EndCause.NODE);
        assertThat(a.core.drops().total()).isEqualTo(sender.sent.size() - sender.receipts.size());
        assertThat(a.memory.usedBytes()).isLessThanOrEqualTo(idleBytes);
    }

    @ParameterizedTest
    @EnumSource
    void theStoreHearsWhoHasEndedALink(EndCause cause) {
        start(1);
        SimSender sender = a.sender("orders");
        network.run();
        sender.inlet.detach(cause);
        network.run();
        assertThat(store.ended).isEqualTo(cause);

        store.ended = null;
        consumerThatHolds(3).outlet.detach(cause, 2);
        network.run();
        assertThat(store.ended).isEqualTo(cause);
        assertThat(store.firstUnsent).isEqualTo(2);
    }

    @Test
    void aBrokenConnectionIsNotTheConsumersFailureAndLeavesWhatItHeldInDoubt() {
        start(1);
        SimConsumer consumer = consumerThatHolds(3);
        consumer.settle(0, 1, Outcome.INTERRUPTED, null);
        network.run();
        network.fail(List.of("A", "B"));
        network.run();

        assertThat(consumer.deliveryCounts).containsExactly(0, 1, 2);
        assertThat(store.settlements).containsExactly(new Settlement(0, 1, Outcome.INTERRUPTED, null));
        assertThat(store.ended).isEqualTo(EndCause.NODE);
        assertThat(store.firstUnsent).isEqualTo(3);
    }

    @Test
    void aSyncFollowsItsSettlementsAndIsAnsweredByTheStoreOrAsUnknown() {
        start(1);
        SimConsumer consumer = consumerThatHolds(3);
        consumer.settle(0, 1, Outcome.ACCEPTED, null);
        CompletableFuture<WriteOutcome> first = consumer.outlet.syncSettlements();
        consumer.settle(1, 2, Outcome.ACCEPTED, null);
        CompletableFuture<WriteOutcome> second = consumer.outlet.syncSettlements();
        network.run();
        assertThat(first).isNotDone();

        store.syncs.get(0).complete(WriteOutcome.ACCEPTED);
        network.run();
        assertThat(first).isCompletedWithValue(WriteOutcome.ACCEPTED);
        assertThat(second).isNotDone();
        assertThat(store.settledAtSync).containsExactly(1, 3);

        network.fail(List.of("B", "C"));
        network.run();
        CompletableFuture<WriteOutcome> late = consumer.outlet.syncSettlements();
        network.run();
        assertThat(List.of(second, late))
                .map(it -> it.getNow(WriteOutcome.ACCEPTED).kind())
                .containsOnly(WriteOutcome.Kind.UNKNOWN);
    }

    @Test
    void theStoreKnowsTheCallersConnection() {
        start(1);
        var caller = new Caller("ann", "10.0.0.1", "shop", "a test", Long.MIN_VALUE + 0x8000_0001L, true);
        a.submit(() -> a.core.resolver().attach(Attach.to("orders", Attach.Wants.QUEUE, caller), new SimSender()));
        network.run();

        assertThat(store.request.caller()).isEqualTo(caller);
    }

    @Test
    void aSingleSendIsRefusedOnlyIfItCannotHaveArrived() {
        start(1);
        network.router("C").holder("balanced/x", 1);
        network.run();
        CompletableFuture<WriteOutcome> unheard = send("balanced/nobody");
        CompletableFuture<WriteOutcome> held = send("balanced/x");
        network.run();
        network.fail(List.of("B", "C"));
        network.run();
        CompletableFuture<WriteOutcome> unreachable = send("orders");
        network.run();

        assertThat(List.of(unheard, held, unreachable))
                .map(it -> it.join().kind())
                .containsExactly(WriteOutcome.Kind.REFUSED, WriteOutcome.Kind.UNKNOWN, WriteOutcome.Kind.REFUSED);
    }

    private CompletableFuture<WriteOutcome> send(String address) {
        return a.attach(address, "ann", new InProcessSender(MessageContent.encode("", Map.of("id", 1), true, 0)))
                .outcome();
    }

    @Test
    void aMulticastThatOneSubscriberMayHaveSeenIsNotReleased() {
        start(1);
        SimConsumer near = a.holder("multicast/x", 1);
        SimConsumer far = network.router("C").holder("multicast/x", 1);
        network.run();
        SimSender sender = a.sender("multicast/x").sendNumbers(1, 10);
        network.run();
        near.settle(0, 1, Outcome.RELEASED, null);
        far.outlet.detach(EndCause.NODE);
        network.run();

        assertThat(sender.outcomes.values()).containsExactly(Outcome.INTERRUPTED);
    }
}
