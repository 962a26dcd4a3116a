package io.trunkline.coordination.internal.format;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import java.nio.charset.StandardCharsets;

import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKey;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKind;

/** Checks the names that applications give, and words them for messages. */
public final class CoordinationNames {
    private static final int MAX_LENGTH = 255;

    private CoordinationNames() {}

    /** Returns the name of a lock, a counter or the like, which is the {@code kind}. */
    public static String checked(String kind, @Nullable String name) {
        if (name == null
                || name.isBlank()
                || name.length() > MAX_LENGTH
                || name.chars().anyMatch(Character::isISOControl)
                || !StandardCharsets.UTF_8.newEncoder().canEncode(name)) {
            throw new IllegalArgumentException(
                    "the name of a " + kind + " must have 1 to " + MAX_LENGTH + " whole characters, and no control characters");
        }
        return name;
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
