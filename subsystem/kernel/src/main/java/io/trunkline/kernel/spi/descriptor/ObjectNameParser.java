package io.trunkline.kernel.spi.descriptor;

import java.util.regex.Pattern;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** Reads ObjectNames as people write them. */
public final class ObjectNameParser {
    /** A quoted value, which is kept, or a separator with the spacing around it, which is dropped. */
    private static final Pattern SPACED_SEPARATOR = Pattern.compile(
            "(\"(?:[^\"\\\\]++|\\\\.)*+\")|(?<!\\s)\\s*+([,=:])\\s*+|([,=:])\\s*+", Pattern.UNICODE_CHARACTER_CLASS);

    private ObjectNameParser() {}

    /**
     * Parses the name of one MBean. Spacing and line breaks around its parts do not count.
     *
     * @throws IllegalArgumentException saying what is wrong with it
     */
    public static ObjectName parse(String text) {
        String trimmed = Spacing.strip(text);
        String problem;
        try {
            ObjectName name = new ObjectName(SPACED_SEPARATOR.matcher(trimmed).replaceAll("$1$2$3"));
            if (!name.isPattern() && !name.getDomain().isEmpty()) {
                return name;
            }
            problem = "it must have a domain, and no wildcard";
        } catch (MalformedObjectNameException e) {
            problem = String.valueOf(e.getMessage());
        }
        throw new IllegalArgumentException(
                "'%s' is not an MBean name (%s); write domain:key=value".formatted(trimmed, problem));
    }
}
