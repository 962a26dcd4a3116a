package io.trunkline.it.histories;

import static java.util.stream.Collectors.groupingBy;

import io.trunkline.it.histories.Call.Outcome;
import io.trunkline.it.histories.Register.Effect;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Looks for an order of each object's calls that keeps their order in real time, and in which a {@link Register} gives the recorded
 * results. The order has every accepted call, no refused one, and any of the unknown ones, at any time after their start.
 *
 * <p>This is Wing and Gong's depth-first search, with Lowe's memory of the configurations that it has seen. Its cost is exponential in
 * the number of overlapping and unknown calls. A history that is too costly to decide counts as a violation.
 */
final class LinearizabilityChecker {
    private static final int MAX_CONFIGURATIONS = 1_000_000;

    /**
     * A beginning of an order.
     *
     * @param next the first accepted call that it lacks
     * @param ahead the accepted calls that it has, counted from {@code next}
     * @param unknowns the unknown calls that it has
     */
    private record Configuration(int next, BitSet ahead, BitSet unknowns, String value) {
        Configuration withAccepted(int index, String after) {
            BitSet taken = with(ahead, index - next);
            int shift = taken.nextClearBit(0);
            return new Configuration(next + shift, taken.get(shift, taken.length()), unknowns, after);
        }

        Configuration withUnknown(int index, String after) {
            return new Configuration(next, ahead, with(unknowns, index), after);
        }

        private static BitSet with(BitSet bits, int index) {
            var copy = (BitSet) bits.clone();
            copy.set(index);
            return copy;
        }
    }

    private final Call any;
    private final List<Call> accepted;
    private final List<Call> unknown;

    private LinearizabilityChecker(List<Call> calls) {
        any = calls.get(0);
        accepted = calls.stream()
                .filter(Call::isAccepted)
                .sorted(Comparator.comparingLong(Call::startNanos))
                .toList();
        unknown = calls.stream()
                .filter(call -> call.outcome() == Outcome.UNKNOWN && !call.isRead())
                .toList();
    }

    /** A history is linearizable if that of each object is. */
    static List<String> check(List<Call> calls) {
        return calls.stream().collect(groupingBy(Call::object)).values().stream()
                .flatMap(ofOne -> new LinearizabilityChecker(ofOne).search().stream())
                .toList();
    }

    private Optional<String> search() {
        var furthest = new Configuration(0, new BitSet(), new BitSet(), Register.initialValue(any.kind()));
        Deque<Configuration> open = new ArrayDeque<>(List.of(furthest));
        Set<Configuration> seen = new HashSet<>();
        while (!open.isEmpty() && seen.size() < MAX_CONFIGURATIONS) {
            Configuration current = open.pop();
            if (current.next() == accepted.size()) {
                return Optional.empty();
            }
            if (current.next() > furthest.next()) {
                furthest = current;
            }
            List<Configuration> successors = successors(current);
            for (int i = successors.size() - 1; i >= 0; i--) {
                if (seen.add(successors.get(i))) {
                    open.push(successors.get(i));
                }
            }
        }
        return Optional.of("%s %s: with %d unknown calls, no order gets past %s. One reaches it with the value %s"
                .formatted(
                        any.object(),
                        open.isEmpty() ? "is not linearizable" : "is too costly to decide",
                        unknown.size(),
                        accepted.get(furthest.next()),
                        furthest.value()));
    }

    /** A call can come next if it began before any missing call had ended. The likelier ones are first. */
    private List<Configuration> successors(Configuration from) {
        List<Configuration> successors = new ArrayList<>();
        long firstEndNanos = Long.MAX_VALUE;
        for (int i = from.next(); i < accepted.size() && accepted.get(i).startNanos() <= firstEndNanos; i++) {
            if (!from.ahead().get(i - from.next())) {
                Call call = accepted.get(i);
                firstEndNanos = Math.min(firstEndNanos, call.endNanos());
                Effect effect = Register.apply(from.value(), call);
                if (effect.result().equals(call.result())) {
                    Configuration next = from.withAccepted(i, effect.value());
                    if (call.isRead()
                            || (call.operation().equals("cas") && call.result().equals("false"))) {
                        // It changes no value wherever it stands, so to put it off gains nothing.
                        return List.of(next);
                    }
                    successors.add(next);
                }
            }
        }
        for (int i = 0; i < unknown.size(); i++) {
            if (!from.unknowns().get(i) && unknown.get(i).startNanos() <= firstEndNanos) {
                String after = Register.apply(from.value(), unknown.get(i)).value();
                if (!after.equals(from.value())) {
                    successors.add(from.withUnknown(i, after));
                }
            }
        }
        return successors;
    }
}
