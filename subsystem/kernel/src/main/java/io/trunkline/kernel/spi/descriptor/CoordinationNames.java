package io.trunkline.kernel.spi.descriptor;

import java.util.Optional;

/** Finds a bad name of a lock, counter, map or singleton at deployment, before there are voters to refuse it. */
public final class CoordinationNames {
    private static final int MAX_LENGTH = 255;

    private CoordinationNames() {}

    /** What is wrong with a name, as the end of a sentence about it. */
    public static Optional<String> problem(String name) {
        if (name.isEmpty() || name.length() > MAX_LENGTH) {
            return Optional.of("has " + name.length() + " characters, and must have 1 to " + MAX_LENGTH);
        }
        return name.chars().anyMatch(Character::isISOControl)
                ? Optional.of("has a control character")
                : Optional.empty();
    }
}
