package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static io.trunkline.amqp.Peer.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryTest {
    private static final int MB = 1 << 20;
    private static final int BUDGET = 8 * MB;

    @RegisterExtension
    final Node node = new Node();

    @BeforeEach
    void shrink() {
        node.router.setMemoryLimitBytes(BUDGET);
    }

    private Peer publisher(String address) throws IOException {
        Peer peer = node.session();
        peer.attach(Peer.sender(0, address));
        return peer;
    }

    private static long directBytes() {
        return ((ByteBufAllocatorMetricProvider) ByteBufAllocator.DEFAULT)
                .metric()
                .usedDirectMemory();
    }

    /** Sends for as long as the window allows. */
    private static int fillWindow(Peer peer) throws IOException {
        int sent = 0;
        for (; peer.allowedFrames() > 0; sent++) {
            peer.transfer(peer.delivery(0), message(60_000)).roundTrip();
        }
        return sent;
    }

    @Test
    void windowStaysShutUntilReceiptsComeAndIsEnforced() throws IOException {
        Probe probe = node.start().probe("a");
        probe.accepts = false;
        Peer peer = publisher("a");

        int sent = fillWindow(peer);
        assertThat(node.router.getMemoryUsedBytes()).isBetween(sent * 60_000L, BUDGET / 32L);
        probe.accept(sent);
        peer.expect(Disposition.class);
        peer.roundTrip();
        assertThat(fillWindow(peer)).isPositive();

        peer.transfer(peer.delivery(0), message(20)).expect(End.class);
        peer.expectClose("amqp:session:window-violation");
    }

    @Test
    void framesThatOutgrowTheWindowWaitInTheSocket() throws Exception {
        Probe probe = node.start().probe("a");
        Peer peer = publisher("a");
        for (int i = 0; i < 40; i++) {
            peer.publish(message(20));
        }
        assertThat(peer.roundTrip().allowedFrames()).isGreaterThan(100);
        probe.accepts = false;
        probe.messages.clear();
        var sending = CompletableFuture.runAsync(() -> quietly(() -> {
            for (int i = 0; i < 100; i++) {
                peer.transfer(peer.delivery(0), message(60_000));
            }
            return null;
        }));

        for (int accepted = 0; accepted < 100; accepted++) {
            int expected = Math.min(100, accepted + 8);
            eventually(() -> assertThat(probe.messages.size()).isGreaterThanOrEqualTo(expected));
            assertThat(node.listener.getIncomingBytes()).isLessThan(BUDGET / 8);
            probe.accept(1);
        }
        sending.get();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void heldBackPublisherWaitsUnlessItsSettlementsCouldBeNeeded(boolean consumes) throws IOException {
        node.listener.setMemoryWaitMillis(1);
        Probe probe = node.start().probe("a");
        probe.accepts = false;
        Peer peer = node.connect()
                .open(new Open().setIdleTimeout(100).setProperties(Map.of(Symbol.valueOf("product"), "QpidJMS")))
                .begin(1);
        peer.attach(Peer.sender(0, "a"));
        if (consumes) {
            peer.attach(Peer.receiver(1, "a"));
        }
        peer.publish(peer.delivery(0), message(MB), true);
        peer.transfer(peer.delivery(0), message(20));

        if (consumes) {
            assertThat(peer.expect(Disposition.class).getState()).isInstanceOf(Rejected.class);
            return;
        }
        eventually(() -> assertThat(probe.messages).hasSize(1));
        for (int i = 0; i < 5; i++) {
            assertThat(peer.next()).as("a heartbeat").isNull();
        }
        probe.accept(1);
        eventually(() -> assertThat(probe.messages).hasSize(2));
    }

    @Test
    void messageThatCanNeverFitIsRejected() throws IOException {
        node.start().probe("a");
        Peer peer = publisher("a");

        var rejected = (Rejected) peer.publish(message(3 * MB + 1));

        assertThat(rejected.getError().getDescription()).contains("3145728 bytes", "heap");
        assertThat(peer.publish(message(3 * MB))).isInstanceOf(Accepted.class);
    }

    @Test
    void largeMessagesThatDoNotFitTogetherTakeTurns() throws Exception {
        List<Callable<DeliveryState>> publishers = new ArrayList<>();
        node.start();
        for (int i = 0; i < 6; i++) {
            node.probe("a" + i);
            Peer peer = publisher("a" + i);
            publishers.add(() -> peer.publish(message(3 * MB)));
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        node.closeLater(threads::shutdownNow);

        for (Future<DeliveryState> outcome : threads.invokeAll(publishers)) {
            assertThat(outcome.get()).isInstanceOf(Accepted.class);
        }
    }

    @Test
    void halfAMessageThatStopsGivesWayToOthers() throws IOException {
        node.listener.setMemoryWaitMillis(2000);
        node.start().probe("a");
        Peer stalled = publisher("a");
        stalled.publish(stalled.delivery(0), message(2 * MB), false);
        stalled.roundTrip();

        assertThat(publisher("a").publish(message(MB))).isInstanceOf(Accepted.class);

        assertThat(((Rejected) stalled.expect(Disposition.class).getState())
                        .getError()
                        .getDescription())
                .contains("half way");
    }

    @Test
    void messageWaitsForSpentMemoryAndThenIsRejected() throws IOException {
        node.listener.setMemoryWaitMillis(200);
        node.start().probe("a");
        Peer peer = publisher("a");
        node.router.runtime().memory().charge(BUDGET);

        assertThat(((Rejected) peer.publish(message(20))).getError().getDescription())
                .contains("no memory", "200 ms");

        node.router.runtime().memory().charge(-BUDGET);
        assertThat(peer.publish(message(20))).isInstanceOf(Accepted.class);
    }

    @Test
    void largeDeliveryIsStreamedAsTheClientReads() throws IOException {
        Probe probe = node.start().probe("a");
        Peer peer = node.session();
        peer.attach(Peer.receiver(0, "a"));
        peer.send(peer.credit(0, 0, 1)).roundTrip();
        long before = directBytes();

        probe.deliver(1, message(48 * MB));
        peer.expect(Transfer.class);
        byte[] start = peer.payload;

        assertThat(directBytes() - before).isLessThan(16 * MB);
        assertThat(probe.writtenBytes).hasValue(0);
        byte[] whole = Peer.join(start, peer.receive());
        assertThat(Arrays.mismatch(whole, whole.length - 48 * MB, whole.length, message(48 * MB), 0, 48 * MB))
                .isEqualTo(-1);
        eventually(() -> assertThat(probe.writtenBytes).hasValue(48 * MB));
    }

    @Test
    void deliveriesStopWhileTooManyAreUnsettled() throws IOException {
        Probe probe = node.start().probe("a");
        Peer peer = node.session();
        peer.attach(Peer.receiver(0, "a"));
        peer.send(peer.credit(0, 0, -1)).roundTrip();
        int most = BUDGET / 1024;

        probe.deliver(most + 1, message(20));
        for (int i = 0; i < most; i++) {
            peer.receive();
        }

        assertThat(peer.roundTrip().settle(0, 0, Accepted.getInstance()).receive())
                .endsWith(message(20));
    }

    @Test
    void clientThatNeverReadsIsNotReadEither() throws IOException {
        node.listener.setIdleTimeoutMillis(1000);
        Peer peer = node.start().session();
        byte[] echoes = Peer.join(
                Collections.nCopies(1000, Peer.frame(peer.flow().setEcho(true))).toArray(byte[][]::new));

        assertThatThrownBy(() -> {
                    for (long sent = 0; sent < 256 * MB; sent += echoes.length) {
                        peer.write(echoes);
                        assertThat(node.router.getMemoryUsedBytes()).isLessThan(MB);
                        if (node.listener.getConnectionsFailed() > 0) {
                            throw new EOFException();
                        }
                    }
                })
                .isInstanceOf(IOException.class);

        assertThat(node.listener.getLastFailure()).contains("has read nothing");
    }

    private static <T> T quietly(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
