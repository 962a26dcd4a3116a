package io.trunkline.router.internal.core;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.base.spi.threads.ThreadHeartbeat;
import io.trunkline.base.spi.threads.VitalThreads;
import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.incoming.DelayedExecutor;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.link.DropCounters;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** The one thread that owns the {@link RouterCore}, and the queue that feeds it. */
public final class CoreThread implements CoreActions, AutoCloseable {
    private static final System.Logger LOG = System.getLogger(CoreThread.class.getName());
    private static final int BATCH_ACTIONS = 256;
    private static final long ANSWER_SECONDS = 30;

    private record Action(Group group, Runnable work) {}

    /** Bounded by the credit of links, the limits on their number, and the pausing of connections between routers. */
    private final BlockingQueue<Action> actions = new LinkedBlockingQueue<>();

    private final Map<Group, AtomicLong> done = new EnumMap<>(Group.class);
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final RouterCore core;
    private volatile int addressCount;
    private volatile long longestStallNanos;

    public CoreThread(String routerId, NodeRuntime node, Supplier<Transaction> transactions) {
        core = new RouterCore(
                routerId,
                System.currentTimeMillis(),
                node.memory(),
                node.guard(),
                this,
                DelayedExecutor.on(node.lanes().next()),
                transactions);
        Arrays.stream(Group.values()).forEach(group -> done.put(group, new AtomicLong()));
        DaemonThreads.named("trunkline-router-core", CoreThread.class)
                .newThread(this::runToEnd)
                .start();
    }

    @Override
    public void submit(Group group, Runnable action) {
        if (!ended.isDone()) {
            actions.add(new Action(group, action));
        }
    }

    public void tell(Group group, Consumer<RouterCore> action) {
        submit(group, () -> action.accept(core));
    }

    /** Waits for the answer. */
    public <T> T ask(Function<RouterCore, T> question) {
        var answer =
                CompletableFuture.supplyAsync(() -> question.apply(core), action -> submit(Group.MANAGEMENT, action));
        try {
            CompletableFuture.anyOf(answer, ended)
                    .orTimeout(ANSWER_SECONDS, TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException e) {
            throw new IllegalStateException("the router's core has failed to answer: " + e.getCause(), e);
        }
        if (!answer.isDone()) {
            throw new IllegalStateException("the router has stopped");
        }
        return answer.join();
    }

    /** For a connection that another router has opened. */
    public Terminal accept() {
        return core.accept();
    }

    /** Whoever waits for the core must not wait for a thread that an error has ended. */
    private void runToEnd() {
        try (ThreadHeartbeat heartbeat = ThreadHeartbeat.ofCurrentThread()) {
            VitalThreads.runLoop(() -> run(heartbeat));
        } finally {
            ended.complete(true);
        }
    }

    private void run(ThreadHeartbeat heartbeat) {
        List<Action> batch = new ArrayList<>();
        long tickNanos = TimeUnit.MILLISECONDS.toNanos(RouterCore.TICK_MILLIS);
        long tickAtNanos = System.nanoTime() + tickNanos;
        // The core's time leaves out a pause of the whole process, which is no neighbour's silence.
        long ticks = 0;
        while (!ended.isDone()) {
            take(batch, tickAtNanos - System.nanoTime());
            long nowNanos = System.nanoTime();
            for (Action action : batch) {
                nowNanos = timed(action.work(), nowNanos);
                requireNonNull(done.get(action.group())).incrementAndGet();
            }
            batch.clear();
            if (nowNanos - tickAtNanos >= 0) {
                heartbeat.beat();
                tickAtNanos = nowNanos + tickNanos;
                long nowMillis = ++ticks * RouterCore.TICK_MILLIS;
                nowNanos = timed(() -> core.tick(nowMillis), nowNanos);
            }
            timed(core::flush, nowNanos);
            addressCount = core.liveEntities().addressCount();
        }
    }

    private void take(List<Action> batch, long waitNanos) {
        try {
            Action first = actions.poll(waitNanos, TimeUnit.NANOSECONDS);
            if (first != null) {
                batch.add(first);
                actions.drainTo(batch, BATCH_ACTIONS);
            }
        } catch (InterruptedException e) {
            LOG.log(Level.DEBUG, "the router's core goes on after an interrupt", e);
        }
    }

    /** Returns the time at its end. */
    private long timed(Runnable work, long startNanos) {
        VitalThreads.run(work);
        long endNanos = System.nanoTime();
        if (endNanos - startNanos > longestStallNanos) {
            longestStallNanos = endNanos - startNanos;
        }
        return endNanos;
    }

    public int addressCount() {
        return addressCount;
    }

    public DropCounters drops() {
        return core.drops();
    }

    public int queueDepth() {
        return actions.size();
    }

    public long longestStallMicros() {
        return TimeUnit.NANOSECONDS.toMicros(longestStallNanos);
    }

    /** Such as {@code links=12}. */
    public List<String> actionCounts() {
        return done.entrySet().stream()
                .map(entry -> entry.getKey().name().toLowerCase(Locale.ROOT).replace('_', '-') + "=" + entry.getValue())
                .toList();
    }

    /** Returns once the actions submitted so far are done, and every link is closed. */
    @Override
    public void close() {
        submit(Group.MANAGEMENT, () -> {
            try {
                core.stop();
            } finally {
                ended.complete(true);
            }
        });
        ended.join();
    }
}
