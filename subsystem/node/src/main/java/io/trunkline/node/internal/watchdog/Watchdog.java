package io.trunkline.node.internal.watchdog;

import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.base.spi.threads.VitalThreads;
import io.trunkline.management.spi.log.RotatingFile;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jboss.logging.Logger;

/**
 * Ends a stand-alone node that may no longer be able to serve: when a vital thread dies, or the heap is exhausted.
 *
 * <p>With no heap, any thread can fail at any step, and libraries swallow that, so nothing is known of their state
 * afterwards. The watchdog holds a reserve that the JVM gives up before it refuses anyone memory. If the reserve cannot be
 * had again, the heap is exhausted. One allocation that was too large does not end the node, nor does the death of an
 * application's thread. WildFly has no watchdog: a failed thread is logged there, and the server needs a reload.
 */
public final class Watchdog {
    private static final long LOOK_MILLIS = 500;
    private static final int RESERVE_PIECES = 32;
    private static final int PIECE_BYTES = 64 << 10;

    /** How the names begin of the threads that nothing replaces. Lanes and the like report their own failures. */
    private static final List<String> OWN = List.of(
            "trunkline-replication-proposer",
            "trunkline-transport-",
            "trunkline-deployment-scanner",
            "trunkline-stack-file-watcher");

    /** The same for the JDK's servers. An application's have the same names, and are told apart by starting later. */
    private static final List<String> MANAGEMENT =
            List.of("HTTP-Dispatcher", "idle-timeout-task", "req-rsp-timeout-task", "RMI TCP Accept-");

    /** The same for JGroups, which ends a name with that of the member. */
    private static final List<String> JGROUPS = List.of(
            "Timer runner",
            "TQ-Bundler",
            "pd-bundler",
            "TcpServer.Acceptor",
            "NioServer.Selector",
            "ucast-receiver",
            "mcast-receiver");

    private final FatalExit exit;
    private final String nodeSuffix;
    private final ReferenceQueue<byte[][]> released = new ReferenceQueue<>();

    private Watchdog(FatalExit exit, String nodeName) {
        this.exit = exit;
        nodeSuffix = "," + nodeName;
    }

    /** Comes after the management ports have opened, and before anything is deployed. */
    public static void start(RotatingFile logFile, String nodeName) {
        var exit = new FatalExit(logFile);
        var watchdog = new Watchdog(exit, nodeName);
        VitalThreads.respondWith(exit);
        for (Thread thread : threads()) {
            if (begins(thread, MANAGEMENT)) {
                thread.setUncaughtExceptionHandler(exit);
            }
        }
        var thread = DaemonThreads.named("trunkline-watchdog", Watchdog.class).newThread(watchdog::watch);
        thread.setUncaughtExceptionHandler(exit);
        thread.start();
    }

    /** An {@link OutOfMemoryError} ends this thread, which is vital itself. */
    private void watch() {
        var reserve = new SoftReference<byte[][]>(null);
        while (true) {
            // Reading it also keeps the JVM from dropping it for its age.
            if (reserve.get() == null) {
                reserve = new SoftReference<>(new byte[RESERVE_PIECES][PIECE_BYTES], released);
            }
            watchNewThreads();
            try {
                released.remove(LOOK_MILLIS);
            } catch (InterruptedException e) {
                throw new IllegalStateException("the watchdog was interrupted", e);
            }
        }
    }

    /** A default handler would not do: Ratis gives its threads one that only logs, and an application may set its own. */
    private void watchNewThreads() {
        for (Thread thread : threads()) {
            if (begins(thread, OWN)
                    || (begins(thread, JGROUPS) && thread.getName().endsWith(nodeSuffix))) {
                thread.setUncaughtExceptionHandler(exit);
            } else if (thread.getClass().getName().startsWith("org.apache.ratis.")) {
                thread.setUncaughtExceptionHandler(this::ratisThreadDied);
            }
        }
    }

    /** Ratis ends threads with an exception when a replica's disk fails or its role changes, and replication repairs that. */
    private void ratisThreadDied(Thread thread, Throwable failure) {
        if (failure instanceof Error) {
            exit.uncaughtException(thread, failure);
        } else {
            Logger.getLogger("org.apache.ratis").errorf(failure, "The thread '%s' has failed", thread.getName());
        }
    }

    private static boolean begins(Thread thread, List<String> beginnings) {
        return beginnings.stream().anyMatch(thread.getName()::startsWith);
    }

    /** Unlike a thread dump, this stops no thread. */
    private static List<Thread> threads() {
        ThreadGroup root = Objects.requireNonNull(Thread.currentThread().getThreadGroup());
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] threads = new Thread[2 * root.activeCount()];
        return Arrays.asList(threads).subList(0, root.enumerate(threads));
    }
}
