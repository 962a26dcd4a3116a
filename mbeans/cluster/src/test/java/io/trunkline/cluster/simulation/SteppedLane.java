package io.trunkline.cluster.simulation;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** A lane without a thread, whose tasks and timers run when the simulation gives it a turn. */
final class SteppedLane extends DirectExecutor implements ScheduledExecutorService {
    private final SteppedClock clock;
    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private final List<LaneTimer> timers = new ArrayList<>();
    private boolean eager;
    private boolean running;

    private final class LaneTimer extends CompletableFuture<Void> implements ScheduledFuture<Void> {
        final Runnable task;
        final long periodMillis;
        long dueMillis;

        LaneTimer(Runnable task, long delayMillis, long periodMillis) {
            this.task = task;
            this.periodMillis = periodMillis;
            dueMillis = clock.monotonicMillis() + delayMillis;
            timers.add(this);
        }

        void fire() {
            if (!isDone()) {
                task.run();
                if (periodMillis == 0) {
                    complete(null);
                }
            }
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(dueMillis - clock.monotonicMillis(), TimeUnit.MILLISECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            return Long.compare(getDelay(TimeUnit.MILLISECONDS), other.getDelay(TimeUnit.MILLISECONDS));
        }
    }

    SteppedLane(SteppedClock clock) {
        this.clock = clock;
    }

    /** Runs at most this many tasks, the timers that are due among them. */
    void run(int most) {
        timers.removeIf(LaneTimer::isDone);
        for (LaneTimer timer : timers) {
            if (timer.dueMillis <= clock.monotonicMillis()) {
                timer.dueMillis =
                        timer.periodMillis == 0 ? Long.MAX_VALUE : clock.monotonicMillis() + timer.periodMillis;
                tasks.add(timer::fire);
            }
        }
        drain(most);
    }

    private void drain(int most) {
        running = true;
        for (int i = 0; i < most && !tasks.isEmpty(); i++) {
            tasks.remove().run();
        }
        running = false;
    }

    /** From now on it runs its tasks as they come, so that a call may wait for them. */
    SteppedLane eager() {
        eager = true;
        return this;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        if (eager && !running) {
            drain(Integer.MAX_VALUE);
        }
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return new LaneTimer(task, unit.toMillis(delay), 0);
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, long first, long delay, TimeUnit unit) {
        return new LaneTimer(task, unit.toMillis(first), unit.toMillis(delay));
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, long first, long period, TimeUnit unit) {
        return scheduleWithFixedDelay(task, first, period, unit);
    }

    @Override
    public <V> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
        throw new UnsupportedOperationException("no timer of a lane has a result");
    }
}
