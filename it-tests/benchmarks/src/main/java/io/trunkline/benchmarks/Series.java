package io.trunkline.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One figure from each round. */
public final class Series {
    private final List<Double> sorted = new ArrayList<>();

    public void add(double value) {
        sorted.add(value);
        Collections.sort(sorted);
    }

    public double median() {
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    double least() {
        return sorted.get(0);
    }

    public double most() {
        return sorted.get(sorted.size() - 1);
    }
}
