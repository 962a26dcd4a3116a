package io.trunkline.router.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Outlet;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.address.Treatment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each treatment's promises, on one router and across several. */
class ForwardingTest {
    private final SimNetwork network = new SimNetwork(8).join("A-B B-C");
    private final SimRouter a = network.router("A");

    private List<SimConsumer> consumers(String address, String places) {
        List<SimConsumer> all = Stream.of(places.split(" ", -1))
                .map(at -> network.router(at).consumer(address))
                .toList();
        network.run();
        return all;
    }

    private SimSender sendOneAtATime(String address, int count) {
        SimSender sender = a.sender(address);
        for (int i = 0; i < count; i++) {
            sender.sendNumbers(1, 10);
            network.run();
        }
        return sender;
    }

    @ParameterizedTest
    @ValueSource(strings = {"A A A", "A B C", "B B C", "A C C"})
    void balancedSendsOneAtATimeAreSharedEvenly(String places) {
        List<SimConsumer> consumers = consumers("balanced/x", places);

        assertThat(sendOneAtATime("balanced/x", 300).count(Outcome.ACCEPTED)).isEqualTo(300);
        assertThat(consumers).allSatisfy(consumer -> assertThat(consumer.got).hasSizeBetween(99, 101));
    }

    @ParameterizedTest
    @CsvSource({"A,A", "A,C", "C,A", "B,C", "C,C"})
    void balancedPassesOverAConsumerThatDoesNotSettle(String slowAt, String quickAt) {
        SimConsumer slow = network.router(slowAt).holder("balanced/x", 1_000);
        SimConsumer quick = consumers("balanced/x", quickAt).get(0);

        sendOneAtATime("balanced/x", 50);

        assertThat(slow.got).hasSize(1);
        assertThat(quick.got).hasSize(49);
    }

    @ParameterizedTest
    @CsvSource({"A,C", "C,A", "B,C"})
    void burstIsNotStuckBehindAConsumerWithoutCredit(String stuckAt, String quickAt) {
        network.router(stuckAt).holder("balanced/x", 3);
        SimConsumer quick = consumers("balanced/x", quickAt).get(0);

        a.sender("balanced/x").sendNumbers(5_000, 10);
        network.run();

        assertThat(quick.got).hasSize(4_997);
    }

    @Test
    void backlogBesideAStuckConsumerMovesOnToOneThatComesLater() {
        network.router("B").holder("balanced/x", 1);
        SimSender sender = a.sender("balanced/x").sendNumbers(100, 10);
        network.run();
        SimConsumer later = consumers("balanced/x", "C").get(0);

        network.pass(3_000);

        assertThat(later.got).hasSize(99);
        assertThat(sender.count(Outcome.ACCEPTED)).isEqualTo(99);
    }

    @Test
    void closestTakesTurnsAmongEqualsAndFollowsCostsLive() {
        network.join("A-D");
        List<SimConsumer> consumers = consumers("closest/x", "B C D");
        sendOneAtATime("closest/x", 10);
        assertThat(consumers).map(it -> it.got.size()).containsExactly(5, 0, 5);
        List<SimWire> wires = List.copyOf(network.wires);

        network.join("A-D:3");
        sendOneAtATime("closest/x", 10);

        assertThat(consumers).map(it -> it.got.size()).containsExactly(15, 0, 5);
        assertThat(network.wires).isEqualTo(wires);
    }

    @ParameterizedTest
    @ValueSource(strings = {"A", "C"})
    void withoutAConsumerThereIsNoCreditAndNoSpinning(String at) {
        SimSender sender = a.sender("multicast/x").sendNumbers(10, 10);
        network.pass(5_000);
        assertThat(sender.updates).isZero();

        SimConsumer consumer = consumers("multicast/x", at).get(0);
        assertThat(consumer.got).hasSize(10);
        assertThat(consumer.publisher).isEqualTo("node");

        consumer.outlet.detach(EndCause.CLIENT_REQUEST);
        network.run();
        int credit = sender.credit;
        sender.sendNumbers(credit + 5, 10);
        network.pass(2_000);
        assertThat(sender.count(Outcome.RELEASED)).isEqualTo(credit);
        assertThat(sender.unsent).hasSize(5);
    }

