package io.trunkline.mux.simulation;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * A service's application. Its state is the set of multicasts that it has applied, and it throws at the first that is
 * lost, repeated or out of order.
 */
final class Witness {
    private final String name;
    private Updates applied = new Updates();
    private final Map<Integer, Integer> lastUnicast = new HashMap<>();
    private final Map<Integer, BitSet> outOfBand = new HashMap<>();

    Witness(String name) {
        this.name = name;
    }

    int last(int sender) {
        return applied.last(sender);
    }

    int lastUnicast(int sender) {
        return lastUnicast.getOrDefault(sender, 0);
    }

    /** The first from a sender may be no later than {@code latestStart}; after it, a gap needs an excuse. */
    void multicast(int sender, int number, int latestStart, boolean gapExcused) {
        int last = last(sender);
        check(number > last, "repeated or reordered", sender, number, last);
        check(gapExcused || (last == 0 ? number <= latestStart : number == last + 1), "lost", sender, number, last);
        applied.add(sender, number);
    }

    void unicast(int sender, int number, boolean gapExcused) {
        int last = lastUnicast(sender);
        check(number > last, "a unicast repeated or reordered", sender, number, last);
        check(gapExcused || number == last + 1, "a unicast lost", sender, number, last);
        lastUnicast.put(sender, number);
    }

    void outOfBand(int sender, int number) {
        BitSet seen = outOfBand.computeIfAbsent(sender, unused -> new BitSet());
        check(!seen.get(number), "an out-of-band message repeated", sender, number, number);
        seen.set(number);
    }

    private void check(boolean holds, String fault, int sender, int number, int last) {
        if (!holds) {
            throw new AssertionError(
                    "%s: %s: got %d from connection %d after %d".formatted(name, fault, number, sender, last));
        }
    }

    Updates state() {
        return applied.copy();
    }

    void install(Updates state) {
        applied = state.copy();
    }
}
