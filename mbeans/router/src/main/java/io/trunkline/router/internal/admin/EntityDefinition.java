package io.trunkline.router.internal.admin;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.router.internal.address.PatternTree;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.neighbour.NeighbourConnectors;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A configured entity, whose values have been checked. Each is text, and none is missing. */
record EntityDefinition(EntityType type, String name, Map<String, String> values) {
    private static final int LONGEST_TEXT = 512;
    private static final int MOST_PORT = 65_535;

    /** What can be set, with the defaults. */
    private static final Map<EntityType, Map<String, String>> DEFAULTS = Map.of(
            EntityType.ADDRESS, defaults("pattern= treatment=balanced"),
            EntityType.LINK_ROUTE, defaults("pattern= direction=both connector= node="),
            EntityType.LISTENER, defaults("role=amqp host= port="),
            EntityType.CONNECTOR, defaults("role=router host= port= cost=1 user= password= tls=false trust="));

    private static Map<String, String> defaults(String pairs) {
        return Stream.of(pairs.split(" "))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toUnmodifiableMap(pair -> pair[0], pair -> pair[1]));
    }

    static void requireConfigurable(EntityType type) {
        if (!type.isConfigurable()) {
            throw new IllegalArgumentException("a " + type.label() + " can only be read and queried");
        }
    }

    /** @throws IllegalArgumentException naming the attribute at fault */
    static EntityDefinition of(EntityType type, Map<String, ?> attributes) {
        requireConfigurable(type);
        return new EntityDefinition(type, "", requireNonNull(DEFAULTS.get(type))).with(attributes);
    }

    /** @throws IllegalArgumentException naming the attribute at fault */
    EntityDefinition with(Map<String, ?> attributes) {
        Map<String, String> merged = new TreeMap<>(values);
        merged.put("name", name);
        attributes.forEach((attribute, value) -> set(merged, attribute, value));
        String given = requireNonNull(merged.remove("name"));
        if (!name.isEmpty() && !given.equals(name)) {
            throw new IllegalArgumentException(this + " cannot be renamed; create another, and delete this one");
        }
        var changed = new EntityDefinition(type, given, merged);
        String usualName = changed.normalize();
        return new EntityDefinition(type, given.isEmpty() ? usualName : given, Map.copyOf(merged));
    }

    private void set(Map<String, String> merged, String attribute, @Nullable Object value) {
        String key =
                switch (attribute) {
                    case "prefix" -> "pattern";
                    case "distribution" -> "treatment";
                    default -> attribute;
                };
        if (!merged.containsKey(key)) {
            throw new IllegalArgumentException("'" + attribute + "' is nothing to set on a " + type.label()
                    + "; there are " + String.join(", ", merged.keySet()));
        }
        String text = value == null ? "" : value.toString();
        if (text.length() > LONGEST_TEXT
                || text.codePoints()
                        .anyMatch(c -> Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE)) {
            throw new IllegalArgumentException("'" + attribute + "' takes up to " + LONGEST_TEXT
                    + " characters, none of them a control character");
        }
        merged.put(key, attribute.equals("prefix") && !text.isEmpty() && !text.endsWith("/") ? text + "/" : text);
    }

    /** Checks the values, gives them their stored form, and returns the name that it has if it is given none. */
    private String normalize() {
        switch (type) {
            case ADDRESS ->
                values.put("treatment", Treatment.parse(text("treatment")).label());
            case LINK_ROUTE -> {
                oneOf("direction", "in", "out", "both");
                if (!text("connector").isEmpty() && !text("node").isEmpty()) {
                    throw new IllegalArgumentException("a link route takes a connector or a node, and not both");
                }
            }
            case LISTENER -> {
                oneOf("role", "amqp", "router");
                return normalizeEndpoint(0);
            }
            default -> {
                oneOf("role", "router", "broker");
                within("cost", 1, NeighbourConnectors.MOST_COST);
                if (hasRole("router") && !(text("user") + text("password")).isEmpty()) {
                    throw new IllegalArgumentException(
                            "only a connector with the role broker takes a user and password");
                }
                oneOf("tls", "true", "false");
                if (hasRole("router") && usesTls()) {
                    throw new IllegalArgumentException("only a connector with the role broker takes 'tls';"
                            + " one to a router uses TLS whenever the node has a certificate");
                }
                if (!usesTls() && !text("trust").isEmpty()) {
                    throw new IllegalArgumentException("'trust' has no effect unless 'tls' is true");
                }
                return normalizeEndpoint(1);
            }
        }
        return normalizePattern();
    }

    private String normalizePattern() {
        String pattern = text("pattern").endsWith("/") ? text("pattern") + "#" : text("pattern");
        if (pattern.length() > LONGEST_TEXT
                || pattern.contains("?")
                || pattern.startsWith(AddressSpace.DYNAMIC_PREFIX)) {
            throw new IllegalArgumentException(
                    "the pattern '" + pattern + "' could match no address: it is too long, has a '?',"
                            + " or begins with " + AddressSpace.DYNAMIC_PREFIX);
        }
        PatternTree.canonical(pattern);
        values.put("pattern", pattern);
        return pattern;
    }

    private String normalizeEndpoint(int leastPort) {
        String host = text("host").replaceFirst("^\\[(.*)]$", "$1");
        if (!host.matches("[\\w.:%-]+")) {
            throw new IllegalArgumentException("'host' is '" + host + "', and must be a host's name or address");
        }
        values.put("host", host);
        within("port", leastPort, MOST_PORT);
        return endpoint().toString();
    }

    private void oneOf(String attribute, String... choices) {
        String value = text(attribute).toLowerCase(Locale.ROOT);
        if (!List.of(choices).contains(value)) {
            throw new IllegalArgumentException("'" + attribute + "' is '" + text(attribute) + "', and must be one of "
                    + String.join(", ", choices));
        }
        values.put(attribute, value);
    }

    private void within(String attribute, int least, int most) {
        if (!text(attribute).matches("[0-9]{1,9}") || number(attribute) < least || number(attribute) > most) {
            throw new IllegalArgumentException(
                    "'" + attribute + "' is '" + text(attribute) + "', and must be from " + least + " to " + most);
        }
    }

    String text(String attribute) {
        return requireNonNull(values.get(attribute));
    }

    int number(String attribute) {
        return Integer.parseInt(text(attribute));
    }

    boolean usesTls() {
        return "true".equals(values.get("tls"));
    }

    boolean hasRole(String role) {
        return role.equals(values.get("role"));
    }

    Endpoint endpoint() {
        return new Endpoint(text("host"), number("port"));
    }

    /** In its canonical form. */
    String pattern() {
        return PatternTree.canonical(text("pattern"));
    }

    /** Without its values, which may hold a password. */
    @Override
    public String toString() {
        return type.label() + " '" + name + "'";
    }
}
