package io.trunkline.base.spi.xml;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Finds the valid name that a mistyped one most likely means. */
public final class Suggestions {
    private static final int MAX_LENGTH = 200;

    private Suggestions() {}

    /**
     * Returns a clause to end a message with, or nothing if there is no valid name. It gives the valid name that the fewest
     * edits lead to, ignoring case; of equals, the first.
     */
    public static String didYouMean(String wrong, Collection<String> valid) {
        if (wrong.length() > MAX_LENGTH) {
            return "";
        }
        return valid.stream()
                .min(Comparator.comparingInt(candidate -> distance(wrong, candidate)))
                .map(name -> 2 * distance(wrong, name) <= wrong.length()
                        ? "; did you mean '" + name + "'?"
                        : "; the nearest valid name is '" + name + "'")
                .orElse("");
    }

    /** Counts insertions, deletions, replacements and swaps of neighbours. */
    private static int distance(String first, String second) {
        String a = first.toLowerCase(Locale.ROOT);
        String b = second.toLowerCase(Locale.ROOT);
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replace = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replace, 1 + Math.min(edits[i - 1][j], edits[i][j - 1]));
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], 1 + edits[i - 2][j - 2]);
                }
            }
        }
        return edits[a.length()][b.length()];
    }
}
