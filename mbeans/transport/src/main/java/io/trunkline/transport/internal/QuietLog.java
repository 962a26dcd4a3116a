package io.trunkline.transport.internal;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jgroups.stack.Protocol;

/** Warns once a minute for each subject, and about a bounded number of subjects, however often things go wrong. */
public final class QuietLog {
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int MAX_SUBJECTS = 100;

    private final Protocol owner;
    private final Map<Object, Long> warnedAtNanos = new HashMap<>();

    public QuietLog(Protocol owner) {
        this.owner = owner;
    }

    public void warn(Object subject, Supplier<String> text) {
        if (admit(subject)) {
            owner.getLog().warn("%s: %s", owner.getAddress(), text.get());
        }
    }

    public void oversized(int bytes, int maxFrameBytes) {
        warn(
                "oversized",
                () ->
                        "a message of %d bytes cannot be sent, as max_frame_size is %d; add FRAG2 to the stack, or raise the limit on every member"
                                .formatted(bytes, maxFrameBytes));
    }

    private synchronized boolean admit(Object subject) {
        long nowNanos = System.nanoTime();
        warnedAtNanos.values().removeIf(then -> nowNanos - then > QUIET_NANOS);
        return warnedAtNanos.size() < MAX_SUBJECTS && warnedAtNanos.putIfAbsent(subject, nowNanos) == null;
    }
}
