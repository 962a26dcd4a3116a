package io.trunkline.benchmarks.scale;

import io.trunkline.benchmarks.ManyMembers;
import io.trunkline.benchmarks.ManyServices;
import io.trunkline.benchmarks.Readings;
import io.trunkline.benchmarks.Report;
import io.trunkline.benchmarks.Trial;
import io.trunkline.benchmarks.broker.BrokerTrial;
import io.trunkline.benchmarks.broker.LongBacklog;
import io.trunkline.benchmarks.broker.ManyConnections;
import io.trunkline.benchmarks.broker.ManyStores;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Compares each size with ten times that size. The script is {@code it-tests/benchmarks/run-scale}. It exits 1 if a
 * message, a state or a view is missing, or if a figure grows over twice as fast as its work. Each process needs 11,000
 * open files.
 *
 * <h2>Method</h2>
 *
 * <p>Messages and states have 100 bytes. The broker is a separate process with {@code -Xmx4g}, MBeans and alarms, and
 * the benchmark client drives it. A restart runs from SIGKILL to serving again. It includes the JVM's start, and the
 * journal is in the page cache. Members run the shipped {@code tcp} stack in this JVM, and their figures are totals.
 *
 * <p>Each size follows 5 s of warm-up. Times at the smaller size are medians of three rounds, except restarts. All
 * other figures are single measurements. Heap is what set-up and work have added, after a full collection. Idle CPU is
 * that of Java's threads over 4 s, as a share of one core.
 *
 * <p>Set-up means attaching the connections, creating the queues, or publishing the backlog. For services, two members
 * join and fetch every state. For members, all join one by one.
 *
 * <h2>Figures</h2>
 *
 * <p>The times of set-up and restart, and the heap, are in docs/performance.md. These are the rest:
 *
 * <pre>
 * Row and sizes            Work                                           Smaller     Larger
 * connections              20 messages to each of a channel's half          20 ms     195 ms
 *   1,000 and 10,000       20 messages to each of a queue's half           0.28 s      2.4 s
 *                          Close                                           0.08 s     0.51 s
 *                          Idle CPU                                          1.0%       3.2%
 * stores                   10 messages into each                           0.30 s      2.9 s
 *   1,000 and 10,000       500,000 through one other queue                 0.33 s     0.41 s
 *                          Delete                                          0.35 s      3.4 s
 *                          Idle CPU                                          3.8%       8.2%
 * services                 100 multicasts on each                           24 ms     223 ms
 *   100 and 1,000          500,000 on one                                  0.12 s     0.16 s
 *                          One member closes all                           0.04 s     0.15 s
 *                          Idle CPU                                          3.2%       4.8%
 * members                  200,000 multicasts to all                      0.036 s     0.56 s
 *   3 and 30               Leave one by one                               0.008 s     0.83 s
 *                          Idle CPU                                          1.7%        12%
 * backlog                  Drain in order                                  0.66 s      7.3 s
 *   1 and 10 million       Idle CPU                                          1.8%       0.6%
 * </pre>
 *
 * <p>A broker has 13 or 14 threads and under 6 MB of direct memory at either size. Three members together have 31
 * threads, and thirty have 535. Both have 17 MB of direct memory.
 *
 * <p>At a change of view, every member announces its services again, and every other member acknowledges that. So one
 * join costs the cluster frames by the square of its size, and each member in proportion to it. Here one JVM pays for
 * all. The benchmark therefore judges joining and leaving by the pairs of members, which grow 145 times. Joining takes
 * 226 times as long.
 *
 * <p>A publisher has at most 2,048 messages under way, so a queue with more consumers than that writes each message
 * separately. The row {@code connections} gives each consumer one message at a time at both sizes.
 *
 * <h2>Management with 10,000 idle stores</h2>
 *
 * <p>These are single runs, which this benchmark does not repeat. An HTTP figure is the range of eight requests over
 * loopback. A console time runs from a change of address to the drawn page. It is the median of five in headless
 * Chromium 156 on the same two cores, with the stores in 100 folders.
 *
 * <pre>
 * /metrics with gzip, as Prometheus asks: 370 KB, 8.8 MB unpacked             0.24 to 0.35 s
 * /metrics?stores=false: 27 KB                                                37 to 50 ms
 * /health/ready                                                               1 to 5 ms
 * The alarms' checks                                                          about 3% of a core
 * Console, stores by name: the first page, the 101st, one folder, a filter    62 to 86 ms
 * Console, all stores by depth                                                126 ms
 * Console, one store or any other page                                        45 to 72 ms
 * </pre>
 */
@CommandLine.Command(
        name = "it-tests/benchmarks/run-scale [--no-build]",
        description = "Measures Trunkline at one size and at ten times it."
                + " Exits 1 if a row fails, or a figure grows over twice as fast as its work.")
public final class ScaleBenchmarks implements Callable<Integer> {
    private static final int FACTOR = 10;
    private static final Duration WARM_UP = Duration.ofSeconds(5);

    /** The larger size runs once, since that takes long enough to be steady. */
    private static final int SMALL_ROUNDS = 3;

    enum Row {
        CONNECTIONS("AMQP connections", 1_000),
        STORES("stores", 1_000),
        SERVICES("services on a stack", 100),
        MEMBERS("members", 3),
        BACKLOG("events in a queue", 1_000_000);

        final String things;
        final int small;

        Row(String things, int small) {
            this.things = things;
            this.small = small;
        }
    }

    @Parameters(paramLabel = "ROW", description = "By default all: ${COMPLETION-CANDIDATES}.")
    List<Row> rows = List.of(Row.values());

    @Option(names = "--jvm", paramLabel = "OPTION", description = "For the broker's JVM; may be repeated.")
    List<String> brokerOptions = new ArrayList<>();

    @Option(names = "--output", paramLabel = "DIR", description = "For its journal and log (${DEFAULT-VALUE}).")
    Path directory = Path.of("it-tests/benchmarks/target/runs");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    private final CommandLine commandLine = new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);
    private final Report report = new Report(commandLine.getOut());

    private ScaleBenchmarks() {}

    public static void main(String[] arguments) {
        // Each member would tell of each other's coming and going.
        Logger.getLogger("").setLevel(Level.WARNING);
        System.exit(new ScaleBenchmarks().commandLine.execute(arguments));
    }

    @Override
    public Integer call() {
        for (Row row : rows) {
            report.begin(
                    Report.number(row.small, 0) + " and " + Report.number(row.small * FACTOR, 0) + " " + row.things);
            try {
                switch (row) {
                    case CONNECTIONS -> compareAndClose(row, new ManyConnections(brokerOptions, directory));
                    case STORES -> compareAndClose(row, new ManyStores(brokerOptions, directory));
                    case SERVICES -> compare(row, new ManyServices());
                    case MEMBERS -> compare(row, new ManyMembers());
                    case BACKLOG -> compareAndClose(row, new LongBacklog(brokerOptions, directory));
                }
            } catch (Exception e) {
                report.failed(e.toString());
            }
        }
        return report.finish() ? 0 : 1;
    }

    private void compareAndClose(Row row, BrokerTrial trial) throws Exception {
        try (trial) {
            compare(row, trial);
        }
    }

    private void compare(Row row, Trial trial) throws Exception {
        Readings.warmUp(trial, row.small, WARM_UP);
        Readings small = Readings.of(trial, row.small, SMALL_ROUNDS);
        // Its last round may have restarted the broker.
        Readings.warmUp(trial, row.small, WARM_UP);
        small.judge(Readings.of(trial, row.small * FACTOR, 1), report);
    }
}
