package io.trunkline.broker.internal.access;

import io.trunkline.base.internal.threads.DaemonThreads;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Threads that end when idle. They need no closing, and so the rules go on working after their broker has gone. */
final class Threads {
    private static final int IDLE_SECONDS = 10;

    private Threads() {}

    /** It refuses a task when this many are waiting. */
    static Executor pool(String job, int threads, int mostWaiting) {
        var pool = new ThreadPoolExecutor(
                threads, threads, IDLE_SECONDS, TimeUnit.SECONDS, new ArrayBlockingQueue<>(mostWaiting), named(job));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    static Throttle.Timer timer(String job) {
        var thread = new ScheduledThreadPoolExecutor(1, named(job));
        thread.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        thread.allowCoreThreadTimeOut(true);
        return new Throttle.Timer() {
            @Override
            public long nowMillis() {
                return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
            }

            @Override
            @SuppressWarnings("FutureReturnValueIgnored") // a task answers through its login's own future
            public void after(long millis, Runnable task) {
                thread.schedule(task, millis, TimeUnit.MILLISECONDS);
            }
        };
    }

    private static ThreadFactory named(String job) {
        return DaemonThreads.named("trunkline-" + job, Threads.class);
    }
}
