package io.trunkline.security.spi.users;

import io.trunkline.base.spi.threads.DaemonThreads;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The throttle's clock and thread. The thread ends when idle, so logins go on working after their broker has gone. */
final class LoginTimer implements LoginThrottle.Timer {
    private final ScheduledThreadPoolExecutor thread =
            new ScheduledThreadPoolExecutor(1, DaemonThreads.named("trunkline-logins", LoginTimer.class));

    LoginTimer() {
        thread.setKeepAliveTime(DaemonThreads.IDLE_SECONDS, TimeUnit.SECONDS);
        thread.allowCoreThreadTimeOut(true);
    }

    @Override
    public long nowMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // a task answers through its login's own future
    public void after(long millis, Runnable task) {
        thread.schedule(task, millis, TimeUnit.MILLISECONDS);
    }
}
