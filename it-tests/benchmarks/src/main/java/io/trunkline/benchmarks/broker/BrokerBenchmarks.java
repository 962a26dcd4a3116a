package io.trunkline.benchmarks.broker;

import static io.trunkline.benchmarks.Report.number;

import io.trunkline.benchmarks.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/**
 * Compares the broker with Artemis and with a bare {@link Relay}. The script is
 * {@code it-tests/benchmarks/run-brokers}, and docs/performance.md has the figures. {@link Load} describes the
 * benchmark client.
 *
 * <pre>
 * it-tests/benchmarks/run-brokers persistent --only trunkline --profile
 * </pre>
 *
 * <p>The script downloads Artemis, which the build does not need, and takes about 5 GB of memory. Install libaio
 * ({@code libaio1} on Debian 12) first. Without it, Artemis uses its NIO journal and says so in its log.
 *
 * <h2>Brokers</h2>
 *
 * <p>Each broker is embedded in its own JVM, with a pre-touched heap of 2 GB and G1, and listens on loopback. Only the
 * persistent rows send durable messages, and their figures depend on how fast the disk syncs.
 *
 * <p>Trunkline is the router, the broker and the AMQP listener with their defaults. Artemis runs on its own library
 * versions, without security, JMX, audit log, duplicate detection or paging. It gives publishers 10,000 credits, and
 * Trunkline gives 2,048. Artemis's journal is libaio with a buffer of 2 MB that is flushed every 2 ms, the fastest
 * setting that we found. Its NIO and mapped journals have not been compared after a full warm-up.
 * {@code --jvm=-Dbench.journal=MAPPED} chooses one, and the benchmark's {@code artemis.xml} names the other properties.
 *
 * <h2>Rounds</h2>
 *
 * <p>The brokers stay up from row to row. Before each row, a broker works until its JIT compilers spend under 0.1 s in
 * each of five consecutive seconds, or for 36 s (72 s in the first row). That takes Trunkline 5 to 11 s, and Artemis 5
 * to 12 s. The brokers then take turns for five rounds of 1.5 s, in an order that reverses each round. A round ends
 * when everything is accepted and delivered. CPU is the user and system time of the broker's whole process, until 0.2 s
 * after the round. In each published row of throughput, Trunkline's worst round against Artemis's best still meets the
 * target.
 *
 * <h2>Rows</h2>
 *
 * <ul>
 *   <li>{@code queue}, {@code channel}, {@code persistent}, {@code prefetch1}: The figures count deliveries, so a
 *       message to 10 subscribers counts ten times.
 *   <li>{@code latency}: The client publishes on a timetable, and polls without sleeping. One HdrHistogram for all
 *       rounds holds the time from when each message was due until it arrived, so a stall counts against every message
 *       that it delays. The client takes one processor, so the broker's two lanes share the other with the JIT
 *       compilers and the kernel's threads. The p99 is mostly their wait for it.
 *   <li>{@code keys}, {@code keysdisk}: The client updates keys at random, with one subscriber. Artemis has a
 *       last-value queue, which drops what is consumed and so stays nearly empty. Trunkline's channel keeps all 100,000
 *       values, and a late subscriber checks each.
 *   <li>{@code routed}: Messages go from a publisher through one router to a consumer of a balanced address.
 *   <li>{@code addresses}: Two routers take turns, one with 10 addresses and one with 100,000. Each idle address has
 *       its own pattern and consumer.
 *   <li>{@code delta}: The row counts the TCP payload in both directions of each connection, for 20,000 updates of 100
 *       keys by the Java client, snapshots included. A message has 50 doubles with names of 7 characters. Shorter
 *       messages save less.
 *   <li>{@code million}, {@code millionmerged}: The client fills a channel, updates each key, and reads all back before
 *       and after a kill.
 * </ul>
 */
@CommandLine.Command(
        name = "it-tests/benchmarks/run-brokers [--no-build]",
        description =
                "Measures Trunkline's broker against Artemis and a bare relay. Exits 1 if a target is missed or a row fails.")
