package io.trunkline.router.internal.admin;

import io.trunkline.messaging.spi.address.EntityType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names of types and attributes, with those that users of Qpid Dispatch have in their scripts. */
public final class EntityNames {
    private static final String DISPATCH = "org.apache.qpid.dispatch.";

    /** There, {@code router.address} is the live table and not its configuration. */
    private static final Map<String, EntityType> DISPATCH_TYPES = Map.of(
            "router.config.address", EntityType.ADDRESS,
            "config.address", EntityType.ADDRESS,
            "router.config.linkRoute", EntityType.LINK_ROUTE,
            "config.linkRoute", EntityType.LINK_ROUTE,
            "router.link", EntityType.LINK,
            "router.node", EntityType.NODE,
            "router.address", EntityType.ROUTE);

    private static final Map<String, String> DISPATCH_ATTRIBUTES =
            Map.of("distribution", "treatment", "identity", "name", "saslUsername", "user", "saslPassword", "password");
    private static final Map<Object, Object> DISPATCH_ROLES =
            Map.of("inter-router", "router", "route-container", "broker", "normal", "amqp");
    private static final int MOST_QUOTED_CHARS = 100;

    private EntityNames() {}

    /** A console may send null for any text. */
    public static String given(String what, @Nullable String text) {
        if (text == null) {
            throw new IllegalArgumentException("the " + what + " is missing");
        }
        return text;
    }

    public static EntityType type(@Nullable String name) {
        String given = given("type", name);
        String bare = given.startsWith(DISPATCH) ? given.substring(DISPATCH.length()) : given;
        return Stream.of(EntityType.values())
                .filter(type -> type.label().equals(bare) || type == DISPATCH_TYPES.get(bare))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no type " + quoted(given) + "; use one of "
                        + Stream.of(EntityType.values()).map(EntityType::label).collect(Collectors.joining(", "))));
    }

    static String attribute(String name) {
        return DISPATCH_ATTRIBUTES.getOrDefault(name, name);
    }

    public static Map<String, Object> attributes(Map<String, Object> given) {
        Map<String, Object> attributes = new LinkedHashMap<>();
        given.forEach((name, value) -> {
            Object ours = name.equals("role") ? DISPATCH_ROLES.getOrDefault(value, value) : value;
            Object other = attributes.put(attribute(name), ours);
            if (other != null && !other.equals(ours)) {
                throw new IllegalArgumentException(
                        "attribute '" + attribute(name) + "' is given under two names; keep one");
            }
        });
        return attributes;
    }

    static String quoted(String text) {
        return "'" + (text.length() > MOST_QUOTED_CHARS ? text.substring(0, MOST_QUOTED_CHARS) + "..." : text) + "'";
    }
}
