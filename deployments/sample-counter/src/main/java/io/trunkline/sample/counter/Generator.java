package io.trunkline.sample.counter;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Repeats a step in the background at a steady rate. Each run has a thread, which ends with it. */
final class Generator {
    private static final int MAX_RUNS = 16;
    private static final System.Logger LOG = System.getLogger(Generator.class.getName());

    interface Step {
        void run() throws Exception;
    }

    private final Step step;
    private final AtomicLong completed = new AtomicLong();
    private final List<Thread> runs = new ArrayList<>();
    private volatile boolean cancelling;

    Generator(Step step) {
        this.step = step;
    }

    synchronized void submit(int count, int perSecond) {
        if (count < 0 || perSecond < 0) {
            throw new IllegalArgumentException(
                    "count and perSecond must be 0 or more, not %d and %d".formatted(count, perSecond));
        }
        runs.removeIf(run -> !run.isAlive());
        if (runs.size() >= MAX_RUNS) {
            throw new IllegalStateException(MAX_RUNS + " runs are under way; wait for one, or call stopGenerating");
        }
        Thread run = new Thread(() -> repeat(count, perSecond), "counter-generator");
        run.setDaemon(true);
        runs.add(run);
        run.start();
    }

    /** Lets a step under way finish: interrupting a send would leave it unknown whether it was sent. */
    synchronized void cancel() {
        cancelling = true;
        try {
            for (Thread run : runs) {
                LockSupport.unpark(run);
                run.join();
            }
            runs.clear();
        } catch (InterruptedException e) {
            runs.forEach(Thread::interrupt);
            Thread.currentThread().interrupt();
        } finally {
            cancelling = false;
        }
    }

    long completed() {
        return completed.get();
    }

    private void repeat(int count, int perSecond) {
        long startNanos = System.nanoTime();
        int done = 0;
        try {
            while (done < count && !cancelling && !Thread.currentThread().isInterrupted()) {
                long dueNanos = perSecond == 0 ? 0 : TimeUnit.SECONDS.toNanos(done) / perSecond;
                long earlyNanos = dueNanos - (System.nanoTime() - startNanos);
                if (earlyNanos > 0) {
                    LockSupport.parkNanos(earlyNanos);
                } else {
                    step.run();
                    completed.incrementAndGet();
                    done++;
                }
            }
        } catch (Exception e) {
            LOG.log(Level.WARNING, "Stopped generating after {0} of {1} increments: {2}", done, count, e);
        }
    }
}
