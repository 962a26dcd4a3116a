package io.trunkline.mux.internal.runtime;

import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Logs a warning that a flood could repeat: at most once in ten seconds, with the number left out. */
final class ThrottledLog {
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final System.Logger log;
    private long nextNanos = System.nanoTime();
    private long leftOut;

    ThrottledLog(Class<?> owner) {
        log = System.getLogger(owner.getName());
    }

    synchronized void warn(Supplier<String> message, @Nullable Throwable cause) {
        long now = System.nanoTime();
        if (now - nextNanos < 0) {
            leftOut++;
            return;
        }
        log.log(
                Level.WARNING,
                message.get() + (leftOut == 0 ? "" : " (and " + leftOut + " more since the last report)"),
                cause);
        nextNanos = now + INTERVAL_NANOS;
        leftOut = 0;
    }
}