    @ParameterizedTest
    @CsvSource({"A,A", "A,C", "C,C", "C,A", "B,C"})
    void unsentGoToTheOtherConsumerAndThoseInDoubtComeBackModified(String leavingAt, String stayingAt) {
        SimConsumer leaving = network.router(leavingAt).holder("balanced/x", 10);
        SimSender sender = a.sender("balanced/x").sendNumbers(30, 10);
        network.run();
        SimConsumer staying = network.router(stayingAt).holder("balanced/x", 0);
        network.run();

        leaving.outlet.detach(EndCause.CLIENT_LOST);
        network.run();
        staying.addCredit(100);
        network.run();

        assertThat(sender.outcomes).containsOnlyKeys(leaving.got).hasSize(10);
        assertThat(sender.count(Outcome.FAILED)).isEqualTo(10);
        assertThat(staying.got).isEqualTo(sender.sent.subList(10, 30));
    }

    @Test
    void deliveriesThatTheConnectionNeverWroteAreNotInDoubt() {
        List<Outlet> outlets = new ArrayList<>();
        a.attach("closest/x", "bob", new Subscriber() {
            @Override
            public void attached(Outlet outlet) {
                outlets.add(outlet);
                outlet.flow(5, false);
            }

            @Override
            public void deliver(List<Delivery> deliveries) {}

            @Override
            public void drained(long limit) {}

            @Override
            public void closed(LinkError error) {}
        });
        SimConsumer far = consumers("closest/x", "C").get(0);
        SimSender sender = a.sender("closest/x").sendNumbers(8, 10);
        network.run();

        outlets.get(0).detach(EndCause.CLIENT_LOST, 2);
        network.run();

        assertThat(far.got).containsExactly(2, 3, 4, 5, 6, 7);
        assertThat(sender.count(Outcome.FAILED)).isEqualTo(2);
    }

    @Test
    void whatWaitsIsReleasedWhenTheLastConsumerLeaves() {
        SimConsumer idle = network.router("C").holder("balanced/x", 0);
        SimSender sender = a.sender("balanced/x").sendNumbers(20, 10);
        network.run();

        idle.outlet.detach(EndCause.CLIENT_REQUEST);
        network.run();

        assertThat(sender.count(Outcome.RELEASED)).isEqualTo(20);
    }

    @Test
    void multicastIsSettledWhenAllHaveSettled() {
        network.join("C-A");
        List<SimConsumer> all = Stream.of("A", "B", "C")
                .map(at -> network.router(at).holder("multicast/x", 9))
                .toList();
        network.run();
        SimSender sender = a.sender("multicast/x").sendNumbers(2, 10);
        network.run();
        all.get(0).settle(0, 2, Outcome.RELEASED, null);
        all.get(1).settle(0, 2, Outcome.ACCEPTED, null);
        network.run();
        assertThat(sender.outcomes).isEmpty();

        all.get(2).settle(0, 1, Outcome.FAILED, null);
        all.get(2).settle(1, 1, Outcome.REJECTED, "app:no: not this");
        network.run();

        assertThat(sender.outcomes).isEqualTo(Map.of(0, Outcome.ACCEPTED, 1, Outcome.REJECTED));
        assertThat(sender.reason).isEqualTo("app:no: not this");
    }

    @ParameterizedTest
    @ValueSource(strings = {"balanced", "multicast"})
    void stalledAddressTakesBoundedMemoryAndStopsNoOther(String prefix) {
        SimConsumer stalled = network.router("C").holder(prefix + "/stalled", 0);
        SimConsumer live = consumers(prefix + "/live", "C").get(0);
        long idleBytes = usedBytes();
        SimSender flood = a.sender(prefix + "/stalled").sendNumbers(300, 60_000);
        a.sender(prefix + "/live").sendNumbers(100, 60_000);
        network.run();

        assertThat(live.got).hasSize(100);
        assertThat(usedBytes() - idleBytes).isBetween(6L << 20, 9L << 20);

        stalled.addCredit(300);
        network.run();
        stalled.settle(0, 300, Outcome.ACCEPTED, null);
        network.run();
        assertThat(stalled.got).hasSize(300).isEqualTo(flood.sent);
        assertThat(usedBytes() - idleBytes).isBetween(0L, 4096L);
    }

    private long usedBytes() {
        return network.routers.values().stream()
                .mapToLong(it -> it.memory.usedBytes())
                .sum();
    }

