package io.trunkline.benchmarks.broker;

import io.trunkline.benchmarks.Report;
import io.trunkline.benchmarks.Series;
import io.trunkline.benchmarks.process.Processes;
import io.trunkline.benchmarks.process.TrunklineNodes;
import io.trunkline.raft.spi.RatisSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/**
 * Compares clustered stores with bare Ratis and with RabbitMQ. The script is {@code it-tests/benchmarks/run-clusters},
 * and docs/performance.md has the figures. The rows are {@code ratis}, {@code rabbitmq}, {@code killed} and
 * {@code frozen}.
 *
 * <p>The script installs RabbitMQ from conda-forge if {@code micromamba} is there. {@code --rabbitmq DIR} names another
 * conda environment. The run needs about 8 GB of free memory.
 *
 * <h2>Sides</h2>
 *
 * <ul>
 *   <li>Trunkline is three voters from the distribution, with default settings and a G1 heap of 1 GB each. The stores
 *       are persistent, and the channel's capacity is 100,000. The nodes stay up from row to row, and so stay warm.
 *   <li>Bare Ratis is three JVMs with the same heap and Trunkline's Ratis settings. The leader makes the entries, and
 *       applying one does nothing. Like Trunkline, it has 2,000 messages under way in three entries. Its entries always
 *       hold 667 messages, while Trunkline's hold what has arrived.
 *   <li>RabbitMQ runs on Erlang 27.3.4 without plugins, and has one quorum queue over AMQP 1.0. Link credit is raised
 *       to Trunkline's 2,048, the session window to 4,096, queue credit to 1,024 and the soft limit of commands to 512.
 *       Schedulers are not pinned. These are the fastest settings that we found, 1.3 times as fast as the default
 *       limits.
 * </ul>
 *
 * <h2>Rounds</h2>
 *
 * <p>The benchmark client, {@link Load}, attaches to the leader for throughput, and to a follower for {@code killed}
 * (SIGKILL) and {@code frozen} (SIGSTOP). Each side warms up for 90 s in {@code ratis} and for 23 s in
 * {@code rabbitmq}. The sides then take turns for rounds of 2 s, in an order that reverses each round.
 *
 * <h2>Where the time goes</h2>
 *
 * <p>A message costs Trunkline's three nodes 19 µs of CPU, and bare Ratis 10.5 µs. Each voter writes it to Ratis's log
 * and to its journal, and here all six copies go to one disk. By thread ({@code perf record}), Ratis and gRPC take 60%
 * of Trunkline's CPU, the journals 14%, the lanes 7% and the JIT compilers 7%. So Ratis's share alone is about what the
 * peer spends in all.
 */
@CommandLine.Command(
        name = "it-tests/benchmarks/run-clusters [--no-build]",
        description = "Measures clustered stores against bare Ratis and RabbitMQ, and their recovery from the loss of a"
                + " leader. Exits 1 if a target is missed or a row fails.")
public final class ClusterBenchmarks implements Callable<Integer> {
    private static final String QUEUE = "orders";
    private static final String CHANNEL = "events";
    private static final int BODY_BYTES = 1_024;
    private static final double LEAST_OF_RATIS = 0.8;
    private static final double LEAST_OF_RABBITMQ = 1.5;
    private static final double MOST_FAILOVER_SECONDS = 2;

    enum Subject {
        RATIS,
        RABBITMQ,
        KILLED,
        FROZEN
    }

