package io.trunkline.benchmarks;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The driver. */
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
