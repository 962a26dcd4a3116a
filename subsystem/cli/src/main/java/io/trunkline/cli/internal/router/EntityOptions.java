package io.trunkline.cli.internal.router;

import io.trunkline.cli.internal.command.PasswordOptions;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.messaging.spi.network.RouterTransport;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that creating and updating share. A bad value throws {@link IllegalArgumentException}. */
abstract class EntityOptions {
    private static final Pattern ENDPOINT = Pattern.compile("(?:\\[([^\\]\\s]+)]|([^:\\s\\[\\]]+)):([0-9]+)");
    private static final int MOST_NUMBER = 65_535;

    private final Map<String, Object> given = new LinkedHashMap<>();

    /** The attributes of the options that were used. */
    abstract Map<String, Object> attributes() throws CommandException;

    final Map<String, Object> given() {
        return given;
    }

    final void text(String attribute, @Nullable String value) {
        if (value != null) {
            given.put(attribute, value);
        }
    }

    final void choice(String attribute, @Nullable String value, String... allowed) {
        if (value != null && !List.of(allowed).contains(value)) {
            throw new IllegalArgumentException(
                    "--" + attribute + " is '" + value + "', and must be one of " + String.join(", ", allowed));
        }
        text(attribute, value);
    }

    static int number(String what, String text, int least) {
        int number = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : -1;
        if (number < least || number > MOST_NUMBER) {
            throw new IllegalArgumentException(
                    what + " is '" + text + "', and must be a whole number from " + least + " to " + MOST_NUMBER);
        }
        return number;
    }

    static RouterTransport.Endpoint endpoint(String text, int leastPort) {
        Matcher parts = ENDPOINT.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not HOST:PORT; write it like node2:7830, 10.0.0.2:7830 or [::1]:7830");
        }
        String host = parts.group(1) == null ? parts.group(2) : parts.group(1);
        return new RouterTransport.Endpoint(host, number("the port", parts.group(3), leastPort));
    }

    final void place(@Nullable String text, int leastPort) {
        if (text != null) {
            RouterTransport.Endpoint endpoint = endpoint(text, leastPort);
            given.put("host", endpoint.host());
            given.put("port", endpoint.port());
        }
    }

    static final class OfAddress extends EntityOptions {
        @Option(
                names = "--treatment",
                paramLabel = "multicast|closest|balanced",
                description = "Who gets a message (default: balanced). 'multicast' sends it to every consumer."
                        + " 'closest' sends it to one consumer on the path of lowest cost. 'balanced' sends it to"
                        + " the consumer that has the fewest unacknowledged messages.")
        private @Nullable String treatment;

        @Override
        Map<String, Object> attributes() {
            choice("treatment", treatment, "multicast", "closest", "balanced");
            return given();
        }
    }

    static final class OfLinkRoute extends EntityOptions {
        @Option(
                names = "--direction",
                paramLabel = "in|out|both",
                description = "Which links to route: 'in' for clients that send, 'out' for clients that receive, or"
                        + " both (default: both).")
        private @Nullable String direction;

        @Option(
                names = "--connector",
                paramLabel = "NAME",
                description = "Route the links to the outside broker of this connector.")
        private @Nullable String connector;

        @Option(
                names = "--node",
                paramLabel = "NAME",
                description =
                        "Route the links to the stores of this node. Without --connector and --node, they go to the"
                                + " routers that advertise the same pattern.")
        private @Nullable String node;

        @Override
        Map<String, Object> attributes() {
            choice("direction", direction, "in", "out", "both");
            if (connector != null && node != null) {
                throw new IllegalArgumentException("a link route leads to a --connector or to a --node; keep one");
            }
            if (connector != null || node != null) {
                // In an update, the one replaces the other.
                text("connector", Objects.requireNonNullElse(connector, ""));
                text("node", Objects.requireNonNullElse(node, ""));
            }
            return given();
        }
    }

    static final class OfListener extends EntityOptions {
        @Option(
                names = "--role",
                paramLabel = "amqp|router",
                description = "Whether the port serves AMQP clients or other routers (default: amqp).")
        private @Nullable String role;

        @Override
        Map<String, Object> attributes() {
            choice("role", role, "amqp", "router");
            return given();
        }
    }

    static final class OfConnector extends EntityOptions {
        @Option(
                names = "--role",
                paramLabel = "router|broker",
                description = "Whether the other end is a Trunkline router, or an outside AMQP broker for link routes"
                        + " (default: router).")
        private @Nullable String role;

        @Option(
                names = "--cost",
                paramLabel = "N",
                description = "The cost of this connection, from 1 to 65535 (default: 1). Routers choose the path of"
                        + " lowest total cost.")
        private @Nullable String cost;

        @Option(
                names = "--user",
                paramLabel = "NAME",
                description = "Log in to the broker as this user, with SASL PLAIN (default: anonymous). Without --tls,"
                        + " the password crosses the network unencrypted.")
        private @Nullable String user;

        @Option(
                names = "--tls",
                negatable = true,
                description =
                        "Connect to the broker with TLS. A connector to a router uses TLS whenever the node does.")
        private @Nullable Boolean tls;

        @Option(
                names = "--trust",
                paramLabel = "FILE",
                description = "Use TLS, and trust the certificate authorities in this PEM file (default: those of the"
                        + " JDK and of the node).")
        private @Nullable Path trust;

        @Mixin
        private PasswordOptions password = new PasswordOptions();

        @Override
        Map<String, Object> attributes() throws CommandException {
            choice("role", role, "router", "broker");
            text("user", user);
            if (trust != null && Boolean.FALSE.equals(tls)) {
                throw new IllegalArgumentException("--trust needs TLS; leave out --no-tls");
            }
            if (trust != null || tls != null) {
                text("tls", String.valueOf(!Boolean.FALSE.equals(tls)));
                text("trust", trust == null ? "" : trust.toAbsolutePath().toString());
            }
            if (cost != null) {
                given().put("cost", number("--cost", cost, 1));
            }
            if (password.isGiven()) {
                text("password", password.read(Objects.requireNonNullElse(user, "the broker"), false));
            }
            return given();
        }
    }
}
