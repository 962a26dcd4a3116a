package io.trunkline.messaging.spi.runtime;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.UnaryOperator;

/**
 * What the router, the broker, the listeners and replication need to know of their node. A node that runs from a home
 * has a name, a home and an address. A program that uses the MBeans as a library may give none of them.
 *
 * @param bindAddress the address that the node was told to bind
 * @param portOffset what is added to every default port
 * @param insecure whether a node with TLS admits anonymous clients beyond loopback
 * @param voters the nodes that found the group of clustered stores; none, if this node is not told of any
 */
public record NodeSettings(
        Optional<String> name,
        Optional<Path> home,
        Optional<String> bindAddress,
        int portOffset,
        boolean insecure,
        List<String> voters) {
    public static final String NAME = "trunkline.node.name";
    public static final String HOME = "trunkline.home";
    public static final String BIND = "trunkline.bind.address";
    public static final String PORT_OFFSET = "trunkline.port.offset";
    public static final String INSECURE = "trunkline.insecure";
    public static final String VOTERS = "trunkline.voters";

    /** Keeps the highest default port, 9999 for JMX, within 65535. */
    private static final int MAX_PORT_OFFSET = 65_535 - 9999;

    private static final int MAX_NAME_LENGTH = 200;

    public NodeSettings {
        voters = List.copyOf(voters);
    }

    /** Reads the settings, or throws an IllegalArgumentException that names the property at fault. */
    public static NodeSettings from(Properties properties) {
        return from(properties, UnaryOperator.identity());
    }

    /** The same, but an error calls a property by its label, such as the option that has set it. */
    public static NodeSettings from(Properties properties, UnaryOperator<String> label) {
        return new NodeSettings(
                text(properties, NAME).map(name -> checkedName(label.apply(NAME), name)),
                text(properties, HOME).map(Path::of),
                text(properties, BIND),
                portOffset(label.apply(PORT_OFFSET), properties.getProperty(PORT_OFFSET, "0")),
                Boolean.parseBoolean(properties.getProperty(INSECURE)),
                text(properties, VOTERS)
                        .map(list -> voters(label.apply(VOTERS), list))
                        .orElse(List.of()));
    }

    /** The node's address, or else loopback. */
    public String host() {
        return bindAddress.orElse("127.0.0.1");
    }

    /** Whether the node was told to bind this address, and so has accepted what comes of that. */
    public boolean isBoundTo(String host) {
        return bindAddress.filter(host::equals).isPresent();
    }

    /** A default port, with the node's offset. */
    public int port(int defaultPort) {
        return defaultPort + portOffset;
    }

    /** Returns the name of a node or a cluster, or throws an IllegalArgumentException that begins with the label. */
    public static String checkedName(String label, String text) {
        if (text.isBlank() || text.length() > MAX_NAME_LENGTH || text.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException(
                    "%s takes 1 to %d characters, none of them a control character".formatted(label, MAX_NAME_LENGTH));
        }
        return text;
    }

    private static Optional<String> text(Properties properties, String key) {
        return Optional.ofNullable(properties.getProperty(key));
    }

    private static int portOffset(String label, String text) {
        if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > MAX_PORT_OFFSET) {
            throw new IllegalArgumentException("%s takes 0 to %d, not '%s'".formatted(label, MAX_PORT_OFFSET, text));
        }
        return Integer.parseInt(text);
    }

    private static List<String> voters(String label, String list) {
        List<String> names =
                Arrays.stream(list.split(",", -1)).map(String::strip).toList();
        if (names.contains("")) {
            throw new IllegalArgumentException(label + " takes node names with commas between, such as A,B,C");
        }
        for (String voter : names) {
            if (names.indexOf(checkedName(label, voter)) != names.lastIndexOf(voter)) {
                throw new IllegalArgumentException(label + " names '" + voter + "' twice; each voter is another node");
            }
        }
        return names;
    }
}
