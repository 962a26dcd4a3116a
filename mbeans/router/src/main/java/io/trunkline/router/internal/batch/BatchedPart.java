package io.trunkline.router.internal.batch;

/** Gathers what a batch of actions does to it, and passes that on once, at the batch's end. */
public abstract class BatchedPart {
    private final FlushQueue flushes;
    private boolean due;

    protected BatchedPart(FlushQueue flushes) {
        this.flushes = flushes;
    }

    public final void touch() {
        if (!due) {
            due = true;
            flushes.add(this);
        }
    }

    final void endBatch() {
        due = false;
        flush();
    }

    protected abstract void flush();
}
