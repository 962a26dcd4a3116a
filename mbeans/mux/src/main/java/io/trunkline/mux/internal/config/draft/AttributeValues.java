package io.trunkline.mux.internal.config.draft;

import io.trunkline.base.spi.text.Units;
import io.trunkline.mux.internal.config.draft.ProtocolCatalogue.AttributeKind;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jgroups.conf.AttributeType;

/**
 * Checks values and brings them to one form. JGroups' own converters resolve host names, read any unknown word as
 * false and "300ms" as 300 million where an attribute is not marked as a time, so they cannot serve as the check.
 */
public final class AttributeValues {
    private static final Pattern TIME_NAME = Pattern.compile(".*(timeout|interval|_time|delay|sleep|expiration|_age)");
    private static final Pattern PORT_NAME = Pattern.compile("(.*[._])?port(_range)?");
    private static final Pattern ENDPOINT = Pattern.compile("([^\\[\\]]+)(?:\\[(\\d{1,5})])?");
    private static final Pattern HOST =
            Pattern.compile("[\\w.-]+|[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*(%.+)?");
    private static final Pattern IPV4 = Pattern.compile("((25[0-5]|2[0-4]\\d|[01]?\\d?\\d)(\\.(?!$)|$)){4}");
    private static final int MAX_PORT = 65_535;

    private static final List<String> LEVELS =
            List.of("trace", "debug", "info", "warn", "warning", "error", "fatal", "off");

    private AttributeValues() {}

    /**
     * Returns the form of a value that JGroups is given.
     *
     * @throws IllegalArgumentException whose message completes "expected ..."
     */
    public static String normalise(String attribute, AttributeKind kind, String given) {
        Class<?> type = kind.type();
        String value = given.strip();
        if (type == boolean.class) {
            return oneOf(List.of("true", "false"), value);
        }
        if (type.isEnum()) {
            return oneOf(
                    Arrays.stream(type.getEnumConstants())
                            .map(constant -> ((Enum<?>) constant).name())
                            .toList(),
                    value);
        }
        if (type == double.class || type == float.class) {
            return scaled(value, Units.DECIMAL, "a number").stripTrailingZeros().toPlainString();
        }
        if (type == long.class || type == int.class || type == short.class || type == byte.class) {
            return String.valueOf(whole(attribute, kind, value));
        }
        if (type == InetAddress.class) {
            return addresses(value);
        }
        return switch (attribute) {
            case "initial_hosts", "gossip_router_hosts" -> endpoints(value);
            case "thread_pool.rejection_policy" ->
                value.startsWith("custom") ? value : oneOf(List.of("abort", "run", "discard", "discardoldest"), value);
            case "level" -> oneOf(LEVELS, value);
            default -> XmlTag.isSecret(attribute) || value.isEmpty() ? given : value;
        };
    }

    public static long millis(String value) {
        return asLong(scaled(value, Units.MILLIS, "a time, such as 500, 300ms, 2s or 1m"));
    }

    public static long size(String value) {
        return asLong(scaled(value, Units.DECIMAL, "a number"));
    }

    /** Reads a whole number from values that are in the form that JGroups is given. */
    public static long number(Map<String, String> values, String attribute, long fallback) {
        String value = values.get(attribute);
        return value == null ? fallback : Long.parseLong(value);
    }

    private static long asLong(BigDecimal number) {
        if (number.toBigInteger().bitLength() >= Long.SIZE) {
            throw new IllegalArgumentException("a number from 0 to " + Long.MAX_VALUE);
        }
        return number.longValue();
    }

    private static long whole(String attribute, AttributeKind kind, String value) {
        AttributeType marked = kind.property().type();
        boolean time = marked == AttributeType.TIME
                || (marked == AttributeType.UNDEFINED
                        && TIME_NAME.matcher(attribute).matches());
        boolean port = PORT_NAME.matcher(attribute).matches() && !attribute.equals("max_port");
        String expected = port
                ? "a number from 0 to " + MAX_PORT
                : time ? "a time, such as 500, 300ms, 2s or 1m" : "a whole number, such as 100, 64K or 4M";
        BigDecimal number = scaled(value, time ? Units.MILLIS : Units.DECIMAL, expected);
        long max = port ? MAX_PORT : maximumOf(kind.type());
        // Several attributes take -1 for "off"; none gives a meaning to anything lower.
        long min = port ? 0 : -1;
        if (number.compareTo(BigDecimal.valueOf(min)) < 0 || number.compareTo(BigDecimal.valueOf(max)) > 0) {
            throw new IllegalArgumentException("a number from 0 to " + max);
        }
        if (!time && !Units.hasUnit(value) && number.stripTrailingZeros().scale() > 0) {
            throw new IllegalArgumentException(expected);
        }
        return number.longValue();
    }

    private static long maximumOf(Class<?> type) {
        if (type == long.class) {
            return Long.MAX_VALUE;
        }
        if (type == int.class) {
            return Integer.MAX_VALUE;
        }
        return type == short.class ? Short.MAX_VALUE : Byte.MAX_VALUE;
    }

    private static BigDecimal scaled(String value, Units units, String expected) {
        return units.exact(value).orElseThrow(() -> new IllegalArgumentException(expected));
    }

    private static String oneOf(List<String> choices, String value) {
        return choices.stream()
                .filter(value::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(String.join(" or ", choices)));
    }

    private static String addresses(String value) {
        List<String> addresses = Arrays.asList(value.split("\\s*,\\s*"));
        for (String address : addresses) {
            String bare = address.replaceFirst("^\\[(.*)]$", "$1");
            if (!address.matches("(match-(interface|address|host)|custom):.+") && !isHost(bare)) {
                throw new IllegalArgumentException("an IP address or a host name");
            }
        }
        return String.join(",", addresses);
    }

    private static String endpoints(String value) {
        List<String> endpoints = Arrays.stream(value.replaceAll("\\s+", " ")
                        .replaceAll(" ?(\\[) ?| (?=])", "$1")
                        .split("[\\s,]+"))
                .filter(endpoint -> !endpoint.isEmpty())
                .toList();
        for (String endpoint : endpoints) {
            Matcher parts = ENDPOINT.matcher(endpoint);
            if (!parts.matches()
                    || !isHost(parts.group(1))
                    || (parts.group(2) != null && Integer.parseInt(parts.group(2)) > MAX_PORT)) {
                throw new IllegalArgumentException("a list of the form host[7800],host[7801]");
            }
        }
        return String.join(",", endpoints);
    }

    private static boolean isHost(String host) {
        return host.length() < 256
                && (host.matches("[\\d.]+") ? IPV4 : HOST).matcher(host).matches();
    }
}
