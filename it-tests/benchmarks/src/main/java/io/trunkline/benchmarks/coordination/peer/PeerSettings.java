package io.trunkline.benchmarks.coordination.peer;

import io.trunkline.benchmarks.coordination.node.Request;
import io.trunkline.benchmarks.coordination.node.RequestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What the driver tells a peer's process: its number, the first of the cluster's ports, and its directories. */
public record PeerSettings(int node, int firstPort, Path data, Path shared) {
    public static final int NODES = 3;
    public static final int PORTS_PER_NODE = 5;

    static final String LOOPBACK = "127.0.0.1";

    static PeerSettings parse(String[] arguments) {
        return new PeerSettings(
                Integer.parseInt(arguments[0]),
                Integer.parseInt(arguments[1]),
                Path.of(arguments[2]),
                Path.of(arguments[3]));
    }

    public List<String> arguments() {
        return List.of("" + node, "" + firstPort, data.toString(), shared.toString());
    }

    int port(int member, int index) {
        return firstPort + member * PORTS_PER_NODE + index;
    }

    String address(int member, int index) {
        return LOOPBACK + ":" + port(member, index);
    }

    static String joinMembers(String separator, IntFunction<String> text) {
        return IntStream.range(0, NODES).mapToObj(text).collect(Collectors.joining(separator));
    }

    /** Sets the system properties that the stack of a JGroups peer reads. */
    void configureJGroups() {
        System.setProperty("trunkline.bind.address", LOOPBACK);
        System.setProperty("benchmark.port", "" + port(node, 0));
        System.setProperty("trunkline.seeds", joinMembers(",", member -> LOOPBACK + "[" + port(member, 0) + "]"));
    }

    /** Asking whether it leads must throw while the cluster is incomplete. */
    void serve(RequestServer server, Callable<Boolean> leads) throws IOException {
        server.on(Request.LEADS, none -> new long[] {leads.call() ? 1 : 0});
        server.start(shared, node);
    }

    static void requireAllMembers(int members) {
        if (members < NODES) {
            throw new IllegalStateException("its cluster has only " + members + " members");
        }
    }
}
