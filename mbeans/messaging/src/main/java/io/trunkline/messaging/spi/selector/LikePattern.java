package io.trunkline.messaging.spi.selector;

import java.util.stream.IntStream;

/** The pattern of a LIKE. It is no regular expression, as one with several {@code %} can backtrack for hours. */
final class LikePattern {
    static final int NO_ESCAPE = -1;

    private static final int ANY_ONE = -2;
    private static final int ANY_RUN = -3;
    private static final int END = -4;

    private final int[] parts;

    /** An escape makes the next character literal. At the pattern's end it is literal itself. */
    LikePattern(String pattern, int escape) {
        int[] written = pattern.codePoints().toArray();
        IntStream.Builder read = IntStream.builder();
        int at = 0;
        while (at < written.length) {
            int character = written[at++];
            if (character == escape) {
                read.add(at < written.length ? written[at++] : character);
            } else {
                read.add(character == '%' ? ANY_RUN : character == '_' ? ANY_ONE : character);
            }
        }
        parts = read.add(END).build().toArray();
    }

    /** Only the latest {@code %} is ever tried again: it can take whatever an earlier one could. */
    boolean matches(String text, Selection selection) {
        int part = 0;
        int at = 0;
        int partAfterRun = -1;
        int runEnd = 0;
        while (selection.spend(1)) {
            int wanted = parts[part];
            if (wanted == ANY_RUN) {
                partAfterRun = ++part;
                runEnd = at;
                if (parts[part] == END) {
                    return true;
                }
            } else if (at == text.length()) {
                return wanted == END;
            } else if (wanted == ANY_ONE || wanted == text.codePointAt(at)) {
                part++;
                at += Character.charCount(text.codePointAt(at));
            } else if (partAfterRun < 0) {
                return false;
            } else {
                part = partAfterRun;
                runEnd += Character.charCount(text.codePointAt(runEnd));
                at = runEnd;
            }
        }
        return false;
    }
}
