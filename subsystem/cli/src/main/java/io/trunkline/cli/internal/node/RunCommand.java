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

@Command(
        name = "run",
        description = {
            "Runs one node in the foreground, until Ctrl-C or SIGTERM.",
            "The node creates its home directory on first use. It prints 'Trunkline ready' when its"
                    + " deployments have settled and its services have their state. It waits up to 10 seconds"
                    + " for that state, and a larger state goes on arriving afterwards. It does not wait for other voters.",
            "The exit status is 0 after SIGTERM, and 1 if the node cannot start. It is 3 after a"
                    + " fatal error, such as an exhausted heap, and the node should then be restarted.",
            "Some options name a system property that you can set instead. The option wins over the property."
        },
        footer = {
            "trunkline run",
            "trunkline run --home home-2 --port-offset 1",
            "trunkline run --home a --name A --voters A,B,C"
        },
        sortOptions = false)
public final class RunCommand extends HomeCommand {

    @Option(
            names = "--name",
            paramLabel = "N",
            description = "The node's name in the cluster, of up to 200 characters (default: node-PORT on loopback,"
                    + " otherwise ADDR-PORT). Property: trunkline.node.name.")
    private @Nullable String name;

    @Option(
            names = "--port-offset",
            paramLabel = "K",
            description = "Add K to every port, so that several nodes can run on one machine (default: 0)."
                    + " Property: trunkline.port.offset.")
    private @Nullable String portOffset;

    @Option(
            names = "--bind",
            paramLabel = "ADDR",
            description = "The address to listen on (default: 127.0.0.1). On any address but loopback, the node"
                    + " needs a certificate and a user, or --insecure. With 0.0.0.0, the stacks use the"
                    + " machine's first address that is not loopback. Property: trunkline.bind.address.")
    private @Nullable String bind;

    @Option(
            names = "--seeds",
            paramLabel = "HOST:PORT,...",
            description = "Where to look for other nodes. Give the ports of their stack tcp; the stack tcp-nio"
                    + " looks 10 ports higher (default: loopback, ports 7800 to 7804, whatever the port offset)."
                    + " Property: trunkline.seeds.")
    private @Nullable String seeds;

    @Option(
            names = "--cluster",
            paramLabel = "NAME",
            description = "The cluster's name. Nodes with different cluster names never join each other. Property:"
                    + " trunkline.cluster.name.")
    private @Nullable String cluster;

    @Option(
            names = "--voters",
            paramLabel = "N1,N2,N3",
            description =
                    "The names of the first voters, which are the nodes that replicate clustered stores and ordered services. Give"
                            + " the same list to every node, also to those that are not voters. Once the voters have"
                            + " met, only 'trunkline voter' changes who they are. A spectator cannot take this option."
                            + " Property: trunkline.voters.")
    private @Nullable String voters;

    @Option(
            names = "--role",
            paramLabel = "core|spectator",
            description = "A core node runs services. A spectator sees the cluster and can be its master, but it is"
                    + " in no service view and cannot send (default: core). Property: trunkline.role.")
    private @Nullable String role;

    @Option(
            names = "--discovery-timeout",
            paramLabel = "TIME",
            description = "How long the stack tcp looks for a master before this node becomes one, from 1ms to 10m"
                    + " (default: 1s). If two nodes both become master, their clusters merge later. Property:"
                    + " trunkline.discovery.timeout.")
    private @Nullable String discoveryTimeout;

    @Option(names = "--no-samples", description = "Leave the sample applications out of a new home.")
    private boolean noSamples;

    @Option(
            names = "--insecure",
            description = "Allow an address other than loopback without TLS or users, and admit anonymous clients."
                    + " Use this only on a network that you trust.")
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
