package io.trunkline.base.spi.threads;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Shows that a vital thread still gets round to its work, so that health can tell when it is stuck. */
public final class ThreadHeartbeat implements AutoCloseable {
    /** A thread beats at least this often, even when it is idle. */
    public static final long PERIOD_MILLIS = 1_000;

    private static final long STUCK_SECONDS = 10;
    private static final Set<ThreadHeartbeat> OPEN = ConcurrentHashMap.newKeySet();

    private final String thread;
    private volatile long beatNanos = System.nanoTime();

    private ThreadHeartbeat(String thread) {
        this.thread = thread;
    }

    /** Watches the calling thread, until the result is closed. */
    public static ThreadHeartbeat ofCurrentThread() {
        var heartbeat = new ThreadHeartbeat(Thread.currentThread().getName());
        OPEN.add(heartbeat);
        return heartbeat;
    }

    public void beat() {
        beatNanos = System.nanoTime();
    }

    /** One sentence for each thread that is stuck, at a time from {@link System#nanoTime}. */
    public static List<String> problems(long nowNanos) {
        return OPEN.stream()
                .filter(it -> nowNanos - it.beatNanos > TimeUnit.SECONDS.toNanos(STUCK_SECONDS))
                .map(it -> "the thread '%s' has been stuck for over %d s; take a thread dump, and restart the node"
                        .formatted(it.thread, STUCK_SECONDS))
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        OPEN.remove(this);
    }
}
