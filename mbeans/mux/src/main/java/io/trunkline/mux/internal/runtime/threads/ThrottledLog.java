package io.trunkline.mux.internal.runtime.threads;

import io.trunkline.base.spi.log.LogThrottle;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Logs a warning that a flood could repeat: at most once in ten seconds, with the number left out. */
public final class ThrottledLog {
    private final System.Logger log;
    private final LogThrottle throttle = new LogThrottle(Duration.ofSeconds(10));
    private long leftOut;

    public ThrottledLog(Class<?> owner) {
        log = System.getLogger(owner.getName());
    }

    public synchronized void warn(Supplier<String> message, @Nullable Throwable cause) {
        if (!throttle.admits(this)) {
            leftOut++;
            return;
        }
        log.log(
                Level.WARNING,
                message.get() + (leftOut == 0 ? "" : " (and " + leftOut + " more since the last report)"),
                cause);
        leftOut = 0;
    }
}
