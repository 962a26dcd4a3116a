package io.trunkline.cli.internal;

import java.util.regex.Pattern;

/** Prints lines that quote users' files and names, whose control characters must not reach the terminal. */
final class Terminal {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

    private Terminal() {}

    static void out(String text) {
        System.out.println(plain(text));
    }

    static void err(String text) {
        System.err.println(plain(text));
    }

    private static String plain(String text) {
        return CONTROL.matcher(text).replaceAll("?");
    }
}
