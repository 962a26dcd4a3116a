package io.trunkline.router.internal.batch;

import java.util.ArrayDeque;

/** The parts that the current batch of actions has touched, in that order. */
public final class FlushQueue {
    private final ArrayDeque<BatchedPart> touched = new ArrayDeque<>();

    void add(BatchedPart part) {
        touched.add(part);
    }

    public boolean isEmpty() {
        return touched.isEmpty();
    }

    /** Flushes the parts that are queued now. Those that they touch in turn wait for the next round. */
    public void flushRound() {
        for (int left = touched.size(); left > 0; left--) {
            touched.remove().endBatch();
        }
    }
}
