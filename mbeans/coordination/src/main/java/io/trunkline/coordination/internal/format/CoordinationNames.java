package io.trunkline.coordination.internal.format;

import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKey;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKind;
import io.trunkline.coordination.spi.NameRule;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks the names that applications give, and words them for messages. */
public final class CoordinationNames {

    private CoordinationNames() {}

    /** Returns the name of a lock, a counter or the like, which is the {@code kind}. */
    public static String checked(String kind, @Nullable String name) {
        String given = Objects.requireNonNullElse(name, "");
        NameRule.problem(given).ifPresent(problem -> {
            throw new IllegalArgumentException("the name of a " + kind + " " + problem);
        });
        return given;
    }

    /** A kind of lease or log, as users read it. */
    public static String word(Enum<?> kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }

    public static String label(LeaseKind kind, String name) {
        return word(kind) + " '" + name + "'";
    }

    public static String label(LogKey key) {
        return key.getKind() == LogKind.SERVICE
                ? "ordered service '" + key.getName() + "' on stack '" + key.getStack() + "'"
                : word(key.getKind()) + " '" + key.getName() + "'";
    }
}
