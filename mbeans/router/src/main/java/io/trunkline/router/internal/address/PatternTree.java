package io.trunkline.router.internal.address;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Patterns of words, split by {@code /} or {@code .}, where {@code *} is one word and {@code #} any number. Of those
 * that match, the most specific wins: from the left, a word beats {@code *}, which beats {@code #}.
 */
public final class PatternTree<T> {
    private static final int MOST_WORDS = 32;

    private static final String ONE = "*";
    private static final String ANY = "#";

    private static final class Branch<T> {
        final Map<String, Branch<T>> next = new HashMap<>(2);

        @Nullable
        T value;
    }

    private record Visit(Branch<?> branch, int position) {}

    private final Branch<T> root = new Branch<>();

    /** One spelling for all that match the same, or {@link IllegalArgumentException} if it is no pattern. */
    public static String canonical(String pattern) {
        List<String> kept = new ArrayList<>();
        for (String word : words(pattern)) {
            if (!isWildcard(word) && (word.contains(ONE) || word.contains(ANY))) {
                throw new IllegalArgumentException("the pattern '" + pattern + "' has a wildcard inside the word '"
                        + word + "'; * and # stand for whole words, as in orders/*/eu or orders/#");
            }
            if (!word.equals(ANY)
                    || kept.isEmpty()
                    || !kept.get(kept.size() - 1).equals(ANY)) {
                kept.add(word);
            }
        }
        if (kept.isEmpty() || kept.size() > MOST_WORDS) {
            throw new IllegalArgumentException(
                    "the pattern '" + pattern + "' has " + kept.size() + " words, and needs 1 to " + MOST_WORDS);
        }
        return String.join("/", kept);
    }

    /** A quick test that passes all addresses that the pattern matches, and few others. */
    public static Predicate<String> prefilter(String pattern) {
        List<String> needed =
                words(pattern).stream().filter(word -> !isWildcard(word)).toList();
        return address -> needed.stream().allMatch(address::contains);
    }

    private static boolean isWildcard(String word) {
        return word.equals(ONE) || word.equals(ANY);
    }

    private static List<String> words(String text) {
        List<String> words = new ArrayList<>();
        int start = 0;
        for (int i = 0; i <= text.length(); i++) {
            if (i == text.length() || text.charAt(i) == '/' || text.charAt(i) == '.') {
                if (i > start) {
                    words.add(text.substring(start, i));
                }
                start = i + 1;
            }
        }
        return words;
    }

    public void put(String pattern, T value) {
        Branch<T> branch = root;
        for (String word : words(canonical(pattern))) {
            branch = branch.next.computeIfAbsent(word, unused -> new Branch<>());
        }
        branch.value = value;
    }

    public void remove(String pattern) {
        prune(root, words(canonical(pattern)));
    }

    /** Returns whether nothing is left of the branch. */
    private boolean prune(Branch<T> branch, List<String> words) {
        if (words.isEmpty()) {
            branch.value = null;
        } else {
            branch.next.computeIfPresent(
                    words.get(0), (word, next) -> prune(next, words.subList(1, words.size())) ? null : next);
        }
        return branch.value == null && branch.next.isEmpty();
    }

    public @Nullable T match(String address) {
        return root.next.isEmpty() ? null : match(root, words(address), 0, new HashSet<>());
    }

    /** The visits that came to nothing keep many wildcards from taking exponential time. */
    private @Nullable T match(Branch<T> branch, List<String> words, int position, Set<Visit> visits) {
        if (position == words.size() && branch.value != null) {
            return branch.value;
        }
        T found = step(branch, false, words, position, visits);
        found = found != null ? found : step(branch, true, words, position, visits);
        Branch<T> any = branch.next.get(ANY);
        if (found != null || any == null) {
            return found;
        }
        int end = position;
        while (end <= words.size() && visits.add(new Visit(any, end))) {
            end++;
        }
        for (boolean wild : new boolean[] {false, true}) {
            for (int from = position; found == null && from < end; from++) {
                found = step(any, wild, words, from, visits);
            }
        }
        return found != null ? found : any.value;
    }

    private @Nullable T step(Branch<T> branch, boolean wild, List<String> words, int position, Set<Visit> visits) {
        if (position == words.size() || (!wild && isWildcard(words.get(position)))) {
            return null;
        }
        Branch<T> next = branch.next.get(wild ? ONE : words.get(position));
        return next == null ? null : match(next, words, position + 1, visits);
    }
}
