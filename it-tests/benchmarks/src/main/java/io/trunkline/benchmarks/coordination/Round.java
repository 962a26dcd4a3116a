package io.trunkline.benchmarks.coordination;

import io.trunkline.benchmarks.coordination.node.LockLoad;
import io.trunkline.benchmarks.coordination.node.Request;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** One round of load on one side. It fails unless the nodes end in the state that its operations should give. */
final class Round {
    private static final int INCREMENTS_IN_FLIGHT = 90;
    private static final int WINDOW_BYTES = 8 << 20;

    /** The figure is operations a second, or their median in microseconds. */
    record Score(double figure, long operations) {}

    private final LoadNodes nodes;
    private final long millis;
    private final int window;
    private final int leader;
    private final long startNanos;

    Round(LoadNodes nodes, long millis, int window) throws IOException, InterruptedException {
        this.nodes = nodes;
        this.millis = millis;
        this.window = window;
        leader = nodes.leader();
        startNanos = System.nanoTime();
    }

    NodeConnection leader() {
        return nodes.connections.get(leader);
    }

    NodeConnection follower() {
        return nodes.connections.get((leader + 1) % nodes.connections.size());
    }

    List<NodeConnection> all() {
        return nodes.connections;
    }

    /** The clock stops when every node has delivered the last message. */
    Score flood(List<NodeConnection> senders, int bytes) throws IOException {
        for (NodeConnection sender : senders) {
            sender.send(
                    Request.FLOOD, millis, bytes, Math.max(1, Math.min(window, WINDOW_BYTES / bytes) / senders.size()));
        }
        long sent = 0;
        for (NodeConnection sender : senders) {
            sent += sender.answer()[0];
        }
        awaitDeliveries(sent);
        return rate(sent);
    }

    Score sendAndWait(NodeConnection sender, int bytes) throws IOException {
        long[] answer = sender.ask(Request.SEND_AND_WAIT, millis, bytes);
        awaitDeliveries(answer[0]);
        return latency(answer);
    }

    private void awaitDeliveries(long sent) throws IOException {
        nodes.multicasts += sent;
        if (Arrays.stream(nodes.askAll(Request.AWAIT_DELIVERIES, nodes.multicasts))
                        .distinct()
                        .count()
                > 1) {
            throw new IOException("the nodes have delivered the messages in different orders");
        }
    }

    Score increment() throws IOException {
        long before = leader().ask(Request.COUNTER_VALUE)[0];
        Score score = rate(Arrays.stream(nodes.askAll(Request.INCREMENT, millis, INCREMENTS_IN_FLIGHT / all().size()))
                .sum());
        expect(Request.COUNTER_VALUE, before + score.operations);
        return score;
    }

    Score lockAlone(NodeConnection holder) throws IOException {
        long before = holder.ask(Request.HOLDS)[0];
        Score score = latency(holder.ask(Request.LOCK, millis, 0, 1));
        expect(Request.HOLDS, before + score.operations);
        return score;
    }

    /** The nodes either contend for one lock, or share all locks out. */
    Score lockEverywhere(boolean contended) throws IOException {
        long before = leader().ask(Request.HOLDS)[0];
        for (int node = 0; node < all().size(); node++) {
            int first = LockLoad.LOCKS * node / all().size();
            int end = LockLoad.LOCKS * (node + 1) / all().size();
            all().get(node).send(Request.LOCK, millis, contended ? 0 : first, contended ? 1 : end - first);
        }
        Score score = rate(Arrays.stream(nodes.answers()).sum());
        expect(Request.HOLDS, before + score.operations);
        return score;
    }

    private void expect(Request request, long expected) throws IOException {
        for (long value : nodes.askAll(request)) {
            if (value != expected) {
                throw new IOException(request + " is " + value + " after the round, and should be " + expected);
            }
        }
    }

    private Score rate(long operations) {
        return new Score(operations * 1e9 / (System.nanoTime() - startNanos), operations);
    }

    private static Score latency(long[] countAndNanos) {
        return new Score(countAndNanos[1] / 1e3, countAndNanos[0]);
    }
}
