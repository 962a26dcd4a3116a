package io.trunkline.broker.internal.inprocess;

import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.base.spi.threads.SerialExecutor;
import io.trunkline.broker.Event;
import io.trunkline.broker.EventListener;
import io.trunkline.broker.EventStore;
import io.trunkline.broker.PublishOptions;
import io.trunkline.broker.Subscription;
import io.trunkline.broker.internal.store.StoreInspection;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.message.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A handle: one publishing link, which is attached when it is needed, and any number of subscriptions. */
abstract class LocalStore implements EventStore {
    private static final int IDLE_SECONDS = 5;

    private final StoreTarget target;
    private final ExecutorService workers;
    private final SerialExecutor callbacks;
    private final List<LocalSubscription> subscriptions = new ArrayList<>();
    private @Nullable LocalPublisher publisher;
    private boolean closing;
    private boolean closed;

    LocalStore(StoreTarget target) {
        this.target = target;
        workers = listenerThreads(target.firstUse().name());
        callbacks = new SerialExecutor(workers);
    }

    /** They run the application's code. None outlives the handle, so none pins the application. */
    private static ExecutorService listenerThreads(String storeName) {
        ThreadFactory threads = DaemonThreads.named(
                "trunkline-store-" + storeName, Thread.currentThread().getContextClassLoader());
        // A link's last word can come after the handle has closed, and must still complete its futures.
        RejectedExecutionHandler afterClose =
                (task, unused) -> threads.newThread(task).start();
        return new ThreadPoolExecutor(
                0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), threads, afterClose);
    }

    @Override
    public String name() {
        return target.firstUse().name();
    }

    @Override
    public CompletableFuture<Long> publish(@Nullable Object body, Map<String, ?> properties, PublishOptions options) {
        Message message = EventCodec.encode(body, properties, options);
        return publisher().send(message, options.patience());
    }

    private synchronized LocalPublisher publisher() {
        refuseIf(closed);
        if (publisher == null || publisher.hasEnded()) {
            var fresh = new LocalPublisher(target.label(), callbacks);
            try {
                target.attach(StartPosition.UNSTATED, "an application", fresh);
                Answers.await(fresh.ready);
                // The first credit comes later in the attach's turn, and a caller with no patience must find it.
                target.awaitTurn();
            } catch (RuntimeException e) {
                fresh.close();
                throw e;
            }
            publisher = fresh;
        }
        return publisher;
    }

    final synchronized Subscription listen(StartPosition start, int prefetch, EventListener listener) {
        refuseIf(closing);
        var subscription = new LocalSubscription(target.label(), prefetch, listener, workers);
        String owner = listener.getClass().getName().replaceFirst("\\$\\$Lambda.*", "");
        try {
            target.attach(start, "application " + owner, subscription);
            Answers.await(subscription.ready);
        } catch (RuntimeException e) {
            subscription.stop();
            throw e;
        }
        subscriptions.removeIf(LocalSubscription::hasEnded);
        subscriptions.add(subscription);
        return subscription;
    }

    @Override
    public List<Event> peek(long afterId, int count) {
        StoreInspection.checkPeekCount(count);
        synchronized (this) {
            refuseIf(closed);
        }
        return target.peek(afterId, count).stream().map(EventCodec::decode).toList();
    }

    private void refuseIf(boolean tooLate) {
        if (tooLate) {
            throw new IllegalStateException("the handle on " + target.label() + " is closed");
        }
    }

    /** Subscriptions go first, since a listener that is finishing its event may still publish. */
    @Override
    public void close() {
        List<LocalSubscription> open;
        synchronized (this) {
            closing = true;
            open = List.copyOf(subscriptions);
            subscriptions.clear();
        }
        open.forEach(LocalSubscription::stop);
        open.forEach(LocalSubscription::close);
        LocalPublisher last;
        synchronized (this) {
            closed = true;
            last = publisher;
        }
        if (last != null) {
            last.close();
        }
        workers.shutdown();
    }
}
