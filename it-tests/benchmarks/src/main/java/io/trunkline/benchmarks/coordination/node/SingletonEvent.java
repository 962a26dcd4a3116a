package io.trunkline.benchmarks.coordination.node;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** An activation or a deactivation, by the machine's clock, as a line of a file that all nodes append to. */
public record SingletonEvent(long micros, int node, long token, boolean active) {
    private static final String FILE = "singleton";

    public static long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    void append(Path shared) throws IOException {
        Files.writeString(
                shared.resolve(FILE),
                RequestServer.format(micros, node, token, active ? 1 : 0).concat("\n"),
                CREATE,
                APPEND);
    }

    public static List<SingletonEvent> readAll(Path shared) throws IOException {
        return Files.readAllLines(shared.resolve(FILE)).stream()
                .map(RequestServer::parse)
                .map(fields -> new SingletonEvent(fields[0], (int) fields[1], fields[2], fields[3] == 1))
                .toList();
    }
}