    @Parameters(paramLabel = "ROW", description = "Rows to run, by default all: ${COMPLETION-CANDIDATES}.")
    List<Subject> rows = new ArrayList<>();

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description = "Unmeasured load for each side against Ratis; a quarter against RabbitMQ (${DEFAULT-VALUE}).")
    int warmUpSeconds = 90;

    @Option(names = "--rounds", paramLabel = "N", description = "Measured rounds, or lost leaders (${DEFAULT-VALUE}).")
    int rounds = 5;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "A round's length (${DEFAULT-VALUE}).")
    int roundSeconds = 2;

    @Option(names = "--jvm", paramLabel = "OPTION", description = "An option for each node's JVM; may be repeated.")
    List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--rabbitmq", paramLabel = "DIR", description = "Its conda environment (${DEFAULT-VALUE}).")
    Path rabbitPrefix = Path.of("it-tests/benchmarks/target/rabbitmq");

    @Option(
            names = "--rabbitmq-setting",
            paramLabel = "PAIR",
            description = "An entry of its advanced.config; may be repeated, and replaces all of ${DEFAULT-VALUE}.")
    List<String> rabbitSettings = List.of(
            "{max_link_credit,2048}",
            "{max_incoming_window,4096}",
            "{max_queue_credit,1024}",
            "{quorum_commands_soft_limit,512}");

    @Option(names = "--output", paramLabel = "DIR", description = "For the nodes' data and logs (${DEFAULT-VALUE}).")
    Path output = Path.of("it-tests/benchmarks/target/runs");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    private final CommandLine commandLine = new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);
    private final Report report = new Report(commandLine.getOut());

    private ClusterBenchmarks() {}

    public static void main(String[] arguments) {
        System.exit(new ClusterBenchmarks().commandLine.execute(arguments));
    }

    @Override
    public Integer call() throws InterruptedException {
        if (rounds < 1 || roundSeconds < 1 || roundSeconds > 10 || warmUpSeconds < 1) {
            throw new ParameterException(
                    commandLine, "--rounds and --warm-up must be at least 1, and --seconds from 1 to 10");
        }
        jvmOptions.addAll(0, Processes.HEAP);
        try (var nodes = new TrunklineNodes(output, jvmOptions)) {
            nodes.start();
            nodes.run("queue create " + QUEUE + " --type persistent --clustered");
            // The capacity bounds the disk that a run needs.
            nodes.run("channel create " + CHANNEL + " --type persistent --clustered --capacity 100000");
            for (Subject row : rows.isEmpty() ? EnumSet.allOf(Subject.class) : EnumSet.copyOf(rows)) {
                try {
                    switch (row) {
                        case RATIS -> compareWithRatis(nodes);
                        case RABBITMQ -> compareWithRabbit(nodes);
                        case KILLED, FROZEN -> loseLeaders(nodes, row == Subject.FROZEN);
                    }
                } catch (IOException e) {
                    report.failed(String.valueOf(e.getMessage()));
                }
            }
        } catch (IOException e) {
            report.failed(String.valueOf(e.getMessage()));
        }
        return report.finish() ? 0 : 1;
    }

    /** Both have as many events under way, in as many entries. Those of Ratis are always full, which favours it. */
    private void compareWithRatis(TrunklineNodes nodes) throws IOException, InterruptedException {
        report.begin("Publishing 1 KB, against bare Ratis");
        int leader = nodes.awaitLeader();
        Plan plan = plan(CHANNEL, "topic", 0);
        int atOnce = RatisSettings.ENTRIES_IN_FLIGHT;
        int batch = Math.min(RatisSettings.ENTRY_BYTES / BODY_BYTES, (plan.lead() + atOnce - 1) / atOnce);
        try (var ratis = new RatisNodes(output);
                var load = new Load(plan, nodes.port(leader), 0)) {
            ratis.start(jvmOptions);
            load.connect();
            var ours = new Lap("Trunkline", nodes.processes, load::run);
            var peer = new Lap(
                    "Ratis, " + batch + " events an entry",
                    ratis.processes,
                    millis -> batch * ratis.commit(millis, batch * BODY_BYTES, atOnce));
            race(List.of(ours, peer), warmUpSeconds);
            judge(ours, peer, LEAST_OF_RATIS);
        }
    }

    private void compareWithRabbit(TrunklineNodes nodes) throws IOException, InterruptedException {
        report.begin("A queue of 1 KB with one consumer, against a RabbitMQ quorum queue");
        try (var rabbit = new RabbitNodes(output, rabbitPrefix, rabbitSettings);
                var theirs = new Load(plan(RabbitNodes.QUEUE, "queue", 1), rabbit.start(), 0);
                var load = new Load(plan(QUEUE, "queue", 1), nodes.port(nodes.awaitLeader()), 0)) {
            theirs.connect();
            load.connect();
            var ours = new Lap("Trunkline", nodes.processes, load::run);
            var peer = new Lap("RabbitMQ", rabbit.processes, theirs::run);
            race(List.of(ours, peer), (warmUpSeconds + 3) / 4);
            judge(ours, peer, LEAST_OF_RABBITMQ);
        }
    }

    /** The client is on a follower. The clock runs from the signal until a publish made after it is accepted. */
    private void loseLeaders(TrunklineNodes nodes, boolean frozen) throws IOException, InterruptedException {
        report.begin("From the leader's " + (frozen ? "SIGSTOP" : "SIGKILL") + " to the next accepted publish");
        var seconds = new Series();
        double worst = 0;
        for (int round = 0; round < rounds; round++) {
            int leader = nodes.awaitLeader();
            try (var load = new Load(plan(CHANNEL, "topic", 0), nodes.port((leader + 1) % 3), 0)) {
                load.connect();
                load.run(1_000);
                if (nodes.awaitLeader() != leader) {
                    throw new IOException("the leader has changed for no reason; see " + nodes.processes.log("*"));
                }
                long startNanos = System.nanoTime();
                nodes.signal(leader, frozen ? "STOP" : "KILL");
                load.send(1);
                double taken = (System.nanoTime() - startNanos) / 1e9;
                seconds.add(taken);
                worst = Math.max(worst, taken);
            } finally {
                nodes.kill(leader);
                nodes.launch(leader);
            }
        }
        report.figure("Trunkline", seconds, "s", "");
        report.verdict(
                "Under " + MOST_FAILOVER_SECONDS + " s",
                Report.number(worst, 2) + " s at worst",
                worst < MOST_FAILOVER_SECONDS);
    }

    /** The sides take turns throughout, so that no connection is idle for long. */
    private void race(List<Lap> laps, int warmUp) throws IOException, InterruptedException {
        for (int second = 0; second < warmUp; second++) {
            for (Lap lap : laps) {
                lap.run(1_000);
            }
        }
        for (int turn = 0; turn < 2 * rounds; turn++) {
            laps.get((turn + 1) / 2 % 2).measure(roundSeconds * 1_000L);
        }
        laps.forEach(lap -> lap.report(report));
    }

    private void judge(Lap ours, Lap peer, double least) {
        double ratio = ours.perSecond.median() / peer.perSecond.median();
        report.verdict("At least " + least + "x", Report.number(ratio, 2) + "x the throughput", ratio >= least);
    }

    private static Plan plan(String address, String capability, int consumers) {
        return new Plan(address, capability, Payload.plain(BODY_BYTES, true), consumers, 1_000);
    }
}
