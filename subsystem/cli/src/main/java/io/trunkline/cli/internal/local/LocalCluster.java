package io.trunkline.cli.internal.local;

import static java.util.stream.Collectors.joining;

import io.trunkline.kernel.spi.content.FileTrees;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.home.Installation;
import io.trunkline.node.spi.settings.NodeOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Nodes A, B, C and so on, with temporary homes, free ports and a cluster name of their own. Closing it, or ending the
 * JVM, ends their processes and deletes the homes.
 */
public final class LocalCluster implements AutoCloseable {
    private final Path directory;
    private final List<LocalNode> nodes = new ArrayList<>();

    /** Plans up to 26 nodes, and starts none. */
    public LocalCluster(Installation installation, int size) throws IOException {
        List<Integer> offsets = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            offsets.add(PortOffsets.next());
        }
        String seeds = offsets.stream()
                .map(offset -> "127.0.0.1:" + (NodeOptions.STACK_PORT + offset))
                .collect(joining(","));
        directory = Files.createTempDirectory("trunkline-");
        List<String> shared =
                List.of("--seeds", seeds, "--cluster", directory.getFileName().toString());
        for (int i = 0; i < size; i++) {
            String name = Character.toString('A' + i);
            nodes.add(new LocalNode(installation, new Home(directory.resolve(name)), name, offsets.get(i), shared));
        }
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "trunkline-local-cluster"));
    }

    public LocalNode node(int index) {
        return nodes.get(index);
    }

    /** The nodes hold nothing worth a planned shutdown, since their homes go with them. */
    @Override
    public synchronized void close() {
        nodes.forEach(LocalNode::retire);
        try {
            FileTrees.delete(directory);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot delete " + directory, e);
        }
    }
}
