package io.trunkline.benchmarks;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/**
 * Compares the multiplexer with JGroups. The script is {@code it-tests/benchmarks/run}, and docs/performance.md has the
 * figures.
 *
 * <pre>
 * it-tests/benchmarks/run large --rounds 15
 * it-tests/benchmarks/run frozen --rounds 1 --contenders trunkline
 * </pre>
 *
 * <p>The run needs about 8 GB of free memory. {@code --profile} makes a flight recording of each member.
 *
 * <h2>Contenders</h2>
 *
 * <p>Each member is its own JVM, with a pre-touched heap of 512 MB and the default collector. Every contender runs the
 * same code on a {@code JChannel}. A round fails unless the numbered messages arrive once and in order.
 *
 * <p>Trunkline runs the shipped {@code tcp} stack of {@code conf/stacks.xml} with the multiplexer's defaults. The peers
 * run JGroups' usual TCP stack, without the protocols that these runs do not need. They have {@code tcp_nodelay}, a
 * bundler queue of 65,536, 4 MB of credit, Trunkline's timeouts and, on TCP_NIO2, 1,024 send buffers.
 *
 * <p>In the rows that compare speeds, each contender first warms up. The warm-up ends when its three JIT compilers
 * together spend under 0.2 s in each of two consecutive seconds, or after 30 s. The output says which, and no published
 * figure comes from a contender that reached the limit. The contenders then take turns for five rounds of 1.5 s, in an
 * order that reverses each round.
 *
 * <h2>Rows</h2>
 *
 * <ul>
 *   <li>{@code small}, {@code large}: One thread of one member multicasts 100 or 1,000 bytes as fast as it can. The
 *       clock stops when all three members have delivered the last message. The target is judged against the fastest
 *       peer. At 1,000 bytes batching saves little, and the multiplexer copies each message out of its batch so that
 *       every receiver has its own array. Doubling {@code WindowBytes} does not help.
 *   <li>{@code neighbour}: This is {@code small}, while the same member sends 1,000-byte messages as fast as it may to
 *       a second service, which sleeps on every member. Disturbed and undisturbed rounds of 0.75 s alternate. Trunkline
 *       runs 25 of each, and the peer 5.
 *   <li>{@code call}: One member makes one synchronous 100-byte {@code MessageDispatcher} call after another to all
 *       three. TCP_NIO2 is no faster than TCP here, but {@code --contenders} can add it. Without a bundler or thread
 *       pool, JGroups runs application code on the socket's thread. The multiplexer's hand-overs show as context
 *       switches: on the calling member, its pool makes twice as many as the thread that reads the sockets.
 *   <li>{@code frozen}: Two members each multicast 20 messages of 1,000 bytes, pause for a millisecond, and repeat.
 *       After 3 s the third gets SIGSTOP. The figure is the longest gap between two deliveries from one sender, until a
 *       second after the exclusion. Trunkline loses its youngest member and then, in a new cluster, its master, and the
 *       worse figure counts. The peer loses its youngest member. The failure timeout is 4 s for both, and the peer's
 *       stall lasts until the exclusion.
 *   <li>{@code blackhole}: This is {@code frozen}, but the member's packets are lost in both directions. The row runs
 *       in its own network namespace, and is skipped where {@code unshare}, {@code nsenter} and {@code ip} cannot make
 *       one.
 *   <li>{@code partition}: This is {@code small} and {@code large} for Trunkline alone, with a service that is
 *       registered for state. The youngest member is then frozen and excluded, and rounds of 0.5 s follow.
 *       {@code SpoolBytes} is raised so that the spool is never dropped, and the row writes a few GB to the temporary
 *       directory. The published figures are medians of seven rounds, on a disk where two plain writers of files reach
 *       270 to 670 MB/s each.
 *   <li>{@code threads}: The row counts a member's live threads in two clusters, with 1 and with 100 connected
 *       services, 32 s after the last one connected.
 * </ul>
 */
@CommandLine.Command(
        name = "it-tests/benchmarks/run [--no-build]",
        description = "Measures Trunkline against JGroups. Exits 1 if a target is missed or a row fails.")
public final class Benchmarks implements Callable<Integer> {
    @Mixin
    private Options options = new Options();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    private final CommandLine commandLine = new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);

    private Benchmarks() {}

    public static void main(String[] arguments) {
        // A frozen member cannot notice that its input has ended.
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
        System.exit(new Benchmarks().commandLine.execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (options.rounds < 1
                || !(options.roundSeconds >= 0.1 && options.roundSeconds <= 300)
                || !(options.warmUpSeconds >= 0.1 && options.warmUpSeconds <= 300)) {
            throw new ParameterException(
                    commandLine, "--rounds must be at least 1, and --seconds and --warm-up between 0.1 and 300");
        }
        PrintWriter out = commandLine.getOut();
        out.printf(
                "Java %s, %s %s, %d processors; medians of %d rounds, with their range%n",
                Runtime.version(),
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                Runtime.getRuntime().availableProcessors(),
                options.rounds);
        var report = new Report(out);
        try (var races = new Races(options, report)) {
            for (Row row : options.rows.isEmpty() ? List.of(Row.values()) : options.rows) {
                report.begin(row.title);
                try {
                    row.run(options, report, races);
                } catch (IOException e) {
                    report.failed(String.valueOf(e.getMessage()));
                    races.endClusters();
                }
            }
        }
        return report.finish() ? 0 : 1;
    }
}
