package io.trunkline.base.spi.threads;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes threads that keep neither the JVM alive, nor the class loader of the application whose call started them. */
public final class DaemonThreads {
    /** How long a thread of a pool that is never closed waits for work. */
    public static final int IDLE_SECONDS = 10;

    private DaemonThreads() {}

    /** Each thread has this name, and the owner's class loader as its context. */
    public static ThreadFactory named(String name, Class<?> owner) {
        return named(name, owner.getClassLoader());
    }

    public static ThreadFactory named(String name, @Nullable ClassLoader context) {
        return task -> create(() -> new Thread(null, task, name, 0, false), context);
    }

    /** Like {@link #named}, for threads whose death is told to {@link VitalThreads}. */
    public static ThreadFactory vital(String name, Class<?> owner) {
        return task -> {
            Thread thread = named(name, owner).newThread(task);
            thread.setUncaughtExceptionHandler(VitalThreads::fail);
            return thread;
        };
    }

    /** Refuses a task when {@code mostWaiting} are waiting. Its threads end when idle, so it needs no closing. */
    public static Executor boundedPool(String name, Class<?> owner, int threads, int mostWaiting) {
        var pool = new ThreadPoolExecutor(
                threads,
                threads,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(mostWaiting),
                named(name, owner));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** For a subclass of {@link Thread}. The thread is not yet started. */
    @SuppressWarnings("removal")
    public static Thread create(Supplier<Thread> constructor, @Nullable ClassLoader context) {
        // Up to Java 23 a thread keeps the protection domains of its creator's stack, and so an undeployed application.
        Thread thread = AccessController.doPrivileged((PrivilegedAction<Thread>) constructor::get);
        thread.setDaemon(true);
        thread.setContextClassLoader(context);
        return thread;
    }
}
