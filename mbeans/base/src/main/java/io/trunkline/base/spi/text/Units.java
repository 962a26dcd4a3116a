package io.trunkline.base.spi.text;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one grammar of times and sizes: a number, and perhaps a unit, in either case and with or without a space. */
public enum Units {
    /** Times, from {@code ms} to {@code d}. A bare number is milliseconds. */
    MILLIS(
            "500ms, 10s, 5m, 2h or 7d",
            "ms",
            Map.of("", 1L, "ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L)),

    /** Sizes, where {@code K}, {@code KB} and {@code KiB} are all 1,024. A bare number is bytes. */
    BYTES("4096, 64KB, 500MB or 2GB", " bytes", sizes(1024)),

    /** Sizes and counts as JGroups reads them, where {@code K} and {@code KB} are 1,000, and {@code KiB} is 1,024. */
    DECIMAL("100, 64K or 4M", "", sizes(1000));

    private static final Pattern QUANTITY =
            Pattern.compile("([-+]?(?:\\d{1,40}(?:\\.\\d{0,19})?|\\.\\d{1,19}))\\s*([a-z]*)");

    private final String examples;
    private final String smallestUnit;

    @SuppressWarnings("ImmutableEnumChecker") // Map.of and Map.copyOf give immutable maps
    private final Map<String, Long> factors;

    Units(String examples, String smallestUnit, Map<String, Long> factors) {
        this.examples = examples;
        this.smallestUnit = smallestUnit;
        this.factors = factors;
    }

    private static Map<String, Long> sizes(long kilo) {
        Map<String, Long> factors = new HashMap<>(Map.of("", 1L, "b", 1L));
        long plain = 1;
        long binary = 1;
        for (String prefix : List.of("k", "m", "g", "t")) {
            plain *= kilo;
            binary *= 1024;
            factors.putAll(Map.of(prefix, plain, prefix + "b", plain, prefix + "ib", binary));
        }
        return Map.copyOf(factors);
    }

    /**
     * Reads an amount of 0 or more. A fraction needs a unit, since 1.000 may mean a thousand. It is rounded up, since 0
     * often means "no limit".
     *
     * @throws IllegalArgumentException that says what to write, for the caller to put the setting and the text before
     */
    public long parse(String text) {
        BigDecimal amount = exact(text)
                .filter(number -> number.signum() >= 0 && (hasUnit(text) || !text.contains(".")))
                .orElseThrow(() -> new IllegalArgumentException("write it like " + examples));
        if (amount.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
            throw new IllegalArgumentException("write at most " + Long.MAX_VALUE + smallestUnit);
        }
        return amount.setScale(0, RoundingMode.CEILING).longValueExact();
    }

    /** The amount with its sign and fraction, however large. Nothing, if the text is not in this grammar. */
    public Optional<BigDecimal> exact(String text) {
        Matcher parts = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
        return Optional.ofNullable(parts.matches() ? factors.get(parts.group(2)) : null)
                .map(factor -> new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(factor)));
    }

    public static boolean hasUnit(String text) {
        return text.strip().matches("(?s).*\\p{Alpha}");
    }
}
