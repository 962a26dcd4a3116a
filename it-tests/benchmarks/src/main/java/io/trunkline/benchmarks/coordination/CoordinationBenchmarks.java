package io.trunkline.benchmarks.coordination;

import io.trunkline.benchmarks.Report;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/**
 * Compares ordered services, counters and locks with other products, and times a singleton's moves. The script is
 * {@code it-tests/benchmarks/run-coordination}, and docs/performance.md has the figures.
 *
 * <pre>
 * it-tests/benchmarks/run-coordination counter locks
 * it-tests/benchmarks/run-coordination multicast --sides trunkline --warm-up 20 --rounds 3 --profile
 * </pre>
 *
 * <h2>Sides</h2>
 *
 * <p>Each side is three JVMs on loopback, with a G1 heap of 1 GB each. The same load classes run inside all of them. The
 * run needs about 12 GB of free memory.
 *
 * <ul>
 *   <li>Trunkline is three voters from the distribution, with default settings. The load is a deployed archive.
 *   <li>jgroups-raft 1.1.4 runs on JGroups 5.4.11, with {@code FileBasedLog} and {@code log_use_fsync}. It syncs once for
 *       all requests that have gathered, and takes a snapshot after 64 MB of log.
 *   <li>SEQUENCER runs on Trunkline's JGroups version, and stores nothing. Both JGroups peers have the stack that
 *       {@link io.trunkline.benchmarks.Benchmarks} describes, on TCP_NIO2, which was a little faster than TCP.
 *   <li>Aeron Cluster 1.47.4 has sync level 1, so its archive syncs the data of each write. Its media driver and its
 *       archive have one thread each. Idle threads yield once and then park for up to 1 ms. Aeron is designed for a
 *       processor per thread, and would be much faster with that. The system must allow socket buffers of 2 MB.
 *   <li>Hazelcast 5.4.0 has a CP subsystem of three members, which keeps its log in memory. It has one thread for input
 *       and one for output, and allows 1,000 uncommitted entries. On two processors it starts a thread for each callback
 *       by default, and then counts about 7,000 increments a second. The benchmark avoids that.
 * </ul>
 *
 * <h2>Rounds</h2>
 *
 * <p>In each row, each side warms up until its JIT compilers are quiet, and the output says if the time ran out first.
 * The sides then take turns, in an order that reverses each round. Aeron runs after the others, because it polls while
 * it is idle.
 *
 * <ul>
 *   <li>{@code multicast}, {@code multicast_leader}, {@code large}: One thread on each node sends, or one on the leader.
 *       Together they have up to 12,000 messages or 8 MB that their own nodes have not yet delivered. The clock stops
 *       when all nodes have delivered the last one. They must deliver each message once, and all in the same order.
 *   <li>{@code synchronous}: One thread on a follower sends a message and waits. Trunkline's call is {@code sendAndWait},
 *       and jgroups-raft's returns when the leader has applied the message. On the other sides, the thread waits for the
 *       delivery on its node.
 *   <li>{@code counter}: Each node keeps 30 asynchronous increments in flight. All nodes must then read the right value.
 *   <li>{@code lock_follower}, {@code lock_leader}: One thread locks and unlocks. The figure is the median of the pair.
 *   <li>{@code locks}: 100 threads, spread over the nodes, each lock and unlock their own lock. In {@code contended}, one
 *       thread on each node uses the same lock. In every row of locks, the tokens must rise from hold to hold.
 *   <li>{@code move}, {@code sigterm}, {@code sigkill}: The clock runs from the HTTP request or the signal until
 *       {@code activate} is called on another node. The owner is a follower, and then the leader. A node that has ended
 *       is started again, so these rounds run on cold JVMs. The worst round is judged.
 * </ul>
 *
 * <h2>Further figures</h2>
 *
 * <p>The published figures are medians of five rounds of 1 s, and of three moves. In {@code multicast}, Trunkline and
 * SEQUENCER were still compiling after 40 s. One contended lock is taken 6,280 times a second, and Hazelcast's 2,640
 * times.
 *
 * <p>A singleton that runs on a follower moves in 7 ms on request, in 37 ms after SIGTERM and in 2.42 s after SIGKILL.
 * From the leader it takes 5 ms, 34 ms and 2.51 s. After SIGTERM it is active nowhere for 24 ms, or for 20 ms if it ran
 * on the leader.
 */
@CommandLine.Command(
        name = "it-tests/benchmarks/run-coordination [--no-build]",
        description = "Measures ordered services, counters and locks against jgroups-raft, SEQUENCER, Aeron Cluster and"
                + " Hazelcast, and times a singleton's moves. Exits 1 if a target is missed or a row fails.")
public final class CoordinationBenchmarks implements Callable<Integer> {
    @Parameters(paramLabel = "ROW", description = "Rows to run, by default all: ${COMPLETION-CANDIDATES}.")
    List<CoordinationRow> rows = new ArrayList<>();

    @Mixin
    private CoordinationOptions options = new CoordinationOptions();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    private final CommandLine commandLine = new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);

    private CoordinationBenchmarks() {}

    public static void main(String[] arguments) {
        System.exit(new CoordinationBenchmarks().commandLine.execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (options.rounds < 1
                || options.warmUpSeconds < 1
                || options.window < 1
                || options.window > 60_000
                || !(options.roundSeconds >= 0.1 && options.roundSeconds <= 60)) {
            throw new ParameterException(
                    commandLine,
                    "--rounds and --warm-up must be at least 1, --seconds from 0.1 to 60, and --window from 1 to 60000");
        }
        var report = new Report(commandLine.getOut());
        try (var sides = new RunningSides(options)) {
            var comparisons = new Comparisons(options, sides, report);
            var moves = new SingletonMoves(options, sides, report);
            for (CoordinationRow row : rows.isEmpty() ? EnumSet.allOf(CoordinationRow.class) : EnumSet.copyOf(rows)) {
                try {
                    row.run(comparisons, moves);
                } catch (IOException e) {
                    report.failed(String.valueOf(e.getMessage()));
                    sides.end(product -> true);
                }
            }
        }
        return report.finish() ? 0 : 1;
    }
}
