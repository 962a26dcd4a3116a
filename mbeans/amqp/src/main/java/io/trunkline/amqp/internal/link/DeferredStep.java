package io.trunkline.amqp.internal.link;

import java.util.Queue;

/** Work that is done once at the end of a batch, however often it was requested during the batch. */
public final class DeferredStep {
    private final Queue<DeferredStep> due;
    private final Runnable work;
    private boolean requested;

    public DeferredStep(Queue<DeferredStep> due, Runnable work) {
        this.due = due;
        this.work = work;
    }

    public void request() {
        if (!requested) {
            requested = true;
            due.add(this);
        }
    }

    /** Includes the steps that are requested meanwhile. */
    public static void runAll(Queue<DeferredStep> due) {
        while (!due.isEmpty()) {
            DeferredStep step = due.remove();
            step.requested = false;
            step.work.run();
        }
    }
}