public final class BrokerBenchmarks implements Callable<Integer> {
    private static final List<String> HEAP = List.of("-Xms2g", "-Xmx2g", "-XX:+UseG1GC", "-XX:+AlwaysPreTouch");
    private static final int DELTA_UPDATES = 20_000;
    private static final double MOST_ADDRESS_COST = 1.2;
    private static final double MOST_LATENCY = 0.5;
    private static final double LEAST_OF_RELAY = 0.8;

    @Parameters(paramLabel = "ROW", description = "Rows to run, by default all: ${COMPLETION-CANDIDATES}.")
    List<Row> rows = new ArrayList<>();

    @Option(names = "--only", paramLabel = "BROKER", description = "Runs one side: ${COMPLETION-CANDIDATES}.")
    List<Side> only = new ArrayList<>();

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description =
                    "The most unmeasured load per broker and row, doubled in the first row; it ends sooner once the compilers are quiet (${DEFAULT-VALUE}).")
    double warmUpSeconds = 36;

    @Option(names = "--rounds", paramLabel = "N", description = "Measured rounds per broker (${DEFAULT-VALUE}).")
    int rounds = 5;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "The length of a round (${DEFAULT-VALUE}).")
    double roundSeconds = 1.5;

    @Option(names = "--keys", paramLabel = "N", description = "The keys of the million rows (${DEFAULT-VALUE}).")
    int keys = 1_000_000;

    @Option(names = "--jvm", paramLabel = "OPTION", description = "An option for each broker's JVM; may be repeated.")
    List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--profile", description = "Makes a flight recording of each broker's measured rounds.")
    boolean profile;

    @Option(
            names = "--output",
            paramLabel = "DIR",
            description = "For journals, logs and recordings (${DEFAULT-VALUE}).")
    Path output = Path.of("it-tests/benchmarks/target/runs");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    private final CommandLine commandLine = new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);
    private final Report report = new Report(commandLine.getOut());
    private final List<BrokerProcess> brokers = new ArrayList<>();

    private BrokerBenchmarks() {}

    public static void main(String[] arguments) {
        System.exit(new BrokerBenchmarks().commandLine.execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (rounds < 1
                || keys < 1
                || keys > 10_000_000
                || !(roundSeconds >= 0.1 && roundSeconds <= 10)
                || !(warmUpSeconds >= 0 && warmUpSeconds <= 300)) {
            throw new ParameterException(
                    commandLine,
                    "--rounds must be at least 1, --keys from 1 to 10000000,"
                            + " --seconds from 0.1 to 10, and --warm-up from 0 to 300");
        }
        commandLine
                .getOut()
                .printf(
                        "Java %s, %s %s, %d processors; medians of %d rounds, with their range%n",
                        Runtime.version(),
                        System.getProperty("os.name"),
                        System.getProperty("os.arch"),
                        Runtime.getRuntime().availableProcessors(),
                        rounds);
        try {
            for (Row row : rows.isEmpty() ? EnumSet.allOf(Row.class) : EnumSet.copyOf(rows)) {
                try {
                    run(row);
                } catch (IOException e) {
                    report.failed(String.valueOf(e.getMessage()));
                    endBrokers();
                }
            }
        } finally {
            endBrokers();
        }
        return report.finish() ? 0 : 1;
    }

    private void run(Row row) throws IOException, InterruptedException {
        switch (row) {
            case DELTA -> {
                endBrokers();
                report.begin("Bytes on the wire, 2 of 50 fields changing");
                try (var broker = new BrokerProcess(Side.TRUNKLINE, jvmOptions, output)) {
                    broker.prepare(row);
                    new DeltaBytes(broker.port, DELTA_UPDATES).run(report);
                }
            }
            case MILLION, MILLIONMERGED -> {
                endBrokers();
                new ManyKeys(row, keys, report).run(jvmOptions, output);
            }
            case ADDRESSES -> compareAddressCounts();
            default -> compare(Work.valueOf(row.name()));
        }
    }

    private void compare(Work work) throws IOException, InterruptedException {
        report.begin(work.title);
        boolean cold = brokers.isEmpty();
        if (cold) {
            for (Side side : only.isEmpty() ? EnumSet.allOf(Side.class) : EnumSet.copyOf(only)) {
                brokers.add(new BrokerProcess(
                        side, Stream.concat(HEAP.stream(), jvmOptions.stream()).toList(), output));
            }
        }
        List<Entry> entries = race(work.row(), work, warmUpSeconds * (cold ? 2 : 1));
        if (entries.size() > 1 && entries.get(0).broker.side == Side.TRUNKLINE) {
            entries.subList(1, entries.size()).forEach(peer -> judge(work, entries.get(0), peer));
        }
    }

    private void compareAddressCounts() throws IOException, InterruptedException {
        endBrokers();
        report.begin("One routed hop among 10 addresses, then among 100,000");
        for (int count : new int[] {10, 100_000}) {
            List<String> options = new ArrayList<>(HEAP);
            options.addAll(jvmOptions);
            options.add("-D" + EmbeddedTrunkline.ADDRESSES + "=" + count);
            brokers.add(new BrokerProcess(Side.TRUNKLINE, options, output.resolve("addresses-" + count)));
        }
        List<Entry> entries = race(Row.ADDRESSES, Work.ROUTED, warmUpSeconds);
        double cpu =
                entries.get(1).cpuMicros.median() / entries.get(0).cpuMicros.median();
        report.verdict(
                "CPU at most " + MOST_ADDRESS_COST + "x", number(cpu, 2) + "x the CPU", cpu <= MOST_ADDRESS_COST);
        endBrokers();
    }

    /** Has the running brokers do the same work, and returns their figures. */
    private List<Entry> race(Row row, Work work, double mostWarmUpSeconds) throws IOException, InterruptedException {
        List<Entry> entries = new ArrayList<>();
        List<BrokerProcess> racing =
                brokers.stream().filter(broker -> work.isFor(broker.side)).toList();
        try {
            for (BrokerProcess broker : brokers) {
                broker.prepare(row);
            }
            for (BrokerProcess broker : racing) {
                var entry = new Entry(broker, work);
                entries.add(entry);
                entry.load.connect();
            }
            for (int second = 0; second < mostWarmUpSeconds && !entries.stream().allMatch(Entry::isWarm); second++) {
                for (Entry entry : entries) {
                    entry.warmUp();
                }
            }
            measure(row, entries);
            return entries;
        } finally {
            for (Entry entry : entries) {
                entry.close();
            }
        }
    }

    private void measure(Row row, List<Entry> entries) throws IOException, InterruptedException {
        for (Entry entry : profile ? entries : List.<Entry>of()) {
            entry.broker.startRecording();
        }
        alternate(entries);
        for (Entry entry : entries) {
            if (profile) {
                entry.broker.saveRecording(row.address());
            }
            entry.load.finish();
            entry.report(report);
        }
    }

    /** The brokers take turns at going first. */
    private void alternate(List<Entry> entries) throws IOException, InterruptedException {
        long millis = Math.round(roundSeconds * 1_000);
        List<Entry> order = new ArrayList<>(entries);
        for (int round = 0; round < rounds; round++) {
            for (Entry entry : order) {
                entry.measure(millis);
            }
            Collections.reverse(order);
        }
    }

    private void judge(Work work, Entry ours, Entry peer) {
        double throughput = ours.perSecond.median() / peer.perSecond.median();
        double cpu = ours.cpuMicros.median() / peer.cpuMicros.median();
        if (peer.broker.side == Side.RELAY) {
            if (work == Work.CHANNEL) {
                report.verdict(
                        "At least " + LEAST_OF_RELAY + "x the relay",
                        number(throughput, 2) + "x the throughput",
                        throughput >= LEAST_OF_RELAY);
            }
        } else if (work.rate() > 0) {
            double p99 =
                    (double) ours.latencyNanos.getValueAtPercentile(99) / peer.latencyNanos.getValueAtPercentile(99);
            report.verdict("p99 at most " + MOST_LATENCY + "x", number(p99, 2) + "x the latency", p99 <= MOST_LATENCY);
        } else {
            report.verdict(
                    "Throughput at least " + work.leastThroughput + "x",
                    number(throughput, 2) + "x the throughput",
                    throughput >= work.leastThroughput);
            if (work.mostCpu > 0) {
                report.verdict("CPU at most " + work.mostCpu + "x", number(cpu, 2) + "x the CPU", cpu <= work.mostCpu);
            }
        }
    }

    private void endBrokers() throws IOException {
        for (BrokerProcess broker : brokers) {
            broker.close();
        }
        brokers.clear();
    }
}
