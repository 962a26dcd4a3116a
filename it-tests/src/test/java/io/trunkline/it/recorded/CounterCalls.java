package io.trunkline.it.recorded;

import io.trunkline.coordination.ClusterCounter;
import io.trunkline.coordination.Coordination;
import java.util.Random;

/** Random calls of a counter. The operands are large, so that a value shows which calls have made it. */
final class CounterCalls {
    private final Coordination coordination;
    private final Recorder recorder;
    private final Random random;
    private long lastSeen;

    CounterCalls(Coordination coordination, Recorder recorder, Random random) {
        this.coordination = coordination;
        this.recorder = recorder;
        this.random = random;
    }

    void callAny(int generation) {
        String object = object(generation);
        ClusterCounter counter = coordination.counter(object);
        long operand = random.nextInt(1, Integer.MAX_VALUE);
        long expected = lastSeen;
        switch (random.nextInt(10)) {
            case 0 -> recorder.call(() -> set(counter, operand), object, "set", operand);
            case 1, 2, 3 ->
                recorder.call(() -> counter.compareAndSet(expected, operand), object, "cas", expected, operand);
            case 4, 5, 6 -> recorder.call(() -> lastSeen = counter.addAndGet(operand), object, "add", operand);
            default -> read(generation);
        }
    }

    void read(int generation) {
        ClusterCounter counter = coordination.counter(object(generation));
        recorder.call(() -> lastSeen = counter.get(), object(generation), "get");
    }

    private Void set(ClusterCounter counter, long value) {
        counter.set(value);
        lastSeen = value;
        return null;
    }

    private static String object(int generation) {
        return "counter/" + generation;
    }
}
