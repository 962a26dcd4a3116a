package io.trunkline.mux.internal.runtime.stack;

import io.trunkline.mux.internal.protocol.MuxCore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jgroups.protocols.FailureDetection;
import org.jgroups.stack.ProtocolStack;

/**
 * Notices that this member has stood still for so long that the others may have excluded it, and keeps deliveries waiting
 * until they have confirmed its place. Whichever thread runs first after the pause notices it.
 */
public final class PauseWatch {
    private static final long USUAL_TIMEOUT_MILLIS = 10_000;
    private static final long SHORTEST_MILLIS = 1_000;
    private static final long CANCEL_CHECK_MILLIS = 100;

    private volatile long limitNanos = Long.MAX_VALUE;
    private volatile long lastActiveNanos = System.nanoTime();
    private volatile boolean inDoubt;

    /** The last heartbeat may have left a whole interval before the pause began. */
    void start(ProtocolStack stack) {
        FailureDetection detector = stack.findProtocol(FailureDetection.class);
        long millis = detector == null ? USUAL_TIMEOUT_MILLIS : detector.getTimeout() - detector.getInterval();
        lastActiveNanos = System.nanoTime();
        limitNanos = TimeUnit.MILLISECONDS.toNanos(Math.max(SHORTEST_MILLIS, millis));
    }

    boolean isOverdue() {
        return System.nanoTime() - lastActiveNanos > limitNanos;
    }

    /** Called under the core's lock, before anything else is done there. */
    void check(MuxCore core) {
        long nowNanos = System.nanoTime();
        if (nowNanos - lastActiveNanos > limitNanos) {
            core.doubtPlace("this member was paused for " + TimeUnit.NANOSECONDS.toMillis(nowNanos - lastActiveNanos)
                    + " ms, so the others may have excluded it");
        }
        lastActiveNanos = nowNanos;
    }

    public boolean isInDoubt() {
        return inDoubt;
    }

    synchronized void setInDoubt(boolean doubt) {
        inDoubt = doubt;
        notifyAll();
    }

    public synchronized void awaitConfirmation(BooleanSupplier cancelled) {
        try {
            while (inDoubt && !cancelled.getAsBoolean()) {
                wait(CANCEL_CHECK_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
