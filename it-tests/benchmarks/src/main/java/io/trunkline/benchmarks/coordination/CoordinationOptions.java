package io.trunkline.benchmarks.coordination;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options of the command line. */
final class CoordinationOptions {
    @Option(
            names = "--sides",
            split = ",",
            paramLabel = "NAME",
            description = "Sides to run, by default all: ${COMPLETION-CANDIDATES}.")
    List<Product> sides = new ArrayList<>();

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description =
                    "The most unmeasured load per side and row; it ends sooner once the compilers are quiet (${DEFAULT-VALUE}).")
    int warmUpSeconds = 40;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Measured rounds, or moves of each kind (${DEFAULT-VALUE}).")
    int rounds = 5;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "A round's length (${DEFAULT-VALUE}).")
    double roundSeconds = 1;

    @Option(
            names = "--window",
            paramLabel = "N",
            description = "Multicasts under way, for all senders together (${DEFAULT-VALUE}).")
    int window = 12_000;

    @Option(names = "--jvm", paramLabel = "OPTION", description = "An option for each node's JVM; may be repeated.")
    List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--profile", description = "Makes a flight recording of each node during the measured rounds.")
    boolean profile;

    @Option(
            names = "--output",
            paramLabel = "DIR",
            description = "For the nodes' data, logs and recordings (${DEFAULT-VALUE}).")
    Path output = Path.of("it-tests/benchmarks/target/runs");

    boolean selects(Product product) {
        return sides.isEmpty() || sides.contains(product);
    }
}
