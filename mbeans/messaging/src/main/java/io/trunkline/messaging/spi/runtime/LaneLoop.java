package io.trunkline.messaging.spi.runtime;

import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.concurrent.ScheduledFuture;
import io.trunkline.base.spi.threads.ThreadHeartbeat;
import io.trunkline.base.spi.threads.VitalThreads;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One lane, as a vital thread. Netty's own loop only logs an error of a task, hides that of a scheduled one, never runs a
 * periodic task again once it has thrown, and ends without anyone hearing of it.
 */
final class LaneLoop extends SingleThreadIoEventLoop {
    /** Stands in for each task in turn, so that guarding one allocates nothing. */
    private final Runnable guarded = this::runPolled;

    /** Only the lane writes it. */
    private final AtomicLong steps = new AtomicLong();

    private @Nullable Runnable polled;

    LaneLoop(IoEventLoopGroup group, Executor threads, IoHandlerFactory io) {
        super(group, threads, io);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The beat ends with the loop.
    protected void run() {
        try (ThreadHeartbeat heartbeat = ThreadHeartbeat.ofCurrentThread()) {
            scheduleWithFixedDelay(heartbeat::beat, 0, ThreadHeartbeat.PERIOD_MILLIS, TimeUnit.MILLISECONDS);
            VitalThreads.runLoop(super::run);
        }
    }

    @Override
    protected @Nullable Runnable pollTask() {
        polled = super.pollTask();
        return polled == null ? null : guarded;
    }

    private void runPolled() {
        Runnable task = Objects.requireNonNull(polled);
        polled = null;
        countStep();
        VitalThreads.run(task);
    }

    void countStep() {
        steps.setOpaque(steps.getPlain() + 1);
    }

    long steps() {
        return steps.getOpaque();
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return super.schedule(VitalThreads.guard(task), delay, unit);
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, long first, long period, TimeUnit unit) {
        return super.scheduleAtFixedRate(VitalThreads.guard(task), first, period, unit);
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, long first, long delay, TimeUnit unit) {
        return super.scheduleWithFixedDelay(VitalThreads.guard(task), first, delay, unit);
    }
}
