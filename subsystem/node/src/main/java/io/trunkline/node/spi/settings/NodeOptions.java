package io.trunkline.node.spi.settings;

import static java.util.stream.Collectors.joining;

import io.trunkline.base.spi.text.Units;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The checked options that a node is run with.
 *
 * @param voters the nodes that found the group of clustered stores; none, if this node is not told of any
 * @param bind where management listens, which may be a wildcard
 * @param advertised the one address that stacks bind, and that clients and other nodes are told
 * @param seeds none, if the stack file's own list applies
 * @param discoveryTimeout none, if the stack file's own applies
 */
public record NodeOptions(
        String name,
        Optional<String> cluster,
        String role,
        List<String> voters,
        int portOffset,
        InetAddress bind,
        InetAddress advertised,
        List<Seed> seeds,
        Optional<Duration> discoveryTimeout) {
    /** Where another node's default stack listens. */
    public record Seed(String host, int port) {}

    public static final String CLUSTER = "trunkline.cluster.name";
    public static final String ROLE = "trunkline.role";
    public static final String MESH_STACK = "trunkline.mesh.stack";
    public static final String SEEDS = "trunkline.seeds";
    public static final String DISCOVERY_TIMEOUT = "trunkline.discovery.timeout";

    public static final int AMQP_PORT = 5672;
    public static final int STACK_PORT = 7800;
    public static final int ROUTER_PORT = 7830;
    public static final int REPLICATION_PORT = 7860;
    public static final int HTTP_PORT = 8778;
    public static final int JMX_PORT = 9999;

    private static final Map<String, String> OPTIONS = Map.of(
            NodeSettings.NAME, "--name", NodeSettings.PORT_OFFSET, "--port-offset", NodeSettings.VOTERS, "--voters");
    private static final int NIO_PORT_DISTANCE = 10;
    private static final int MAX_PORT = 65_535;
    private static final Duration LIFECYCLE_TIMEOUT = Duration.ofSeconds(30);
    private static final long MAX_DISCOVERY_MILLIS = 600_000;
    private static final Pattern SEED = Pattern.compile("(?:\\[([\\w:.%]+)]|([\\w.-]+)):(\\d{1,5})");
    private static final Pattern JGROUPS_SEED = Pattern.compile("([\\w:.%-]+)\\[(\\d{1,5})]");

    /** Reads the options, or throws an IllegalArgumentException that names the option at fault. */
    public static NodeOptions from(Properties properties) {
        NodeSettings given = NodeSettings.from(properties, property -> OPTIONS.getOrDefault(property, property));
        InetAddress bind = address(given.host());
        InetAddress advertised = bind.isAnyLocalAddress() ? firstOutsideAddress(bind) : bind;
        String host = advertised.isLoopbackAddress() ? "node" : advertised.getHostAddress();
        String name = given.name().orElse(host + "-" + given.port(STACK_PORT));
        String role = role(properties.getProperty(ROLE, "core"));
        if (!given.voters().isEmpty()) {
            requireVotersCanBeFound(properties, role);
        }
        return new NodeOptions(
                name,
                Optional.ofNullable(properties.getProperty(CLUSTER))
                        .map(cluster -> NodeSettings.checkedName("--cluster", cluster)),
                role,
                given.voters(),
                given.portOffset(),
                bind,
                advertised,
                properties.containsKey(SEEDS) ? seeds(properties.getProperty(SEEDS, "")) : List.of(),
                Optional.ofNullable(properties.getProperty(DISCOVERY_TIMEOUT)).map(NodeOptions::discoveryTimeout));
    }

    /** The first application to start waits out the discovery, which must not count as its hanging. */
    public Duration lifecycleTimeout() {
        return LIFECYCLE_TIMEOUT.plus(discoveryTimeout.orElse(Duration.ZERO));
    }

    /** Sets the properties that the factory, stack files and descriptors read. */
    public void publishTo(Properties properties) {
        properties.setProperty(NodeSettings.NAME, name);
        properties.setProperty(ROLE, role);
        properties.setProperty(NodeSettings.PORT_OFFSET, Integer.toString(portOffset));
        properties.setProperty(NodeSettings.BIND, advertised.getHostAddress());
        cluster.ifPresent(value -> properties.setProperty(CLUSTER, value));
        discoveryTimeout.ifPresent(value -> properties.setProperty(DISCOVERY_TIMEOUT, Long.toString(value.toMillis())));
        if (!voters.isEmpty()) {
            properties.setProperty(NodeSettings.VOTERS, String.join(",", voters));
        }
        if (!seeds.isEmpty()) {
            properties.setProperty(SEEDS, initialHosts(0));
            properties.putIfAbsent("trunkline.nio.seeds", initialHosts(NIO_PORT_DISTANCE));
        }
    }

    private String initialHosts(int portDistance) {
        return seeds.stream()
                .map(seed -> seed.host() + "[" + Math.min(MAX_PORT, seed.port() + portDistance) + "]")
                .collect(joining(","));
    }

    private static String role(String text) {
        String role = text.toUpperCase(Locale.ROOT);
        if (!role.equals("CORE") && !role.equals("SPECTATOR")) {
            throw new IllegalArgumentException("--role takes core or spectator, not '" + text + "'");
        }
        return role;
    }

    private static void requireVotersCanBeFound(Properties properties, String role) {
        if (role.equals("SPECTATOR")) {
            throw new IllegalArgumentException(
                    "--voters needs the role core: a spectator is in no service view, and so finds no voter");
        }
        if (properties.getProperty(MESH_STACK, "tcp").isBlank()) {
            throw new IllegalArgumentException(
                    "--voters needs a stack on which they find each other, but " + MESH_STACK + " is empty");
        }
    }

    private static Duration discoveryTimeout(String text) {
        return Units.MILLIS
                .exact(text)
                .map(BigDecimal::doubleValue)
                .filter(millis -> millis >= 1 && millis <= MAX_DISCOVERY_MILLIS)
                .map(millis -> Duration.ofMillis(Math.round(millis)))
                .orElseThrow(() -> new IllegalArgumentException(
                        "--discovery-timeout takes a time from 1ms to 10m, such as 500ms or 3s, not '" + text + "'"));
    }

    private static InetAddress address(String text) {
        try {
            return InetAddress.getByName(text);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("--bind takes an address of this machine; '" + text + "' is unknown", e);
        }
    }

    private static InetAddress firstOutsideAddress(InetAddress wildcard) {
        try {
            for (NetworkInterface card : Collections.list(NetworkInterface.getNetworkInterfaces())) {
                for (InetAddress address : Collections.list(card.getInetAddresses())) {
                    boolean sameFamily = address.getAddress().length == wildcard.getAddress().length;
                    if (card.isUp() && sameFamily && !address.isLoopbackAddress() && !address.isLinkLocalAddress()) {
                        return address;
                    }
                }
            }
            return InetAddress.getLoopbackAddress();
        } catch (SocketException e) {
            throw new IllegalArgumentException("cannot list this machine's addresses; give --bind one of them", e);
        }
    }

    private static List<Seed> seeds(String list) {
        return Arrays.stream(list.split(",", -1))
                .map(String::strip)
                .map(NodeOptions::seed)
                .toList();
    }

    private static Seed seed(String text) {
        Matcher usual = SEED.matcher(text);
        String seed = text;
        if (usual.matches()) {
            seed = (usual.group(1) == null ? usual.group(2) : usual.group(1)) + "[" + usual.group(3) + "]";
        }
        Matcher parts = JGROUPS_SEED.matcher(seed);
        int port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
        if (port < 1 || port > MAX_PORT) {
            throw new IllegalArgumentException(
                    "--seeds takes HOST:PORT,... such as 10.0.0.1:7800,[::1]:7801; '" + text + "' is not a HOST:PORT");
        }
        return new Seed(parts.group(1), port);
    }
}
