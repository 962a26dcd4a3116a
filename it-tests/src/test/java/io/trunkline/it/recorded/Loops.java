package io.trunkline.it.recorded;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/**
 * The application's threads. Those of one name wake at the same moments on every node, so that their calls overlap although the load
 * is light.
 */
final class Loops {
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    interface Step {
        void run() throws Exception;
    }

    private final Recorder recorder;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private volatile boolean stopped;

    Loops(Recorder recorder) {
        this.recorder = recorder;
    }

    /** Runs the step so many times in a row in each period. */
    void start(String name, int times, Step step) {
        long phaseNanos = name.hashCode() * 1_000_003L;
        var thread = new Thread(
                () -> {
                    while (!stopped) {
                        try {
                            TimeUnit.NANOSECONDS.sleep(Math.floorMod(phaseNanos - System.nanoTime(), PERIOD_NANOS));
                            for (int i = 0; i < times && !stopped; i++) {
                                step.run();
                            }
                        } catch (Exception e) {
                            recorder.unexpected(e);
                        }
                    }
                },
                "load-" + name);
        threads.add(thread);
        thread.start();
    }

    void stop() throws InterruptedException {
        recorder.expectInterrupts();
        stopped = true;
        threads.forEach(Thread::interrupt);
        for (Thread thread : threads) {
            thread.join(20_000);
            if (thread.isAlive()) {
                recorder.complain(thread.getName() + " does not end, at " + List.of(thread.getStackTrace()));
            }
        }
    }
}
