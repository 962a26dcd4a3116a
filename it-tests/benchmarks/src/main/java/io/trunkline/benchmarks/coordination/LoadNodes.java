package io.trunkline.benchmarks.coordination;

import io.trunkline.benchmarks.coordination.node.Request;
import io.trunkline.benchmarks.coordination.node.RequestServer;
import io.trunkline.benchmarks.process.Processes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The three processes of one side, each with the load in it. */
abstract class LoadNodes implements Closeable {
    final Processes processes;

    /** The directory through which the nodes give their ports, and check their locks. */
    final Path shared;

    final List<NodeConnection> connections = new ArrayList<>();

    /** All that have been sent since the start. */
    long multicasts;

    LoadNodes(Processes processes) throws IOException {
        this.processes = processes;
        shared = processes.newMemoryDirectory();
    }

    abstract void start() throws IOException, InterruptedException;

    /** Waits until the cluster is complete, and returns the node that leads or coordinates it. */
    final int leader() throws IOException, InterruptedException {
        List<Integer> leaders = new ArrayList<>();
        processes.await("one leader", () -> {
            leaders.clear();
            for (int node = 0; node < connections.size(); node++) {
                if (connections.get(node).ask(Request.LEADS)[0] == 1) {
                    leaders.add(node);
                }
            }
            return leaders.size() == 1;
        });
        return leaders.get(0);
    }

    /** Waits until the node's load answers, and returns its port. */
    final int awaitLoad(int node) throws IOException, InterruptedException {
        Path file = RequestServer.portFile(shared, node);
        processes.await("the load on node " + node, () -> Files.exists(file));
        return Integer.parseInt(Files.readString(file));
    }

    final void connect(int node) throws IOException, InterruptedException {
        connections.add(new NodeConnection(node, awaitLoad(node)));
    }

    /** The nodes work at the same time. Returns the first number of each answer. */
    final long[] askAll(Request request, long... arguments) throws IOException {
        for (NodeConnection connection : connections) {
            connection.send(request, arguments);
        }
        return answers();
    }

    final long[] answers() throws IOException {
        long[] answers = new long[connections.size()];
        for (int node = 0; node < answers.length; node++) {
            answers[node] = connections.get(node).answer()[0];
        }
        return answers;
    }

    @Override
    public final void close() throws IOException {
        processes.close();
        for (NodeConnection connection : connections) {
            connection.close();
        }
    }
}
