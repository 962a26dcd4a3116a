package io.trunkline.router.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.RemoteParts;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.router.internal.linkroute.LinkRoutes;
import io.trunkline.security.spi.Caller;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Transactions, subscriptions and messages on a link whose store is two routers away. */
class CarriedWorkTest {
    /** Stands for the store's share of a transaction. */
    private static final class StoreWork implements Transaction {
        final CompletableFuture<WriteOutcome> outcome = new CompletableFuture<>();
        boolean asked;
        boolean rolledBack;

        @Override
        public CompletableFuture<WriteOutcome> commit() {
            asked = true;
            return outcome;
        }

        @Override
        public CompletableFuture<Void> rollBack(EndCause cause) {
            rolledBack = true;
            return CompletableFuture.completedFuture(null);
        }
    }

    private final SimStore store = new SimStore(() -> WriteOutcome.ACCEPTED);
    private final StoreWork storeWork = new StoreWork();
    private final Transaction transaction = new RemoteParts();
    private SimNetwork network;
    private SimRouter a;

    private void start(long seed) {
        network = new SimNetwork(seed).join("A-B B-C B-D");
        a = network.router("A");
        network.router("C").core.resolver().bind("orders", store);
        a.core.linkRoutes().configure("orders", new LinkRoutes.Route("orders", true, true, "", "C"));
    }

    private void sendInTransaction(String address) {
        SimSender sender = a.sender(address);
        network.run();
        sender.inlet.send(List.of(MessageContent.encode("", Map.of("id", 1), true, 0)), transaction);
        network.run();
    }

    private void startWithWork(long seed) {
        start(seed);
        sendInTransaction("orders");
        store.work.get(0).remoteParts().partFor(store, "the store", StoreWork.class, () -> storeWork);
    }

    @Test
    void aCommitHasTheOutcomeThatTheStoreGives() {
        startWithWork(1);
        CompletableFuture<WriteOutcome> outcome = transaction.commit();
        network.run();
        assertThat(outcome).isNotDone();

        WriteOutcome full = WriteOutcome.refused(LinkError.overLimit("it is full"));
        storeWork.outcome.complete(full);
        network.run();

        assertThat(outcome).isCompletedWithValue(full);
    }

    @ParameterizedTest
    @MethodSource("io.trunkline.router.sim.SimulationTest#seeds")
    void whenAConnectionBreaksACommitIsRefusedOnlyIfTheStoreHasRolledBack(long seed) {
        startWithWork(seed);
        storeWork.outcome.complete(WriteOutcome.ACCEPTED);
        CompletableFuture<WriteOutcome> outcome = transaction.commit();
        network.steps(network.random.nextInt(30));
        network.fail(network.random.nextBoolean() ? List.of("A", "B") : List.of("B", "C"));
        network.run();

        assertThat(outcome).isDone();
        assertThat(storeWork.asked).isNotEqualTo(storeWork.rolledBack);
        assertThat(outcome.join().kind())
                .isIn(
                        WriteOutcome.Kind.UNKNOWN,
                        storeWork.asked ? WriteOutcome.Kind.ACCEPTED : WriteOutcome.Kind.REFUSED);
    }

    @Test
    void workOnTwoNodesIsRolledBackOnBoth() {
        startWithWork(1);
        network.router("D").core.resolver().bind("bills", new SimStore(() -> WriteOutcome.ACCEPTED));
        a.core.linkRoutes().configure("bills", new LinkRoutes.Route("bills", true, true, "", "D"));
        sendInTransaction("bills");

        CompletableFuture<WriteOutcome> outcome = transaction.commit();
        network.run();

        assertThat(outcome.join().kind()).isEqualTo(WriteOutcome.Kind.REFUSED);
        assertThat(outcome.join().error().description()).contains("cannot span", "node C", "node D");
        assertThat(storeWork.rolledBack).isTrue();
    }

    @Test
    void aSubscriptionIsDeletedOnItsOwnNodeOrSaysWhyItStays() {
        start(1);
        var membership = new Attach.Membership(new Attach.SubscriptionName("shop", "audit", true), true);
        var consumer = new SimConsumer(1, true);
        Attach request = Attach.to("orders", Attach.Wants.CHANNEL, Caller.inProcess("a test"))
                .withSubscription(membership);
        a.submit(() -> a.core.resolver().attach(request, consumer));
        network.run();
        assertThat(store.request.subscription()).isEqualTo(membership);

        consumer.outlet.detach(EndCause.CLIENT_REQUEST);
        store.whyItStays = Optional.of(LinkError.locked("it has consumers"));
        CompletableFuture<Optional<LinkError>> first = consumer.outlet.unsubscribe();
        network.run();
        assertThat(first).isCompletedWithValue(store.whyItStays);

        store.whyItStays = Optional.empty();
        CompletableFuture<Optional<LinkError>> second = consumer.outlet.unsubscribe();
        network.run();
        assertThat(second).isCompletedWithValue(Optional.empty());
        assertThat(store.unsubscriptions).isEqualTo(2);
    }

