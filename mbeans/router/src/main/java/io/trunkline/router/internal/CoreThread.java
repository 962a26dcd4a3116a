package io.trunkline.router.internal;

import java.lang.System.Logger.Level;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The one thread that owns the router's tables, and the queue that feeds it. */
public final class CoreThread implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(CoreThread.class.getName());

    /** Bounded by the limits on links and stores, since each has one action waiting at most. */
    private final BlockingQueue<RouterAction> actions = new LinkedBlockingQueue<>();

    private final AddressTable addresses = new AddressTable();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile int addressCount;
    private volatile long longestStallNanos;

    public CoreThread() {
        var thread = new Thread(this::run, "trunkline-router-core");
        thread.setDaemon(true);
        thread.start();
    }

    public void submit(RouterAction action) {
        actions.add(action);
    }

    private void run() {
        while (!ended.isDone()) {
            try {
                RouterAction action = actions.take();
                long startNanos = System.nanoTime();
                action.applyTo(addresses);
                longestStallNanos = Math.max(longestStallNanos, System.nanoTime() - startNanos);
                addressCount = addresses.size();
            } catch (InterruptedException | RuntimeException e) {
                LOG.log(Level.ERROR, "an action of the router's core failed", e);
            }
        }
    }

    public int addressCount() {
        return addressCount;
    }

    public int queueDepth() {
        return actions.size();
    }

    public long longestStallMicros() {
        return TimeUnit.NANOSECONDS.toMicros(longestStallNanos);
    }

    /** Returns once the actions submitted so far are done. */
    @Override
    public void close() {
        submit(unused -> ended.complete(true));
        ended.join();
    }
}
