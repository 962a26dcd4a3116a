package io.trunkline.it.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What some members send to some others is lost. Members are named by their place in the view, the master by 0. */
record OneWayCut(List<Integer> from, List<Integer> to) {
    static OneWayCut between(int from, int to) {
        return new OneWayCut(List.of(from), List.of(to));
    }

    /** Each direction of each pair, then everything from the master, and everything to it. */
    static List<OneWayCut> all(int size) {
        List<OneWayCut> cuts = new ArrayList<>();
        for (int from = 0; from < size; from++) {
            for (int to = 0; to < size; to++) {
                if (from != to) {
                    cuts.add(between(from, to));
                }
            }
        }
        List<Integer> others = IntStream.range(1, size).boxed().toList();
        cuts.add(new OneWayCut(List.of(0), others));
        cuts.add(new OneWayCut(others, List.of(0)));
        return cuts;
    }

    <T> List<T> senders(List<T> view) {
        return from.stream().map(view::get).toList();
    }

    <T> List<T> receivers(List<T> view) {
        return to.stream().map(view::get).toList();
    }

    /** The members at either end of a broken link. */
    <T> List<T> ends(List<T> view) {
        return Stream.concat(senders(view).stream(), receivers(view).stream()).toList();
    }

    /** Whether these members, of those that formed the view, can all exchange messages. */
    <T> boolean spares(List<T> members, List<T> view) {
        return senders(view).stream().noneMatch(members::contains)
                || receivers(view).stream().noneMatch(members::contains);
    }
}