    @ParameterizedTest
    @MethodSource("io.trunkline.router.sim.SimulationTest#seeds")
    void messagesOfAnySizeArriveWithoutPassingACore(long seed) {
        start(seed);
        SimSender sender = a.sender("orders");
        network.run();
        long actions = network.started.stream().mapToLong(it -> it.actionCount).sum();
        long usedBytes =
                network.started.stream().mapToLong(it -> it.memory.usedBytes()).sum();

        for (int i = 0; i < 40; i++) {
            sender.sendNumbers(1, network.random.nextInt(1 << network.random.nextInt(22)));
        }
        network.run();

        assertThat(sender.receipts).hasSize(40).isEqualTo(store.receipts);
        assertThat(network.started.stream().mapToLong(it -> it.actionCount).sum())
                .isEqualTo(actions);
        assertThat(network.started.stream()
                        .mapToLong(it -> it.memory.usedBytes())
                        .sum())
                .isEqualTo(usedBytes);
    }

    @Test
    void aSenderWhoseFarConsumerSettlesNothingHoldsOnlyItsWindow() {
        start(1);
        network.router("C").holder("_local/x", 2_000);
        SimSender sender = a.sender("_topo/0/C/x").sendNumbers(2_000, 10_000);
        network.run();

        assertThat(sender.sent).hasSizeBetween(100, 450);
        assertThat(sender.inlet.chargesMemory()).isTrue();
    }

    @Test
    void aLinkEndsIfTheNextRouterLongHasNoMemoryForALargeMessage() {
        start(1);
        SimSender sender = a.sender("orders");
        network.run();
        network.router("B").memory.charge(SimNetwork.MEMORY_BYTES - (1 << 20));
        sender.sendNumbers(1, 10 << 20);
        network.run().pass(5_000);
        assertThat(sender.error).isNull();

        network.pass(7_000);

        assertThat(sender.error.description()).contains("no memory");
        assertThat(a.memory.usedBytes()).isLessThan(1 << 20);
    }

    @Test
    void whatASenderLeavesBehindIsChargedUntilItHasCrossedAndCountedIfItIsLost() {
        start(1);
        SimSender sender = a.sender("orders");
        network.run();
        network.wires.forEach(wire -> wire.freeze(true));
        sender.sendNumbers(10, 100_000).inlet.detach(EndCause.CLIENT_REQUEST);
        network.run();
        assertThat(a.memory.usedBytes()).isGreaterThan(1_000_000);

        network.fail(List.of("A", "B"));
        network.run();

        assertThat(a.core.drops().byReason()).contains("connection-lost=10");
        assertThat(a.memory.usedBytes()).isLessThan(100_000);
    }

    @Test
    void aSubscriberOnANodeWithoutMemoryLosesItsLinkAndTheStoreKeepsTheEvent() {
        start(1);
        SimConsumer consumer = a.consumer("orders");
        network.run();
        a.memory.charge(SimNetwork.MEMORY_BYTES);

        Message large = MessageContent.encode(new byte[3 << 20], Map.of("id", 7), true, 0);
        ((Subscriber) store.client).deliver(List.of(new Delivery(1, 1, 0, 0, large)));
        network.run();

        assertThat(consumer.error.description()).contains("no memory");
        assertThat(store.ended).isEqualTo(EndCause.NODE);
        assertThat(store.firstUnsent).isZero();
    }

    @Test
    void aSubscriberGetsALargeEventWhole() {
        start(1);
        SimConsumer consumer = a.consumer("orders");
        network.run();

        Message large = MessageContent.encode(new byte[3 << 20], Map.of("id", 7), true, 0);
        ((Subscriber) store.client).deliver(List.of(new Delivery(1, 1, 0, 0, large)));
        network.run();

        assertThat(consumer.got).map(String::valueOf).containsExactly("7");
        assertThat(store.settlements).hasSize(1);
    }
}
