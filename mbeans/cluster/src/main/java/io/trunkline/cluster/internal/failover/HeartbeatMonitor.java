package io.trunkline.cluster.internal.failover;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Sends beats on a connection, and notices its silence. It counts its own ticks, so a pause of this JVM is not held against the peer. */
public final class HeartbeatMonitor {
    private static final int TICK_MILLIS = 250;
    private final Future<?> timer;
    private volatile boolean heard;
    private int silentMillis;

    public HeartbeatMonitor(ScheduledExecutorService lane, Runnable beat, int patienceMillis, Runnable silent) {
        timer = lane.scheduleWithFixedDelay(
                () -> {
                    silentMillis = heard ? 0 : silentMillis + TICK_MILLIS;
                    heard = false;
                    if (silentMillis >= patienceMillis) {
                        silent.run();
                    } else {
                        beat.run();
                    }
                },
                TICK_MILLIS,
                TICK_MILLIS,
                TimeUnit.MILLISECONDS);
    }

    public void hear() {
        heard = true;
    }

    public void stop() {
        timer.cancel(false);
    }
}
