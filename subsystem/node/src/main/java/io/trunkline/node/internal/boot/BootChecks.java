package io.trunkline.node.internal.boot;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import io.trunkline.kernel.spi.BeanFailure;
import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.DeploymentStatus;
import io.trunkline.messaging.spi.address.NodeNameClash;
import io.trunkline.messaging.spi.network.ListenerPortException;
import io.trunkline.mux.spi.ConfigurationException;
import io.trunkline.mux.spi.StackPortException;
import io.trunkline.mux.spi.check.CheckedStackFile;
import io.trunkline.node.internal.log.Logging;
import io.trunkline.node.spi.NodeException;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.settings.NodeOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.Query;
import javax.management.QueryExp;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Decides whether a boot has failed, and when it is over. */
public final class BootChecks {
    private static final Logger LOG = Logger.getLogger(Logging.CATEGORY);
    private static final String FACTORY_DESCRIPTOR = "multiplexer-service.xml";
    private static final String BROKER_DESCRIPTOR = "broker-service.xml";
    private static final String PORT_ADVICE = "; stop what holds the port, or move this node with --port-offset";
    private static final long STATE_WAIT_SECONDS = 10;
    private static final int MAX_CAUSES = 32;

    private BootChecks() {}

    /** A stack opens its port only when a service needs it, which may be long after the boot. */
    public static void requireStackPort(Home home, NodeOptions settings, ClassLoader libraries) throws NodeException {
        var address = new InetSocketAddress(settings.advertised(), NodeOptions.STACK_PORT + settings.portOffset());
        try (var socket = new ServerSocket()) {
            socket.bind(address);
        } catch (IOException e) {
            if (needsDefaultPort(home.stacks(), libraries)) {
                throw cannotListen("the cluster", address, e);
            }
        }
    }

    /**
     * Fails for the node's own faults: a name that is taken, no factory, broker or directory, or a stack without
     * its port. An application's stay its own.
     */
    public static void requireSound(List<DeploymentStatus> deployments) throws NodeException {
        if (NodeNameClash.found().isDone()) {
            throw new NodeException(NodeNameClash.found().join());
        }
        for (DeploymentStatus deployment : deployments) {
            if (deployment.state() != DeploymentState.FAILED) {
                continue;
            }
            if (deployment.name().equals(FACTORY_DESCRIPTOR)) {
                // The stack file's problems are one a line, each beginning with its place.
                throw new NodeException("the multiplexer cannot start:\n" + reason(deployment));
            }
            if (deployment.name().equals(BROKER_DESCRIPTOR)) {
                throw new NodeException("the broker cannot start: " + reason(deployment));
            }
            Optional<StackPortException> port = cause(deployment, StackPortException.class);
            if (port.isPresent()) {
                throw new NodeException(Objects.toString(port.get().getMessage()), port.get());
            }
            if (deployment.name().equals(Home.DIRECTORY_DESCRIPTOR)) {
                throw new NodeException(
                        "the node directory in " + Home.DIRECTORY_DESCRIPTOR + " cannot start: " + reason(deployment));
            }
        }
    }

    /** Other unusable stacks fail only their services. Without this one, the node would run cut off from its cluster. */
    public static void requireOwnStack(MBeanServer server, ClassLoader libraries) throws NodeException {
        String stack = System.getProperty(NodeOptions.MESH_STACK, "tcp");
        try {
            var factory = new ObjectName("jgroups.mux:name=Multiplexer");
            if (!server.isRegistered(factory) || "".equals(server.getAttribute(factory, "ConfigurationProblem"))) {
                return;
            }
            CheckedStackFile file =
                    CheckedStackFile.load((String) server.getAttribute(factory, "MultiplexerConfig"), libraries);
            Optional<String> unusable = file.describeUnusable(stack);
            if (unusable.isPresent()) {
                throw new NodeException("the node's own %s\nFix it, or name another stack with -D%s=NAME"
                        .formatted(unusable.get(), NodeOptions.MESH_STACK));
            }
        } catch (JMException | ConfigurationException e) {
            throw new NodeException("the multiplexer cannot start:\n" + e.getMessage(), e);
        }
    }

    /** Without it, a clustered node would take clients and never serve them. */
    public static void requireReplication(List<DeploymentStatus> deployments) throws NodeException {
        for (DeploymentStatus deployment : deployments) {
            if (deployment.name().equals(Home.REPLICATION_DESCRIPTOR)
                    && deployment.state() != DeploymentState.STARTED) {
                throw new NodeException("replication cannot start: " + reason(deployment));
            }
        }
    }

