package io.trunkline.benchmarks.coordination;

import static io.trunkline.benchmarks.coordination.Comparison.Measure.LATENCY;
import static io.trunkline.benchmarks.coordination.Comparison.Measure.RATE;
import static io.trunkline.benchmarks.coordination.Product.AERON;
import static io.trunkline.benchmarks.coordination.Product.HAZELCAST;
import static io.trunkline.benchmarks.coordination.Product.RAFT;
import static io.trunkline.benchmarks.coordination.Product.SEQUENCER;

import io.trunkline.benchmarks.coordination.Comparison.Measure;
import io.trunkline.benchmarks.coordination.Comparison.Peer;
import io.trunkline.benchmarks.coordination.Comparison.Work;
import java.io.IOException;
import java.util.List;

/** The kinds of work, each with its peers and its targets. The last ones restart nodes, which leaves them cold. */
enum CoordinationRow {
    MULTICAST,
    MULTICAST_LEADER,
    SYNCHRONOUS,
    LARGE,
    COUNTER,
    LOCK_FOLLOWER,
    LOCK_LEADER,
    LOCKS,
    CONTENDED,
    MOVE,
    SIGTERM,
    SIGKILL;

    void run(Comparisons comparisons, SingletonMoves moves) throws IOException, InterruptedException {
        switch (this) {
            case MULTICAST ->
                comparisons.run(row(
                        "Ordered multicast, 100 B, a sender on each node",
                        RATE,
                        round -> round.flood(round.all(), 100),
                        new Peer(RAFT, 2),
                        new Peer(SEQUENCER, 1),
                        new Peer(AERON, 0)));
            case MULTICAST_LEADER ->
                comparisons.run(row(
                        "Ordered multicast, 100 B, one sender on the leader",
                        RATE,
                        round -> round.flood(List.of(round.leader()), 100),
                        new Peer(RAFT, 2),
                        new Peer(SEQUENCER, 1),
                        new Peer(AERON, 0)));
            case SYNCHRONOUS ->
                comparisons.run(row(
                        "Ordered multicast, 100 B, one at a time from a follower",
                        LATENCY,
                        round -> round.sendAndWait(round.follower(), 100),
                        new Peer(RAFT, 0),
                        new Peer(SEQUENCER, 0),
                        new Peer(AERON, 0)));
            case LARGE ->
                comparisons.run(row(
                        "Ordered multicast, 10 KB, a sender on each node",
                        RATE,
                        round -> round.flood(round.all(), 10_000),
                        new Peer(SEQUENCER, 0)));
            case COUNTER ->
                comparisons.run(
                        row("Counter, 90 increments in flight", RATE, Round::increment, new Peer(HAZELCAST, 3)));
            case LOCK_FOLLOWER ->
                comparisons.run(row(
                        "Lock and unlock on a follower",
                        LATENCY,
                        round -> round.lockAlone(round.follower()),
                        new Peer(HAZELCAST, 1.5)));
            case LOCK_LEADER ->
                comparisons.run(row(
                        "Lock and unlock on the leader",
                        LATENCY,
                        round -> round.lockAlone(round.leader()),
                        new Peer(HAZELCAST, 1.5)));
            case LOCKS ->
                comparisons.run(row(
                        "Lock and unlock, 100 locks",
                        RATE,
                        round -> round.lockEverywhere(false),
                        new Peer(HAZELCAST, 2)));
            case CONTENDED ->
                comparisons.run(row(
                        "Lock and unlock, one lock from three nodes",
                        RATE,
                        round -> round.lockEverywhere(true),
                        new Peer(HAZELCAST, 0)));
            case MOVE -> moves.run(SingletonMoves.Cause.REQUEST, 0.2);
            case SIGTERM -> moves.run(SingletonMoves.Cause.SIGTERM, 0.2);
            case SIGKILL -> moves.run(SingletonMoves.Cause.SIGKILL, 3);
        }
    }

    private static Comparison row(String title, Measure measure, Work work, Peer... peers) {
        return new Comparison(title, measure, work, List.of(peers));
    }
}
