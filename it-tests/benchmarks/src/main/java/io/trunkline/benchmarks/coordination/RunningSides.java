package io.trunkline.benchmarks.coordination;

import io.trunkline.benchmarks.process.Processes;
import io.trunkline.benchmarks.process.TrunklineNodes;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Starts a side when a row first needs it. It then stays up from row to row, and so stays warm. */
final class RunningSides implements Closeable {
    private final CoordinationOptions options;
    private final List<String> jvmOptions = new ArrayList<>(Processes.HEAP);
    private final Map<Product, LoadNodes> running = new EnumMap<>(Product.class);

    RunningSides(CoordinationOptions options) {
        this.options = options;
        if (options.profile) {
            jvmOptions.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"));
        }
        jvmOptions.addAll(options.jvmOptions);
    }

    LoadNodes get(Product product) throws IOException, InterruptedException {
        LoadNodes nodes = running.get(product);
        if (nodes == null) {
            nodes = product == Product.TRUNKLINE
                    ? new DeployedNodes(new TrunklineNodes(options.output, jvmOptions))
                    : new PeerNodes(product, options.output, jvmOptions);
            running.put(product, nodes);
            nodes.start();
        }
        return nodes;
    }

    DeployedNodes trunkline() throws IOException, InterruptedException {
        return (DeployedNodes) get(Product.TRUNKLINE);
    }

    void end(Predicate<Product> which) throws IOException {
        for (Product product : Product.values()) {
            LoadNodes nodes = which.test(product) ? running.remove(product) : null;
            if (nodes != null) {
                nodes.close();
            }
        }
    }

    @Override
    public void close() throws IOException {
        end(product -> true);
    }
}
