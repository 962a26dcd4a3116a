package io.trunkline.amqp.internal.accepting;

import org.jspecify.annotations.Nullable;

/** Clean-ups that are tried until they succeed. Asking for one takes no memory, so it works while the heap is full. */
final class CleanupQueue {
    /** Made in advance, while there is memory. */
    final class Cleanup {
        private final Runnable work;
        private @Nullable Cleanup next;
        private boolean queued;

        Cleanup(Runnable work) {
            this.work = work;
        }

        /** From any thread. */
        void request() {
            synchronized (CleanupQueue.this) {
                if (!queued) {
                    queued = true;
                    next = first;
                    first = this;
                }
            }
        }
    }

    private @Nullable Cleanup first;

    /** Stops at one that runs out of memory, and keeps that for the next call. */
    synchronized void runAll() {
        for (Cleanup cleanup = first; cleanup != null; cleanup = first) {
            first = cleanup.next;
            cleanup.next = null;
            cleanup.queued = false;
            try {
                cleanup.work.run();
            } catch (OutOfMemoryError e) {
                cleanup.request();
                return;
            }
        }
    }
}
