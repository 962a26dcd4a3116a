package io.trunkline.benchmarks.coordination;

import io.trunkline.benchmarks.Report;
import io.trunkline.benchmarks.Series;
import io.trunkline.benchmarks.coordination.node.SingletonEvent;
import io.trunkline.benchmarks.coordination.node.TimedSingleton;
import io.trunkline.benchmarks.process.TrunklineNodes;
import io.trunkline.coordination.CoordinationMXBean;
import java.io.IOException;
import java.util.List;

/** Times a singleton's way from one node to another. */
final class SingletonMoves {
    private static final int WARM_UP_MOVES = 10;
    private static final long SETTLE_MILLIS = 1_000;

    enum Cause {
        REQUEST("an operator's request"),
        SIGTERM("SIGTERM"),
        SIGKILL("SIGKILL");

        final String title;

        Cause(String title) {
            this.title = title;
        }
    }

    private final CoordinationOptions options;
    private final RunningSides sides;
    private final Report report;

    SingletonMoves(CoordinationOptions options, RunningSides sides, Report report) {
        this.options = options;
        this.sides = sides;
        this.report = report;
    }

    void run(Cause cause, double mostSeconds) throws IOException, InterruptedException {
        if (options.selects(Product.TRUNKLINE)) {
            run(cause, mostSeconds, false);
            run(cause, mostSeconds, true);
        }
    }

    private void run(Cause cause, double mostSeconds, boolean onLeader) throws IOException, InterruptedException {
        report.begin("A singleton's move after " + cause.title + ", from " + (onLeader ? "the leader" : "a follower"));
        sides.end(product -> product != Product.TRUNKLINE);
        DeployedNodes nodes = sides.trunkline();
        for (int move = 0; cause == Cause.REQUEST && move < WARM_UP_MOVES; move++) {
            place(nodes, move % TrunklineNodes.NAMES.size());
        }
        var moveMillis = new Series();
        var gapMillis = new Series();
        for (int round = 0; round < options.rounds; round++) {
            int leader = nodes.voters.awaitLeader();
            int owner = onLeader ? leader : (leader + 1) % TrunklineNodes.NAMES.size();
            place(nodes, owner);
            // The rounds meet the lease at different times between its renewals.
            Thread.sleep(SETTLE_MILLIS + SETTLE_MILLIS * round / options.rounds);
            if (nodes.voters.awaitLeader() != leader || !isActive(last(nodes), owner)) {
                throw new IOException(
                        "the leader or the singleton has moved for no reason; see " + nodes.processes.log("*"));
            }
            int seen = SingletonEvent.readAll(nodes.shared).size();
            long startMicros = SingletonEvent.nowMicros();
            Process process = nodes.voters.process(owner);
            switch (cause) {
                case REQUEST -> move(nodes, owner, "");
                case SIGTERM -> process.destroy();
                case SIGKILL -> process.destroyForcibly();
            }
            List<SingletonEvent> events = awaitSuccessor(nodes, seen, cause);
            SingletonEvent activation = events.get(events.size() - 1);
            moveMillis.add((activation.micros() - startMicros) / 1e3);
            gapMillis.add((activation.micros() - events.get(0).micros()) / 1e3);
            if (cause != Cause.REQUEST) {
                nodes.processes.await("node " + owner + " to end", () -> !process.isAlive());
                nodes.restart(owner);
            }
        }
        report.figure("Until it is active elsewhere", moveMillis, "ms", "");
        if (cause != Cause.SIGKILL) {
            report.figure("Active nowhere", gapMillis, "ms", "");
        }
        double worstSeconds = moveMillis.most() / 1e3;
        report.verdict(
                "Under " + mostSeconds + " s",
                Report.number(worstSeconds, 3) + " s at worst",
                worstSeconds < mostSeconds);
    }

    /** Returns the events up to the next activation, which must have a higher token and follow a planned deactivation. */
    private static List<SingletonEvent> awaitSuccessor(DeployedNodes nodes, int seen, Cause cause)
            throws IOException, InterruptedException {
        nodes.processes.await(
                "the singleton's activation",
                () -> SingletonEvent.readAll(nodes.shared).stream().skip(seen).anyMatch(SingletonEvent::active));
        List<SingletonEvent> all = SingletonEvent.readAll(nodes.shared);
        SingletonEvent before = all.get(seen - 1);
        List<SingletonEvent> events = all.subList(seen, all.size());
        SingletonEvent after = events.get(events.size() - 1);
        if (events.size() != (cause == Cause.SIGKILL ? 1 : 2)
                || !after.active()
                || after.node() == before.node()
                || after.token() <= before.token()) {
            throw new IOException("after " + before + ", the singleton has recorded " + events);
        }
        return events;
    }

    /** A node that has just started may not be a candidate yet, so this tries again. */
    private static void place(DeployedNodes nodes, int node) throws IOException, InterruptedException {
        nodes.processes.await("the singleton on node " + node, () -> {
            if (!isActive(last(nodes), node)) {
                move(nodes, node, TrunklineNodes.NAMES.get(node));
            }
            return isActive(last(nodes), node);
        });
    }

    private static void move(DeployedNodes nodes, int through, String target) throws IOException, InterruptedException {
        nodes.voters.jolokia(
                through,
                "{\"type\":\"exec\",\"mbean\":\"%s\",\"operation\":\"moveSingleton\",\"arguments\":[\"%s\",\"%s\"]}"
                        .formatted(CoordinationMXBean.NAME, TimedSingleton.NAME, target));
    }

    private static SingletonEvent last(DeployedNodes nodes) throws IOException {
        return SingletonEvent.readAll(nodes.shared).stream()
                .reduce((earlier, later) -> later)
                .orElseThrow(() -> new IOException("the singleton has not been active"));
    }

    private static boolean isActive(SingletonEvent last, int node) {
        return last.active() && last.node() == node;
    }
}
