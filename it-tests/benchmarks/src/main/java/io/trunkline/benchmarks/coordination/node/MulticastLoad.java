package io.trunkline.benchmarks.coordination.node;

import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** One node's sender. A message is under way until this node has delivered it. */
public final class MulticastLoad {
    /** Multicasts in total order. */
    public interface Sender {
        void send(byte[] payload) throws Exception;
    }

    private final int node;
    private final Sender sender;
    private final Sender waitingSender;
    private final Deliveries deliveries;
    private long sent;

    /** For a product that has no call that waits. Its synchronous sender waits for the delivery on its own node. */
    public MulticastLoad(int node, Sender sender, Deliveries deliveries) {
        this(
                node,
                sender,
                payload -> {
                    long delivered = deliveries.count(node);
                    sender.send(payload);
                    deliveries.await(node, delivered + 1);
                },
                deliveries);
    }

    public MulticastLoad(int node, Sender sender, Sender waitingSender, Deliveries deliveries) {
        this.node = node;
        this.sender = sender;
        this.waitingSender = waitingSender;
        this.deliveries = deliveries;
    }

    public void addTo(RequestServer server) {
        server.on(Request.FLOOD, given -> new long[] {flood(given[0], (int) given[1], given[2])});
        server.on(Request.SEND_AND_WAIT, given -> sendAndWait(given[0], (int) given[1]));
        server.on(Request.AWAIT_DELIVERIES, given -> new long[] {deliveries.awaitAll(given[0])});
    }

    /** A full window must drain by a quarter, so that the thread is not woken for every message. */
    private long flood(long millis, int bytes, long window) throws Exception {
        long before = sent;
        long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        do {
            if (sent - deliveries.count(node) >= window) {
                deliveries.await(node, sent - window * 3 / 4);
            }
            sender.send(Deliveries.payload(node, sent++, bytes));
        } while (System.nanoTime() - endNanos < 0);
        return sent - before;
    }

    private long[] sendAndWait(long millis, int bytes) throws Exception {
        LongStream.Builder nanos = LongStream.builder();
        long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        do {
            long startNanos = System.nanoTime();
            waitingSender.send(Deliveries.payload(node, sent++, bytes));
            nanos.add(System.nanoTime() - startNanos);
        } while (System.nanoTime() - endNanos < 0);
        return Latencies.summary(nanos.build());
    }
}
