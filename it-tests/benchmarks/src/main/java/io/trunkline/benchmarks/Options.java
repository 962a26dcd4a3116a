package io.trunkline.benchmarks;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line. */
final class Options {
    @Parameters(paramLabel = "ROW", description = "Rows to run, by default all: ${COMPLETION-CANDIDATES}.")
    List<Row> rows = new ArrayList<>();

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description =
                    "The most unmeasured load per contender; it ends sooner once the compilers are quiet (${DEFAULT-VALUE}).")
    double warmUpSeconds = 30;

    @Option(names = "--rounds", paramLabel = "N", description = "Measured rounds per contender (${DEFAULT-VALUE}).")
    int rounds = 5;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "The length of a round (${DEFAULT-VALUE}).")
    double roundSeconds = 1.5;

    @Option(
            names = "--contenders",
            split = ",",
            paramLabel = "NAME",
            description = "In place of the row's own: ${COMPLETION-CANDIDATES}.")
    List<Contender> contenders = new ArrayList<>();

    @Option(names = "--jvm", paramLabel = "OPTION", description = "An option for every member's JVM; may be repeated.")
    List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--profile", description = "Makes a flight recording of each member.")
    boolean profile;

    @Option(names = "--output", paramLabel = "DIR", description = "For logs and recordings (${DEFAULT-VALUE}).")
    Path output = Path.of("it-tests/benchmarks/target/runs");

    long warmUpMillis() {
        return Math.round(warmUpSeconds * 1_000);
    }

    long roundMillis() {
        return Math.round(roundSeconds * 1_000);
    }

    List<Contender> contendersOr(Contender... usual) {
        return contenders.isEmpty()
                ? List.of(usual)
                : contenders.stream().distinct().toList();
    }
}
