package io.trunkline.mux.internal.config.draft;

import io.trunkline.mux.spi.ConfigurationException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The problems and translations of one pass over a file. A problem belongs to one stack, or to the whole file. */
public final class StackFindings {
    private static final int MAX_PROBLEMS = 200;
    private static final int MAX_OTHER_PLACES = 8;
    private static final int MAX_QUOTED = 80;

    private record Problem(@Nullable String stack, SourcePlace place, String text) {}

    private final Set<Problem> problems = new LinkedHashSet<>();
    private final Map<String, SortedSet<SourcePlace>> translations = new LinkedHashMap<>();
    private final Set<String> mistaken = new HashSet<>();
    private @Nullable String stack;

    /** Quotes a user's text, short and on one line. */
    public static String quote(String text) {
        String shown = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
        return "'" + shown + "'";
    }

    /** A line of {@link #translations()} in a form that stays the same when the file's lines move. */
    public static String withoutPlaces(String translation) {
        return translation.replaceFirst("^.*?:\\d+: ", "").replaceFirst(" \\(also .*\\)$", "");
    }

    /** Says which stack the next problems belong to; null stands for the whole file. */
    public void inStack(@Nullable String name) {
        stack = name;
    }

    /** Records a mistake, such as a misspelling. */
    public void problem(SourcePlace place, String text) {
        if (stack != null) {
            mistaken.add(stack);
        }
        unavailable(place, text);
    }

    /** Records something that is rightly written, but that this node lacks or refuses. */
    public void unavailable(SourcePlace place, String text) {
        problems.add(new Problem(stack, place, text));
        if (problems.size() >= MAX_PROBLEMS) {
            List<String> lines = new ArrayList<>(lines(problems.stream()));
            lines.add(place.source() + ": stopped after " + MAX_PROBLEMS + " problems");
            throw new ConfigurationException(lines);
        }
    }

    public void translation(SourcePlace place, String text) {
        translations
                .computeIfAbsent(text, unused -> new TreeSet<>(SourcePlace.ORDER))
                .add(place);
    }

    /** Throws every problem if one belongs to the whole file, or if no stack is left. */
    public void requireUsableFile(boolean anyStackIsUsable) {
        if (!anyStackIsUsable || problems.stream().anyMatch(problem -> problem.stack() == null)) {
            throw new ConfigurationException(lines(problems.stream()));
        }
    }

    public boolean hasMistake(String name) {
        return mistaken.contains(name);
    }

    public List<String> problemsOf(String name) {
        return lines(problems.stream().filter(problem -> name.equals(problem.stack())));
    }

    /** One line for each change, however many stacks it was made in. */
    public List<String> translations() {
        return translations.entrySet().stream()
                .sorted(Comparator.comparing(entry -> entry.getValue().first(), SourcePlace.ORDER))
                .map(entry -> line(entry.getValue().first(), entry.getKey() + otherPlaces(entry.getValue())))
                .toList();
    }

    private static List<String> lines(Stream<Problem> problems) {
        return problems.sorted(Comparator.comparing(Problem::place, SourcePlace.ORDER))
                .map(problem -> line(problem.place(), problem.text()))
                .distinct()
                .toList();
    }

    private static String line(SourcePlace place, String text) {
        return (place + ": " + text).replaceAll("\\p{Cc}", " ");
    }

    private static String otherPlaces(SortedSet<SourcePlace> places) {
        if (places.size() == 1) {
            return "";
        }
        String source = places.first().source();
        return places.stream()
                .skip(1)
                .limit(MAX_OTHER_PLACES)
                .map(place -> place.source().equals(source) ? "line " + place.line() : place.toString())
                .collect(Collectors.joining(", ", " (also ", places.size() > MAX_OTHER_PLACES + 1 ? ", ...)" : ")"));
    }
}
