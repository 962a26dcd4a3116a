package io.trunkline.it.faults;

import static io.trunkline.it.harness.Trunkline.eventually;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.apps.Buffers;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.asset.StringAsset;

/** Reads the gauges of a node that stays up, and keeps each sample in a file, beside the classes that fill its heap. */
final class Meter {
    private static final String BUFFERS = "buffers";
    private static final Pattern TOTAL = Pattern.compile("(?m)^Total +\\d+ +(\\d+)");
    private static final int CLASSES_KEPT = 200;

    final Node node;
    final Levels levels = new Levels();

    private final long pid;
    private final Path samples;
    private final Path histograms;

    Meter(Node node, Path directory) throws Exception {
        this.node = node;
        this.pid = node.process.pid();
        this.samples = Files.writeString(
                directory.resolve(node + ".csv"), "SECONDS,AFTER,LEADER," + csv(Stream.of(Gauge.values())));
        this.histograms = Files.writeString(directory.resolve(node + ".histograms"), "");
        node.process.deploy(Sars.withMBean(BUFFERS, Buffers.class, "")
                .setManifest(new StringAsset("Manifest-Version: 1.0\nDependencies: io.netty, org.apache.ratis\n")));
    }

    void read(Duration elapsed, SoakFault after) throws Exception {
        TestNode process = node.process;
        assertThat(process.pid()).as("the process of %s", node).isEqualTo(pid);
        // A class histogram begins with a full collection.
        String histogram = (String)
                process.invoke("com.sun.management:type=DiagnosticCommand", "gcClassHistogram", (Object) new String[0]);
        Map<Gauge, Long> sample = new EnumMap<>(Gauge.class);
        for (Gauge gauge : Gauge.values()) {
            long value =
                    switch (gauge) {
                        case HEAP_BYTES ->
                            Long.parseLong(TOTAL.matcher(histogram)
                                    .results()
                                    .findFirst()
                                    .orElseThrow()
                                    .group(1));
                        case DIRECT_BYTES -> process.number("java.nio:type=BufferPool,name=direct", "MemoryUsed");
                        case NETTY_BYTES -> process.number(Sars.app(BUFFERS), "NettyBytes");
                        case RATIS_NETTY_BYTES -> process.number(Sars.app(BUFFERS), "RatisBytes");
                        case THREADS -> process.number("java.lang:type=Threading", "ThreadCount");
                        case DESCRIPTORS -> process.number("java.lang:type=OperatingSystem", "OpenFileDescriptorCount");
                        // A file that goes during the walk makes it throw.
                        case DISK_BYTES -> eventually().until(this::diskBytes, Objects::nonNull);
                    };
            sample.put(gauge, value);
        }
        levels.add(sample);

        Stream<Object> moment = Stream.of(elapsed.toSeconds(), after, node.get("Leader"));
        Files.writeString(samples, csv(Stream.concat(moment, sample.values().stream())), APPEND);
        Files.writeString(histograms, "After " + elapsed.toSeconds() + " s\n", APPEND);
        Files.write(histograms, histogram.lines().limit(CLASSES_KEPT).toList(), APPEND);
    }

    private long diskBytes() throws IOException {
        try (Stream<Path> tree = Files.walk(node.data())) {
            return tree.mapToLong(path -> path.toFile().length()).sum();
        }
    }

    private static String csv(Stream<?> cells) {
        return cells.map(String::valueOf).collect(Collectors.joining(",", "", "\n"));
    }
}
