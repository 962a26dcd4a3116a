package io.trunkline.benchmarks.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.benchmarks.process.Processes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The driver's end of three {@link RatisNode}s. */
final class RatisNodes implements Closeable {
    final Processes processes;

    private final List<Process> nodes = new ArrayList<>();

    RatisNodes(Path output) throws IOException {
        processes = new Processes(output, "ratis");
    }

    void start(List<String> jvmOptions) throws IOException, InterruptedException {
        int firstPort = 5_000 + Processes.freeOffset(5_000, 5_001, 5_002);
        for (int node = 0; node < RatisNode.COUNT; node++) {
            List<String> command = new ArrayList<>(jvmOptions);
            command.add(0, Processes.jdkTool("java"));
            command.addAll(List.of("-cp", System.getProperty("java.class.path"), RatisNode.class.getName()));
            command.addAll(List.of(
                    "" + node,
                    "" + firstPort,
                    processes.data.resolve("node" + node).toString()));
            nodes.add(processes.start(new ProcessBuilder(command)
                    .redirectError(processes.log("node" + node).toFile())));
        }
        processes.await("Ratis to elect a leader", () -> ask(0, 1, 1) > 0);
    }

    /** Has the leader commit entries of this size, with so many under way at once. Returns how many it has. */
    long commit(long millis, int entryBytes, int atOnce) throws IOException {
        long entries = ask(millis, entryBytes, atOnce);
        if (entries == 0) {
            throw new IOException("no node leads");
        }
        return entries;
    }

    private long ask(long millis, int entryBytes, int atOnce) throws IOException {
        for (Process node : nodes) {
            node.outputWriter(UTF_8)
                    .append(millis + " " + entryBytes + " " + atOnce + "\n")
                    .flush();
            long entries = node.inputReader(UTF_8)
                    .lines()
                    .filter(line -> line.startsWith(BrokerProcess.ANSWER))
                    .map(line -> Long.parseLong(line.substring(BrokerProcess.ANSWER.length())))
                    .findFirst()
                    .orElseThrow(() -> new IOException("a node has ended"));
            if (entries > 0) {
                return entries;
            }
        }
        return 0;
    }

    @Override
    public void close() {
        processes.close();
    }
}
