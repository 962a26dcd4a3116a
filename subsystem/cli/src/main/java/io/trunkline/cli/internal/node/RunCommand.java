package io.trunkline.cli.internal.node;

import io.trunkline.cli.internal.command.HomeCommand;
import io.trunkline.cli.internal.command.PropertyOptions;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.messaging.spi.address.NodeNameClash;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.node.spi.boot.Node;
import io.trunkline.node.spi.boot.Signals;
import io.trunkline.node.spi.security.Protection;
import io.trunkline.node.spi.settings.NodeOptions;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(name = "run", description = "Runs one node in the foreground, until Ctrl-C or SIGTERM.", sortOptions = false)
public final class RunCommand extends HomeCommand {

    @Option(names = "--name", paramLabel = "N", description = "The node's name in views (default: node-PORT).")
    private @Nullable String name;

    @Option(names = "--port-offset", paramLabel = "K", description = "Added to every port (default: 0).")
    private @Nullable String portOffset;

    @Option(names = "--bind", paramLabel = "ADDR", description = "The address to listen on (default: 127.0.0.1).")
    private @Nullable String bind;

    @Option(
            names = "--seeds",
            paramLabel = "HOST:PORT,...",
            description = "Where to look for other nodes (default: loopback, ports 7800 to 7804).")
    private @Nullable String seeds;

    @Option(names = "--cluster", paramLabel = "NAME", description = "Nodes with different names never join.")
    private @Nullable String cluster;

    @Option(
            names = "--voters",
            paramLabel = "N1,N2,N3",
            description = "The names of the nodes that first hold clustered stores. Give every node the same.")
    private @Nullable String voters;

    @Option(
            names = "--role",
            paramLabel = "core|spectator",
            description = "A spectator sees the cluster, but is given no application work (default: core).")
    private @Nullable String role;

    @Option(
            names = "--discovery-timeout",
            paramLabel = "TIME",
            description = "How long to look for a master before becoming one, such as 500ms or 3s (default: 1s).")
    private @Nullable String discoveryTimeout;

    @Option(names = "--no-samples", description = "Leave the sample applications out of a new home.")
    private boolean noSamples;

    @Option(
            names = "--insecure",
            description = "Beyond loopback, run without TLS or users, and admit anonymous clients.")
    private boolean insecure;

    @Option(names = "--stop-with", hidden = true, description = "Shut down when the process with this id has ended.")
    private @Nullable Long owner;

    @Mixin
    private PropertyOptions properties = new PropertyOptions();

    @Override
    protected int execute() throws CommandException, IOException, InterruptedException {
        NodeOptions settings = settings();
        var node = new Node(home(), settings, new Protection(home(), settings, insecure));
        Runtime.getRuntime().addShutdownHook(new Thread(node::close, "trunkline-shutdown"));
        Signals.exitCleanlyOnTermination();
        if (owner != null) {
            Signals.exitAfter(owner);
        }
        node.start(!noSamples);
        // A node that has started out of the others' reach finds its name taken only when it meets them.
        CompletableFuture<String> clash = NodeNameClash.found();
        CompletableFuture<Void> closing =
                clash.thenRunAsync(node::close, task -> new Thread(task, "trunkline-name-clash").start());
        node.awaitClose();
        if (clash.isDone()) {
            closing.join();
            throw new CommandException(clash.join());
        }
        return 0;
    }

    /** An option is another spelling of a system property, and wins over it, so both get the same checks. */
    private NodeOptions settings() {
        try {
            properties.apply();
            override(NodeSettings.NAME, name);
            override(NodeSettings.PORT_OFFSET, portOffset);
            override(NodeSettings.BIND, bind);
            override(NodeOptions.SEEDS, seeds);
            override(NodeOptions.CLUSTER, cluster);
            override(NodeSettings.VOTERS, voters);
            override(NodeOptions.ROLE, role);
            override(NodeOptions.DISCOVERY_TIMEOUT, discoveryTimeout);
            return NodeOptions.from(System.getProperties());
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage(), e);
        }
    }

    private static void override(String property, @Nullable String value) {
        if (value != null) {
            System.setProperty(property, value);
        }
    }
}
