package io.trunkline.benchmarks.coordination;

import io.trunkline.benchmarks.coordination.node.DeployedLoad;
import io.trunkline.benchmarks.coordination.node.RequestServer;
import io.trunkline.benchmarks.coordination.node.TimedSingleton;
import io.trunkline.benchmarks.process.TrunklineNodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Three voters of the distribution, with the benchmark's archive deployed. */
final class DeployedNodes extends LoadNodes {
    private static final Path CLASSES = Path.of("it-tests/benchmarks/target/classes");
    private static final String MBEAN = """
              <mbean code="%s" name="benchmark:type=%s">
                <attribute name="Node">%d</attribute>
                <attribute name="Shared" replace="false"><![CDATA[%s]]></attribute>
              </mbean>
            """;

    final TrunklineNodes voters;

    DeployedNodes(TrunklineNodes voters) throws IOException {
        super(voters.processes);
        this.voters = voters;
    }

    @Override
    void start() throws IOException, InterruptedException {
        for (int node = 0; node < TrunklineNodes.NAMES.size(); node++) {
            writeArchive(node);
        }
        voters.start();
        for (int node = 0; node < TrunklineNodes.NAMES.size(); node++) {
            connect(node);
        }
    }

    /** Starts a node that has ended, and waits until its archive has started. */
    void restart(int node) throws IOException, InterruptedException {
        Files.delete(RequestServer.portFile(shared, node));
        voters.launch(node);
        connections.set(node, new NodeConnection(node, awaitLoad(node))).close();
    }

    private void writeArchive(int node) throws IOException {
        Path archive = voters.home(node).resolve("deployments/benchmark.sar");
        String packagePath = DeployedLoad.class.getPackageName().replace('.', '/');
        Path classes = Files.createDirectories(archive.resolve(packagePath));
        try (Stream<Path> files = Files.list(CLASSES.resolve(packagePath))) {
            for (Path file : files.toList()) {
                Files.copy(file, classes.resolve(file.getFileName()));
            }
        }
        Files.writeString(
                Files.createDirectory(archive.resolve("META-INF")).resolve("jboss-service.xml"),
                "<server>\n" + mbean(DeployedLoad.class, node) + mbean(TimedSingleton.class, node) + "</server>\n");
    }

    private String mbean(Class<?> type, int node) {
        return MBEAN.formatted(type.getName(), type.getSimpleName(), node, shared);
    }
}
