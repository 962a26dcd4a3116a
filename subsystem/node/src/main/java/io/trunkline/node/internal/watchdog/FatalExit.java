package io.trunkline.node.internal.watchdog;

import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.management.spi.log.RotatingFile;
import io.trunkline.node.internal.log.Logging;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Ends the process at once, so that its supervisor starts a sound one. To other nodes and to the journal this is a crash.
 * A planned shutdown would wait for the very threads that have failed, and so would need them and heap.
 */
final class FatalExit implements Thread.UncaughtExceptionHandler {
    /** As for the JVM's own {@code -XX:+ExitOnOutOfMemoryError}. */
    static final int STATUS = 3;

    private static final int LINE_BYTES = 1_000;
    private static final long PATIENCE_MILLIS = 2_000;

    private final Logger log = Logger.getLogger(Logging.CATEGORY);
    private final byte[] line = new byte[LINE_BYTES];
    private final FileOutputStream terminal = new FileOutputStream(FileDescriptor.err);
    private final Runtime runtime = Runtime.getRuntime();
    private final Thread timer =
            DaemonThreads.named("trunkline-exit", FatalExit.class).newThread(this::haltLater);
    private final RotatingFile logFile;
    private volatile boolean exiting;
    private int length;

    /** Goes through all but the halt, since the first use of a class or of a string constant takes heap. */
    FatalExit(RotatingFile logFile) {
        this.logFile = logFile;
        LockSupport.unpark(null);
        compose(Thread.currentThread(), new OutOfMemoryError("none"));
        length = 0;
        write();
        timer.start();
    }

    @Override
    public synchronized void uncaughtException(Thread thread, Throwable failure) {
        try {
            exiting = true;
            LockSupport.unpark(timer);
            compose(thread, failure);
            write();
            log.error("The failure that ends the node", failure);
        } finally {
            runtime.halt(STATUS);
        }
    }

    /** A full pipe or a hung disk must not keep the process alive. */
    private void haltLater() {
        while (!exiting) {
            LockSupport.park();
        }
        try {
            Thread.sleep(PATIENCE_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            runtime.halt(STATUS);
        }
    }

    private void compose(Thread thread, Throwable failure) {
        length = 0;
        add("trunkline: the node exits with status 3, to be restarted, since its thread '");
        add(thread.getName());
        add("' met ");
        try {
            add(failure.getClass().getName());
            add(": ");
            add(failure.getMessage());
        } catch (OutOfMemoryError e) {
            // The line is written as far as it has come.
        }
        line[length++] = '\n';
    }

    private void add(@Nullable String text) {
        for (int at = 0; text != null && at < text.length() && length < line.length - 1; at++) {
            char next = text.charAt(at);
            line[length++] = (byte) (next >= ' ' && next <= '~' ? next : '?');
        }
    }

    private void write() {
        try {
            terminal.write(line, 0, length);
        } catch (IOException e) {
            // The file may still take it.
        }
        try {
            logFile.appendLast(line, length);
        } catch (IOException e) {
            // There is nowhere else to say it.
        }
    }
}
