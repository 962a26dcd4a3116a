package io.trunkline.mux.simulation;

import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;

/** A set of multicasts: for each connection that sent any, their numbers from 1. */
record Updates(Map<Integer, BitSet> bySender) {
    Updates() {
        this(new TreeMap<>());
    }

    void add(int sender, int number) {
        bySender.computeIfAbsent(sender, unused -> new BitSet()).set(number);
    }

    Updates addAll(Updates other) {
        other.bySender.forEach((sender, numbers) ->
                bySender.computeIfAbsent(sender, unused -> new BitSet()).or(numbers));
        return this;
    }

    Updates removeAll(Updates other) {
        bySender.forEach((sender, numbers) -> numbers.andNot(other.bySender.getOrDefault(sender, new BitSet())));
        bySender.values().removeIf(BitSet::isEmpty);
        return this;
    }

    Updates copy() {
        return new Updates().addAll(this);
    }

    boolean contains(int sender, int number) {
        return bySender.containsKey(sender) && bySender.get(sender).get(number);
    }

    int last(int sender) {
        return bySender.containsKey(sender) ? bySender.get(sender).length() - 1 : 0;
    }
}
