package io.trunkline.coordination.spi;

import java.nio.charset.StandardCharsets;
import java.util.Optional;

/** What a lock, counter, map or singleton may be called. The kernel applies it at deployment, before there are voters to ask. */
public final class NameRule {
    private static final int MAX_LENGTH = 255;

    private NameRule() {}

    /** What is wrong with a name, as the end of a sentence about it. */
    public static Optional<String> problem(String name) {
        if (name.isEmpty() || name.length() > MAX_LENGTH) {
            return Optional.of("has " + name.length() + " characters, and must have 1 to " + MAX_LENGTH);
        }
        if (name.isBlank()) {
            return Optional.of("is blank");
        }
        if (name.chars().anyMatch(Character::isISOControl)) {
            return Optional.of("has a control character");
        }
        return StandardCharsets.UTF_8.newEncoder().canEncode(name)
                ? Optional.empty()
                : Optional.of("has half a surrogate pair");
    }
}
