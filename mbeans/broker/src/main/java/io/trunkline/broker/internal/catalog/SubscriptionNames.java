package io.trunkline.broker.internal.catalog;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.store.Store;
import io.trunkline.broker.internal.store.StoreContext;
import io.trunkline.broker.spi.admin.SubscriptionConflict;
import io.trunkline.broker.spi.cluster.LocalSubscriptions;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.broker.spi.runtime.BlockingWorker;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds a broker's subscriptions by name. Attaches take turns on one thread, so that no two get the same name.
 *
 * <p>A name belongs to a client id, or to all clients if there is none. It means one subscription across local and
 * clustered channels, and cannot be both shared and unshared. An unshared subscription that was made without a login
 * goes to the first user who attaches.
 */
public final class SubscriptionNames implements StoreContext.Registry, LocalSubscriptions {
    /** The memory budget does not cover what an idle subscription takes, which is about a quarter of this. */
    private static final int HEAP_BYTES_EACH = 8 << 10;

    private record Entry(Store channel, SubscriptionSettings settings) {}

    private final Map<Attach.SubscriptionName, Entry> byName = new ConcurrentHashMap<>();

    /** Those that the watcher knows of. Only the worker's thread uses it, once the broker is open. */
    private final Map<Attach.SubscriptionName, Entry> shown = new HashMap<>();

    private final BlockingWorker worker;
    private final AccessGuard guard;
    private final StoreCatalog.Watcher watcher;
    private volatile Function<Attach, Optional<LinkError>> otherSide = request -> Optional.empty();

    SubscriptionNames(BlockingWorker worker, AccessGuard guard, StoreCatalog.Watcher watcher) {
        this.worker = worker;
        this.guard = guard;
        this.watcher = watcher;
    }

    /** Before any link can attach. */
    void restore(Store channel) {
        for (SubscriptionSettings settings : channel.subscriptions.restored()) {
            byName.put(settings.name(), new Entry(channel, settings));
            show(settings.name());
        }
    }

    Optional<Attach> find(Attach.SubscriptionName name, Caller caller) {
        return Optional.ofNullable(byName.get(name)).map(entry -> entry.settings()
                .resumption(entry.channel().settings().name(), caller));
    }

    /** The function ends a clustered subscription that has a request's name, or returns why it stays. It may block. */
    public void shareNamesWith(Function<Attach, Optional<LinkError>> clustered) {
        otherSide = clustered;
    }

    @Override
    public boolean has(Attach.SubscriptionName name) {
        return byName.containsKey(name);
    }

    @Override
    public CompletableFuture<Optional<LinkError>> vacate(Attach request) {
        return inTurn(() -> makeWay(null, request));
    }

    /** For a request that another node has granted: ends the local or clustered one of its name, or tells why it stays. */
    public CompletableFuture<Optional<LinkError>> vacateBothSides(Attach request) {
        return inTurn(() -> makeWay(null, request).or(() -> otherSide.apply(request)));
    }

    private CompletableFuture<Optional<LinkError>> inTurn(Supplier<Optional<LinkError>> step) {
        return CompletableFuture.supplyAsync(step, worker::offer)
                .exceptionally(failure -> Optional.of(LinkError.stopped(
                        String.valueOf(requireNonNull(failure.getCause()).getMessage()))));
    }

    @Override
    public CompletableFuture<Void> attach(Store channel, Attach request, Subscriber subscriber) {
        var answered = new CompletableFuture<Void>();
        Runnable attach = () -> {
            attachInTurn(channel, request, subscriber);
            answered.complete(null);
        };
        if (!worker.offer(attach)) {
            subscriber.closed(LinkError.stopped("the broker is stopping"));
            answered.complete(null);
        }
        return answered;
    }

    private void attachInTurn(Store channel, Attach request, Subscriber subscriber) {
        SubscriptionSettings wanted = SubscriptionSettings.of(request);
        try {
            Optional<LinkError> refusal = makeWay(channel, request)
                    .or(() -> request.has(Attach.Option.RESUMED) ? Optional.empty() : otherSide.apply(request))
                    .or(() -> Answers.await(channel.subscriptions.define(request)));
            show(wanted.name());
            refusal.ifPresentOrElse(
                    subscriber::closed, () -> Answers.await(channel.subscriptions.attach(request, subscriber)));
        } catch (IllegalStateException e) {
            subscriber.closed(LinkError.stopped(String.valueOf(e.getMessage())));
        }
    }

    /** A request that only resumes ends no other subscription. Its channel refuses it if its own is gone. */
    private Optional<LinkError> makeWay(@Nullable Store channel, Attach request) {
        SubscriptionSettings wanted = SubscriptionSettings.of(request);
        Caller caller = request.caller();
        Entry old = byName.get(wanted.name());
        long most = Runtime.getRuntime().maxMemory() / HEAP_BYTES_EACH;
        if (old == null && channel != null && byName.size() >= most) {
            return Optional.of(LinkError.overLimit(wanted.label() + " cannot be created, because the broker has the "
                    + most + " subscriptions that fit its heap; unsubscribe some, or give it a larger heap"));
        }
        if (old == null || (request.has(Attach.Option.RESUMED) && !old.channel().equals(channel))) {
            return Optional.empty();
        }
        Optional<LinkError> conflict = SubscriptionConflict.between(old.settings(), wanted, caller);
        if (old.channel().equals(channel)) {
            return conflict;
        }
        return conflict.or(() -> guard.rules()
                        .refusal(
                                caller,
                                Right.SUBSCRIBE,
                                old.channel().settings().name()))
                .or(() -> Answers.await(old.channel().subscriptions.unsubscribe(wanted.name())));
    }

    @Override
    public void added(Store channel, SubscriptionSettings subscription) {
        byName.put(subscription.name(), new Entry(channel, subscription));
        worker.offer(() -> show(subscription.name()));
    }

    @Override
    public void removed(Store channel, Attach.SubscriptionName name) {
        byName.computeIfPresent(name, (unused, entry) -> entry.channel().equals(channel) ? null : entry);
        worker.offer(() -> show(name));
    }

    private void show(Attach.SubscriptionName name) {
        Entry now = byName.get(name);
        Entry before = now == null ? shown.remove(name) : shown.put(name, now);
        if (Objects.equals(before, now)) {
            return;
        }
        if (before != null) {
            watcher.removed(before.channel(), before.settings());
        }
        if (now != null) {
            watcher.added(now.channel(), now.settings());
        }
    }
}
