package io.trunkline.cli.internal.command;

import io.trunkline.base.spi.text.Json;
import io.trunkline.cli.internal.client.Printed;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Prints lines that quote users' files and names, whose control characters must not reach the terminal. */
public final class Terminal {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

    private Terminal() {}

    public static void out(String text) {
        System.out.println(plain(text));
    }

    public static void err(String text) {
        System.err.println(plain(text));
    }

    /** Prints rows as a JSON array, as a table, or as the words for none. */
    public static void list(List<Map<String, Object>> rows, boolean json, String none) {
        if (json) {
            out(Json.write(rows));
        } else {
            out(rows.isEmpty() ? none : Printed.table(rows));
        }
    }

    /** Tells a person, but not a script, what the command is waiting for. */
    @SuppressWarnings("SystemConsoleNull") // on a JDK that always has a console, a script gets a line that does no harm
    public static void hint(String text) {
        if (System.console() != null) {
            err(text);
        }
    }

    private static String plain(String text) {
        return CONTROL.matcher(text).replaceAll("?");
    }
}