    /** Goes by the attributes, since a node may have several directories, under any names. */
    public static void requireVoterDirectory(MBeanServer server) throws NodeException {
        QueryExp findsVoters = Query.and(
                Query.eq(Query.attr("FindVoters"), Query.value(true)),
                Query.match(Query.attr("Stack"), Query.value("?*")));
        if (server.queryNames(null, findsVoters).isEmpty()) {
            throw new NodeException(
                    "--voters needs a NodeDirectory through which they find each other; give the one in "
                            + Home.DIRECTORY_DESCRIPTOR
                            + " the same Stack as on the other voters, and leave its FindVoters on");
        }
    }

    /** What the MBean threw, without the kernel's words on which MBean and which step. */
    private static String reason(DeploymentStatus deployment) {
        return cause(deployment, ListenerPortException.class)
                .map(port -> port.describe("--port-offset"))
                .or(() -> Optional.ofNullable(deployment.cause()).map(BeanFailure::describe))
                .orElse(deployment.problem());
    }

    private static <T extends Throwable> Optional<T> cause(DeploymentStatus deployment, Class<T> type) {
        return causes(deployment.cause()).stream()
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }

    public static NodeException cannotListen(String what, InetSocketAddress address, IOException failure) {
        List<Throwable> causes = causes(failure);
        String reason = Objects.toString(causes.get(causes.size() - 1).getMessage());
        return new NodeException(
                "cannot listen for %s on %s, port %d: %s%s"
                        .formatted(
                                what,
                                address.getAddress().getHostAddress(),
                                address.getPort(),
                                reason,
                                canBind(address.getAddress())
                                        ? PORT_ADVICE
                                        : "; give --bind an address of this machine"),
                failure);
    }

    /** Tells a port that is taken from an address that is not this machine's, which the JDK reports alike. */
    private static boolean canBind(InetAddress address) {
        try (var socket = new Socket()) {
            socket.bind(new InetSocketAddress(address, 0));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /**
     * Gives state a moment to arrive, so that "ready" normally means ready, but a large state does not hide the node.
     *
     * @param onlyVoter whether the node can elect a leader without waiting for others
     */
    public static void awaitState(MBeanServer server, boolean onlyVoter) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(STATE_WAIT_SECONDS);
        for (List<String> waiting = unready(server, onlyVoter);
                !waiting.isEmpty();
                waiting = unready(server, onlyVoter)) {
            if (System.nanoTime() - deadlineNanos > 0) {
                LOG.infof("Still waiting for the state of %s; 'trunkline status' shows when it has come", waiting);
                return;
            }
            Thread.sleep(10);
        }
    }

    private static boolean needsDefaultPort(Path stacks, ClassLoader libraries) throws NodeException {
        try {
            String expanded =
                    CheckedStackFile.load(stacks.toString(), libraries).dump();
            return needsDefaultPort(XmlReader.read(expanded.getBytes(UTF_8), stacks.toString()));
        } catch (ConfigurationException | XmlException e) {
            throw new NodeException(Objects.toString(e.getMessage()), e);
        }
    }

    private static boolean needsDefaultPort(XmlElement element) {
        return (Integer.toString(NodeOptions.STACK_PORT).equals(element.attribute("bind_port"))
                        && "0".equals(element.attribute("port_range")))
                || element.children().stream().anyMatch(BootChecks::needsDefaultPort);
    }

    private static List<String> unready(MBeanServer server, boolean onlyVoter) {
        List<String> waiting = new ArrayList<>();
        for (ObjectName name : server.queryNames(null, null)) {
            if ("Service".equals(name.getKeyProperty("type")) && name.getKeyProperty("stack") != null) {
                try {
                    // A channel that its owner has not connected has an empty view, and expects nothing.
                    if (Boolean.FALSE.equals(server.getAttribute(name, "Ready"))
                            && server.getAttribute(name, "ServiceView") instanceof String[] view
                            && view.length > 0
                            && (onlyVoter || !waitsForLeader(server, name))) {
                        waiting.add(name.getKeyProperty("name"));
                    }
                } catch (JMException e) {
                    LOG.debugf(e, "%s has gone, or is not one of ours", name);
                }
            }
        }
        return waiting;
    }

    /** The other voters may not be started before this node says that it is ready, so it waits for them no more than a clustered store does. */
    private static boolean waitsForLeader(MBeanServer server, ObjectName service) throws JMException {
        return Boolean.TRUE.equals(server.getAttribute(service, "Ordered"))
                && "".equals(server.getAttribute(new ObjectName("trunkline:type=Coordination"), "Leader"));
    }

    private static List<Throwable> causes(@Nullable Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
    }
}