    @Test
    void controlOvertakesALargeMessage() {
        SimConsumer big = consumers("balanced/big", "B").get(0);
        SimSender other = network.router("B").sender("balanced/other");
        SimWire wire = network.wires.stream()
                .filter(it -> it.edge.contains("A"))
                .findFirst()
                .orElseThrow();
        wire.freeze(true);
        a.sender("balanced/big").sendNumbers(1, 20 << 20);
        network.run();
        a.consumer("balanced/other");
        network.run();

        assertThat(wire.frames.stream().mapToInt(frame -> frame.length).sum()).isLessThan(300 << 10);
        wire.opposite.own.received(List.copyOf(wire.frames));
        network.run();

        assertThat(other.credit).isPositive();
        assertThat(big.got).isEmpty();
    }

    @Test
    void silentNeighbourIsDroppedAndItsMessagesGetOutcomes() {
        network.join("A-C:5");
        SimConsumer consumer = consumers("balanced/x", "C").get(0);
        SimSender sender = a.sender("balanced/x");
        network.run();
        network.wires.stream().filter(it -> it.edge.equals(List.of("A", "B"))).forEach(it -> it.freeze(true));
        network.cut.add(List.of("A", "B"));

        sender.sendNumbers(30, 30_000);
        network.pass(10_000);

        assertThat(sender.outcomes).hasSize(30);
        assertThat(sender.count(Outcome.INTERRUPTED)).isBetween(1L, 10L);
        assertThat(sender.count(Outcome.ACCEPTED))
                .isEqualTo(consumer.got.size())
                .isGreaterThanOrEqualTo(20);
    }

    @Test
    void multicastCrossesNoConnectionInVain() {
        network.join("C-D D-A A-C B-D");
        consumers("multicast/x", "A B C D");
        SimSender sender = a.sender("multicast/x");
        long before = network.run().framedBytes;

        sender.sendNumbers(1, 10_000);

        assertThat(network.run().framedBytes - before).isBetween(30_000L, 31_000L);
    }

    @Test
    void routerLearnsAgainWhatOnlyItHasForgotten() {
        network.join("C-D");
        SimConsumer consumer = consumers("closest/x", "D").get(0);
        network.fail(List.of("B", "C"));
        for (int second = 0; second < 70; second++) {
            a.pass(1_000);
            network.router("B").pass(500);
            network.run();
        }

        network.cut.clear();
        network.pass(6_000);
        sendOneAtATime("closest/x", 1);

        assertThat(consumer.got).hasSize(1);
    }

    @Test
    void backlogFollowsAConsumerThatMovesToAndFro() {
        SimConsumer consumer = network.router("B").holder("balanced/x", 0);
        SimSender sender = a.sender("balanced/x").sendNumbers(300, 60_000);
        network.run();
        for (String at : List.of("A", "B", "A", "B")) {
            SimConsumer next = network.router(at).holder("balanced/x", 0);
            network.run();
            consumer.outlet.detach(EndCause.CLIENT_REQUEST);
            consumer = next;
            network.pass(2_000);
        }

        consumer.addCredit(300);
        network.pass(5_000);

        assertThat(consumer.got).hasSize(300).containsExactlyInAnyOrderElementsOf(sender.sent);
    }

    @Test
    void addressOfOptionsAloneIsRefused() {
        a.core.addresses().configure("#", Treatment.BALANCED);
        SimConsumer consumer = consumers("?", "A").get(0);

        assertThat(consumer.error.description()).contains("empty");
    }

    @Test
    void localAddressStaysOnItsRouterUnlessThatIsNamed() {
        SimConsumer consumer = consumers("_local/x", "C").get(0);
        SimSender plain = a.sender("_local/x").send("plain", 10);
        SimSender named = a.sender("_topo/0/C/x").send("named", 10);
        List<SimConsumer> area = consumers("_topo/0/all/x", "A C");
        network.router("B").sender("_topo/0/all/x").send("everyone", 10);
        network.run();

        assertThat(plain.credit).isZero();
        assertThat(named.outcomes).containsEntry("named", Outcome.ACCEPTED);
        assertThat(consumer.got).containsExactly("named");
        assertThat(area).allSatisfy(it -> assertThat(it.got).containsExactly("everyone"));
    }
}
