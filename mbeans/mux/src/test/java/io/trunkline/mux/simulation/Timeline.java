package io.trunkline.mux.simulation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.Supplier;

/** Simulated time, and the one source of chance. The same seed gives the same steps. */
final class Timeline {
    private static final boolean TRACE = Boolean.getBoolean("simulation.trace");

    private record Step(long atMillis, long order, Runnable action) {}

    final Random random;
    private final PriorityQueue<Step> steps =
            new PriorityQueue<>(Comparator.comparingLong(Step::atMillis).thenComparingLong(Step::order));
    private final List<Runnable> invariants = new ArrayList<>();
    private long nowMillis;
    private long order;

    Timeline(long seed) {
        // Neighbouring seeds would begin alike.
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    long now() {
        return nowMillis;
    }

    void after(long delayMillis, Runnable action) {
        steps.add(new Step(nowMillis + delayMillis, order++, action));
    }

    void afterEachStep(Runnable invariant) {
        invariants.add(invariant);
    }

    void run(long millis) {
        long until = nowMillis + millis;
        while (!steps.isEmpty() && steps.peek().atMillis() <= until) {
            Step step = steps.remove();
            nowMillis = step.atMillis();
            step.action().run();
            invariants.forEach(Runnable::run);
        }
        nowMillis = until;
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Mostly next to nothing, now and then up to {@code worstMillis}. */
    long delay(int worstMillis) {
        return chance(0.03) ? random.nextInt(worstMillis + 1) : random.nextInt(4);
    }

    void trace(Supplier<String> line) {
        if (TRACE) {
            System.err.println(nowMillis + " " + line.get());
        }
    }

    /** Steps that keep their order, whatever their delays. */
    final class Queue {
        private long lastMillis;

        void add(long delayMillis, Runnable action) {
            lastMillis = Math.max(lastMillis, nowMillis + delayMillis);
            after(lastMillis - nowMillis, action);
        }
    }
}
