package io.trunkline.mux.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a main class in a network namespace that has only loopback, so that its multicasts and look-ups reach no one. */
final class OwnNetwork {
    private OwnNetwork() {}

    /** Returns the output, and fails unless the class exits with 0. Skips the test if no namespace can be made. */
    static String run(Path folder, Class<?> main, String... arguments) throws Exception {
        Path output = folder.resolve("output");
        assumeTrue(
                Files.isExecutable(Path.of("/bin/sh")) && status(output, List.of("true")) == 0,
                "no network namespace can be made here");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.net.preferIPv4Stack=true",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));

        int status = status(output, command);
        String printed = Files.readString(output);
        assertThat(status).as("%s", printed).isZero();
        return printed;
    }

    private static int status(Path output, List<String> command) throws Exception {
        List<String> line = new ArrayList<>(
                List.of("/bin/sh", "-c", "exec unshare -rn sh -c 'ip link set lo up && exec \"$@\"' - \"$@\"", "-"));
        line.addAll(command);
        Process process = new ProcessBuilder(line)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            return process.waitFor();
        } finally {
            process.destroyForcibly();
        }
    }
}
