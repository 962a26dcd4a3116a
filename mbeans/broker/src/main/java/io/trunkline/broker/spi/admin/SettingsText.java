package io.trunkline.broker.spi.admin;

import io.trunkline.base.spi.text.Units;
import io.trunkline.broker.internal.format.EventTraits;
import io.trunkline.broker.spi.model.Keying;
import io.trunkline.broker.spi.model.RedeliveryDelay;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.model.StoreSettings.StoreType;
import io.trunkline.broker.spi.model.StoreSettings.WhenFull;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads settings as users write them, in descriptors, requests, consoles and commands alike. A value of any type counts as
 * its text, and one that is null or blank chooses the default.
 */
public final class SettingsText {
    /** A higher limit means the same. */
    private static final BigDecimal MOST_DELIVERIES = BigDecimal.valueOf(Integer.MAX_VALUE);

    /** The settings of a store. A new one also takes {@link #CLUSTERED}. */
    public static final List<String> NAMES = List.of(
            "type",
            "ttl",
            "capacity",
            "maxBytes",
            "whenFull",
            "deadStore",
            "deliveryLimit",
            "redeliveryDelay",
            "keys",
            "merge");

    public static final String CLUSTERED = "clustered";

    /** In place of a dead-letter queue. */
    public static final String NONE = "none";

    private final StoreSettings defaults;
    private final Map<String, ? extends @Nullable Object> given;

    private SettingsText(StoreSettings defaults, Map<String, ? extends @Nullable Object> given) {
        this.defaults = defaults;
        this.given = given;
    }

    public static StoreSpec forCreate(Kind kind, String name, Map<String, ? extends @Nullable Object> given) {
        return new SettingsText(StoreSettings.defaults(name, kind, false), given).read(true);
    }

    public static StoreSpec forUpdate(StoreSettings store, Map<String, ? extends @Nullable Object> given) {
        return new SettingsText(StoreSettings.defaults(store.name(), store.kind(), store.autoCreated()), given)
                .read(false);
    }

    public static Kind kind(String text) {
        return named("the kind", text, () -> choice(text.strip(), Kind.values()));
    }

    private StoreSpec read(boolean isNew) {
        for (String name : given.keySet()) {
            if (!NAMES.contains(name) && !(isNew && name.equals(CLUSTERED))) {
                throw new IllegalArgumentException(
                        defaults.label() + " has no setting '" + name + "'; use " + String.join(", ", NAMES));
            }
        }
        String clustered = text(CLUSTERED);
        return new StoreSpec(
                read("type", defaults.type(), text -> choice(text, StoreType.values())),
                read("ttl", defaults.ttlMillis(), text -> quantity(text, Units.MILLIS)),
                read("capacity", defaults.capacity(), text -> number(text, BigDecimal::longValueExact)),
                read("maxBytes", defaults.maxBytes(), text -> quantity(text, Units.BYTES)),
                read("whenFull", defaults.whenFull(), text -> choice(text, WhenFull.values())),
                read("deadStore", defaults.deadStore(), text -> text.equals(NONE) ? StoreSettings.NO_DEAD_STORE : text),
                read(
                        "deliveryLimit",
                        defaults.deliveryLimit(),
                        text -> number(text, it -> it.min(MOST_DELIVERIES).intValueExact())),
                read("redeliveryDelay", defaults.redeliveryDelay(), SettingsText::redeliveryDelay),
                read("keys", defaults.keying().keys(), SettingsText::keys),
                read("merge", defaults.keying().merge(), SettingsText::truth),
                clustered.isEmpty()
                        ? Placement.UNSTATED
                        : Placement.of(named("'" + CLUSTERED + "'", clustered, () -> truth(clustered))));
    }

    private String text(String name) {
        return Objects.toString(given.get(name), "").strip();
    }

    private <T> @Nullable T read(String name, T byDefault, Function<String, T> parser) {
        if (!given.containsKey(name)) {
            return null;
        }
        String text = text(name);
        return text.isEmpty()
                ? byDefault
                : named(title(name) + " of " + defaults.label(), text, () -> parser.apply(text));
    }

    private static String title(String name) {
        return switch (name) {
            case "ttl" -> "the TTL";
            case "whenFull" -> "when-full";
            case "maxBytes" -> "max-bytes";
            case "keys" -> "the list of keys";
            default -> "the " + name.replaceAll("([A-Z])", " $1").toLowerCase(Locale.ROOT);
        };
    }

    /** A parser's refusal says how the text should have been, and this puts in front of it what was given. */
    private static <T> T named(String what, String text, Supplier<T> parser) {
        return reworded(what + " is '" + text + "'", parser, "");
    }

    private static <T> T reworded(String before, Supplier<T> parser, String after) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(before + e.getMessage() + after, e);
        }
    }

    /** Like {@code id:5,region}, where the depth is 1 unless it is given. */
    private static List<Keying.Key> keys(String text) {
        return reworded(
                ": ",
                () -> EventTraits.namesIn(text).stream().map(SettingsText::key).toList(),
                "");
    }

    private static Keying.Key key(String text) {
        int colon = text.lastIndexOf(':');
        String depth = colon < 0 ? "1" : text.substring(colon + 1).strip();
        if (!depth.matches("[0-9]{1,9}")) {
            throw new IllegalArgumentException(
                    "key '" + text + "' has no number after its last ':'; write it like 'id' or, with a depth, 'id:5'");
        }
        return new Keying.Key((colon < 0 ? text : text.substring(0, colon)).strip(), Integer.parseInt(depth));
    }

    private static <T extends Enum<T>> T choice(String text, T[] choices) {
        List<String> words = Arrays.stream(choices).map(StoreSettings::word).toList();
        int index = words.indexOf(text.toLowerCase(Locale.ROOT).replace('_', '-'));
        if (index < 0) {
            throw new IllegalArgumentException(", and must be one of " + String.join(", ", words));
        }
        return choices[index];
    }

    private static boolean truth(String text) {
        if (!text.matches("(?i)true|false")) {
            throw new IllegalArgumentException(", and must be true or false");
        }
        return Boolean.parseBoolean(text);
    }

    /** It may be written like 9.0, since some languages have only floating point. */
    private static <T> T number(String text, Function<BigDecimal, T> exactly) {
        try {
            return exactly.apply(new BigDecimal(text));
        } catch (NumberFormatException | ArithmeticException e) {
            throw new IllegalArgumentException("; write a whole number, or 0 for none", e);
        }
    }

    private static long quantity(String text, Units units) {
        return reworded("; ", () -> units.parse(text), ", or 0 for none");
    }

    private static RedeliveryDelay redeliveryDelay(String text) {
        String[] parts = text.split(":", 2);
        long min = quantity(parts[0], Units.MILLIS);
        long usualMax = min == 0 ? 0 : Math.max(min, RedeliveryDelay.DEFAULT.maxMillis());
        long max = parts.length == 1 ? usualMax : quantity(parts[1], Units.MILLIS);
        return reworded(": ", () -> new RedeliveryDelay(min, max), "");
    }
}
