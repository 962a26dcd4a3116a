package io.trunkline.benchmarks.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.benchmarks.Report;
import io.trunkline.benchmarks.Series;
import io.trunkline.benchmarks.process.Processes;
import io.trunkline.benchmarks.process.TrunklineNodes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/**
 * Times each server from the start of its launcher to the line that says it is ready. The script is
 * {@code it-tests/benchmarks/run-boot}, which downloads WildFly, and docs/performance.md has the figures.
 *
 * <p>The servers start in turns, with no {@code JAVA_OPTS}, after one unmeasured start. The clock stops at
 * {@code Trunkline ready} or {@code WFLYSRV0025}. {@code --discovery-timeout=1ms} leaves out the wait for other nodes.
 *
 * <p>A node loads 6,400 classes. Meanwhile the optimizing compiler works on the JDK's own code, which costs a quarter
 * of the time on two processors. The launcher does not raise that compiler's thresholds, because a faster start would
 * make clustered stores slower under load.
 */
@CommandLine.Command(
        name = "it-tests/benchmarks/run-boot [--no-build]",
        description =
                "Measures a node's start, with the samples, against an empty WildFly. Exits 1 if the target is missed.")
public final class BootBenchmark implements Callable<Integer> {
    private static final double MOST_OF_WILDFLY = 0.5;
    private static final int PATIENCE_SECONDS = 120;

    @Option(names = "--rounds", paramLabel = "N", description = "Measured starts of each (${DEFAULT-VALUE}).")
    int rounds = 7;

    @Option(
            names = "--wildfly",
            paramLabel = "DIR",
            description = "An unpacked WildFly; the script supplies one.",
            required = true)
    Path wildfly = Path.of("");

    @Option(names = "--output", paramLabel = "DIR", description = "For the nodes' homes (${DEFAULT-VALUE}).")
    Path output = Path.of("it-tests/benchmarks/target/runs");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    private final CommandLine commandLine = new CommandLine(this).setOverwrittenOptionsAllowed(true);
    private final Report report = new Report(commandLine.getOut());

    private BootBenchmark() {}

    public static void main(String[] arguments) {
        System.exit(new BootBenchmark().commandLine.execute(arguments));
    }

    @Override
    public Integer call() {
        if (rounds < 1) {
            throw new ParameterException(commandLine, "--rounds must be at least 1");
        }
        report.begin("From launch to ready");
        var first = new Series();
        var later = new Series();
        var peer = new Series();
        try (var processes = new Processes(output, "boot")) {
            // An unmeasured start of each brings its files into the operating system's cache.
            bootNode(processes, "warm-up");
            bootWildFly(processes);
            for (int round = 0; round < rounds; round++) {
                first.add(bootNode(processes, "home-" + round));
                peer.add(bootWildFly(processes));
                later.add(bootNode(processes, "warm-up"));
            }
            report.figure("WildFly, empty", peer, "s", "");
            judge("in a new home", first, peer);
            judge("in a used home", later, peer);
        } catch (IOException e) {
            report.failed(String.valueOf(e.getMessage()));
        }
        return report.finish() ? 0 : 1;
    }

    private void judge(String where, Series ours, Series peer) {
        double ratio = ours.median() / peer.median();
        report.figure("Trunkline " + where, ours, "s", "");
        report.verdict(
                "At most " + MOST_OF_WILDFLY + "x " + where,
                Report.number(ratio, 2) + "x the time",
                ratio <= MOST_OF_WILDFLY);
    }

    private static double bootNode(Processes processes, String home) throws IOException {
        int offset = Processes.freeOffset(TrunklineNodes.ports().toArray());
        return boot(
                processes,
                "Trunkline ready",
                TrunklineNodes.LAUNCHER.toString(),
                "run",
                "--home=" + processes.data.resolve(home),
                "--port-offset=" + offset,
                "--seeds=" + Processes.LOOPBACK + ":" + (7800 + offset),
                "--discovery-timeout=1ms");
    }

    private double bootWildFly(Processes processes) throws IOException {
        int offset = Processes.freeOffset(8080, 8443, 9990);
        return boot(
                processes,
                "WFLYSRV0025",
                "sh",
                wildfly.resolve("bin/standalone.sh").toString(),
                "-Djboss.socket.binding.port-offset=" + offset);
    }

    /** Returns the seconds, once the server has stopped again. */
    private static double boot(Processes processes, String ready, String... command) throws IOException {
        var builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().remove("JAVA_OPTS");
        long startNanos = System.nanoTime();
        Process process = processes.start(builder);
        CompletableFuture.delayedExecutor(PATIENCE_SECONDS, TimeUnit.SECONDS).execute(() -> stop(process));
        var printed = new StringBuilder();
        try {
            for (String line; (line = process.inputReader(UTF_8).readLine()) != null; ) {
                if (line.contains(ready)) {
                    return (System.nanoTime() - startNanos) / 1e9;
                }
                printed.append('\n').append(line);
            }
            throw new IOException(builder.command() + " did not get ready:" + printed);
        } finally {
            stop(process);
        }
    }

    /** WildFly's launcher ends when its child has. */
    private static void stop(Process process) {
        List<ProcessHandle> children = process.descendants().toList();
        (children.isEmpty() ? List.of(process.toHandle()) : children).forEach(ProcessHandle::destroy);
        process.onExit().join();
    }
}
