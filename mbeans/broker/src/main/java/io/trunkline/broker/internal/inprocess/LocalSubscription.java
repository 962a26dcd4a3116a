package io.trunkline.broker.internal.inprocess;

import io.trunkline.base.spi.threads.SerialExecutor;
import io.trunkline.broker.Event;
import io.trunkline.broker.EventListener;
import io.trunkline.broker.Subscription;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One receiving link, and the serial calls of its listener. */
final class LocalSubscription implements Subscriber, Subscription {
    private static final System.Logger LOG = System.getLogger(LocalSubscription.class.getName());
    private static final int CLOSE_SECONDS = 5;

    /** Completes when the store has fixed the link's position. */
    final CompletableFuture<Outlet> ready = new CompletableFuture<>();

    private final String label;
    private final int prefetch;
    private final EventListener listener;
    private final SerialExecutor calls;
    private final CompletableFuture<Void> detached = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile boolean closing;

    /** The deliveries that the listener has been called with. The others are not marked as redelivered. */
    private volatile long begun;

    // Of the calls' thread.
    private long handled;
    private long limit;
    private long unreportedBytes;

    LocalSubscription(String label, int prefetch, EventListener listener, Executor workers) {
        this.label = label;
        this.prefetch = prefetch;
        this.listener = Objects.requireNonNull(listener, "listener");
        calls = new SerialExecutor(workers);
        limit = prefetch;
    }

    @Override
    public void attached(Outlet outlet) {
        ready.complete(outlet);
        if (closing) {
            outlet.detach(EndCause.CLIENT_REQUEST, 0);
        } else {
            outlet.flow(prefetch, false);
        }
    }

    @Override
    public void deliver(List<Delivery> deliveries) {
        if (!closing) {
            calls.execute(() -> deliveries.forEach(this::handle));
        }
    }

    private void handle(Delivery delivery) {
        if (closing) {
            return;
        }
        Outlet outlet = ready.join();
        begun = handled + 1;
        outlet.settle(List.of(call(delivery)));
        handled++;
        unreportedBytes += delivery.message().size();
        if (unreportedBytes >= WINDOW_BYTES / 8) {
            outlet.written(unreportedBytes);
            unreportedBytes = 0;
        }
        if (!closing && limit - handled <= prefetch / 2) {
            limit = handled + prefetch;
            outlet.flow(limit, false);
        }
    }

    private Settlement call(Delivery delivery) {
        Event event;
        try {
            event = EventCodec.decode(delivery);
        } catch (RuntimeException e) {
            LOG.log(Level.WARNING, () -> "event " + delivery.eventId() + " of " + label + " cannot be decoded", e);
            return new Settlement(handled, 1, Outcome.REJECTED, "it cannot be decoded: " + e.getMessage());
        }
        try {
            listener.onEvent(event);
            return new Settlement(handled, 1, Outcome.ACCEPTED, null);
        } catch (Exception | Error e) {
            // One event can fail many times over, and only its first failure is news.
            Level level = delivery.deliveryCount() == 0 ? Level.WARNING : Level.DEBUG;
            LOG.log(level, () -> "a listener of " + label + " failed on event " + delivery.eventId(), e);
            return new Settlement(handled, 1, Outcome.FAILED, null);
        }
    }

    @Override
    public void drained(long drainLimit) {
        throw new IllegalStateException("a listener of " + label + " asks for no drain");
    }

    @Override
    public void closed(LinkError error) {
        boolean expected = closing;
        closing = true;
        var failure = new IllegalStateException(error.description());
        boolean refused = ready.completeExceptionally(failure);
        calls.execute(() -> {
            if (!expected && !refused) {
                LOG.log(Level.WARNING, () -> "a subscription to " + label + " has ended: " + error.description());
            }
            detached.complete(null);
            ended.completeExceptionally(failure);
        });
    }

    boolean hasEnded() {
        return detached.isDone();
    }

    @Override
    public CompletableFuture<Void> ended() {
        return ended;
    }

    /** Lets the running call be the last, and does not wait for it. */
    void stop() {
        if (!closing) {
            closing = true;
            calls.execute(this::detach);
        }
    }

    @Override
    public void close() {
        stop();
        if (calls.isCurrentThread()) {
            return;
        }
        try {
            detached.get(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            LOG.log(Level.WARNING, () -> "a listener of " + label + " is still running, and its event is given back");
            detach();
        }
    }

    private void detach() {
        if (ready.isDone() && !ready.isCompletedExceptionally()) {
            ready.join().detach(EndCause.CLIENT_REQUEST, begun);
        }
        detached.complete(null);
        ended.complete(null);
    }
}
