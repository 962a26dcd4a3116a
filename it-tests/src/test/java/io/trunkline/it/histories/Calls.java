package io.trunkline.it.histories;

import io.trunkline.it.histories.Call.Outcome;
import java.util.List;
import java.util.stream.Stream;

/** Histories for the checkers' tests. */
final class Calls {
    private Calls() {}

    /** Each call is {@code START END OPERATION ARGUMENT... ANSWER}. The answer is the result, "refused" or "unknown". */
    static List<Call> of(String object, String... calls) {
        return Stream.of(calls)
                .map(call -> parse(object, List.of(call.split(" "))))
                .toList();
    }

    private static Call parse(String object, List<String> words) {
        int last = words.size() - 1;
        long end = Long.parseLong(words.get(1));
        var open = new Call(
                "A-1",
                object,
                words.get(2),
                words.subList(3, last),
                Long.parseLong(words.get(0)),
                Long.MAX_VALUE,
                Outcome.UNKNOWN,
                "");
        return switch (words.get(last)) {
            case "unknown" -> open;
            case "refused" -> open.answered(end, Outcome.REFUSED, "");
            default -> open.answered(end, Outcome.ACCEPTED, words.get(last));
        };
    }
}
