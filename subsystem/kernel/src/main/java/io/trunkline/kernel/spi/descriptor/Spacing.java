package io.trunkline.kernel.spi.descriptor;

/** White space as a reader sees it. Text pasted from a web page has no-break spaces, which {@link String#strip} keeps. */
public final class Spacing {
    private Spacing() {}

    public static String strip(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (start < end && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    static boolean isBlank(String text) {
        return strip(text).isEmpty();
    }

    private static boolean isSpace(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c);
    }
}
