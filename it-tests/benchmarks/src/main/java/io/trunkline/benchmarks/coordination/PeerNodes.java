package io.trunkline.benchmarks.coordination;

import io.trunkline.benchmarks.coordination.peer.PeerSettings;
import io.trunkline.benchmarks.process.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Three JVMs of a product that Trunkline is compared with. */
final class PeerNodes extends LoadNodes {
    private static final String TARGET = "it-tests/benchmarks/target/";

    /** What Aeron needs, and what Hazelcast asks for to run at its best. */
    private static final List<String> OPENED_PACKAGES = List.of(
            "java.base/jdk.internal.misc",
            "java.base/jdk.internal.ref",
            "java.base/java.lang",
            "java.base/java.util.zip",
            "java.base/sun.nio.ch",
            "java.management/sun.management",
            "jdk.management/com.sun.management.internal");

    private final List<String> command = new ArrayList<>();

    PeerNodes(Product product, Path output, List<String> jvmOptions) throws IOException {
        super(new Processes(output, product.name().toLowerCase(Locale.ROOT)));
        command.add(Processes.jdkTool("java"));
        command.add("-Djava.net.preferIPv4Stack=true");
        if (product == Product.HAZELCAST) {
            // With the pool's default on two processors, Hazelcast starts a thread for each of its callbacks.
            command.add("-Djava.util.concurrent.ForkJoinPool.common.parallelism="
                    + Math.max(2, Runtime.getRuntime().availableProcessors() - 1));
        }
        OPENED_PACKAGES.forEach(name -> command.add("--add-opens=" + name + "=ALL-UNNAMED"));
        command.addAll(jvmOptions);
        command.addAll(
                switch (product) {
                    case SEQUENCER -> main("SequencerNode", System.getProperty("java.class.path"));
                    case RAFT -> main("JGroupsRaftNode", classPath("jgroups-raft", "jgroups"));
                    case AERON -> main("AeronNode", classPath("aeron-all"));
                    case HAZELCAST -> main("HazelcastNode", classPath("hazelcast"));
                    case TRUNKLINE -> throw new IllegalArgumentException("Trunkline runs from its distribution");
                });
    }

    /** The class is named as text, because the driver does not have the peers' jars. */
    private static List<String> main(String className, String classPath) {
        return List.of("-cp", classPath, PeerSettings.class.getPackageName() + "." + className);
    }

    private static String classPath(String... artifacts) throws IOException {
        var path = new StringBuilder(TARGET + "classes");
        for (String artifact : artifacts) {
            Path jar = Path.of(TARGET, "peers", artifact + ".jar");
            if (!Files.exists(jar)) {
                throw new IOException(jar + " is missing; run the script without --no-build");
            }
            path.append(File.pathSeparator).append(jar);
        }
        return path.toString();
    }

    /** One after the other, so that they do not form separate clusters first. */
    @Override
    void start() throws IOException, InterruptedException {
        int[] ports = IntStream.range(0, PeerSettings.NODES * PeerSettings.PORTS_PER_NODE)
                .map(index -> 5_000 + index)
                .toArray();
        int firstPort = ports[0] + Processes.freeOffset(ports);
        for (int node = 0; node < PeerSettings.NODES; node++) {
            Path data = Files.createDirectory(processes.data.resolve("node" + node));
            List<String> words = new ArrayList<>(command);
            words.addAll(new PeerSettings(node, firstPort, data, shared).arguments());
            processes.start("node" + node, new ProcessBuilder(words));
            connect(node);
        }
    }
}
