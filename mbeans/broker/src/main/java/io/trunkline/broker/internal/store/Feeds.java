package io.trunkline.broker.internal.store;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.SubscriptionSettings;
import io.trunkline.broker.internal.state.SubscriptionState;
import io.trunkline.broker.internal.state.SubscriptionStates;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A channel's subscriptions. Its public methods may be called from any thread. */
public final class Feeds {
    private static final int MOST_USERS = 256;

    /**
     * A subscription at one moment.
     *
     * @param backlog with what its consumers have not settled
     */
    public record Figures(SubscriptionSettings settings, long backlog, List<LinkFigures> consumers) {}

    private final Store store;
    private final Map<Attach.SubscriptionName, Feed> byName = new LinkedHashMap<>();
    private final Set<Feed> attended = new LinkedHashSet<>();
    /** Those that would have ended with their consumers, were those not expected back until a monotonic time. */
    private final Map<Attach.SubscriptionName, Long> spared = new HashMap<>();

    Feeds(Store store) {
        this.store = store;
        for (SubscriptionState restored : store.state.subscriptions.all()) {
            byName.put(restored.settings().name(), new Feed(store, restored));
            if (!restored.settings().name().durable()) {
                spared.put(restored.settings().name(), 0L);
            }
        }
    }

    /** Those that the journal had. Only for use before the store is opened. */
    public List<SubscriptionSettings> restored() {
        return byName.values().stream().map(feed -> feed.state.settings()).toList();
    }

    /** Makes sure that the subscription is as the link wants it, and completes once that is synced. */
    public CompletableFuture<Optional<LinkError>> define(Attach request) {
        return store.change(() -> ensure(request));
    }

    /** Completes when the subscriber has its answer. */
    public CompletableFuture<Boolean> attach(Attach request, Subscriber subscriber) {
        return store.ask(answer -> {
            Optional<LinkError> refusal = ensure(request);
            refusal.ifPresentOrElse(subscriber::closed, () -> {
                Feed feed = requireNonNull(
                        byName.get(SubscriptionSettings.of(request).name()));
                attended.add(feed);
                spared.remove(feed.name());
                if (request.has(Attach.Option.RESUMED)) {
                    feed.consumerReturned();
                }
                feed.consumers.attach(request.withSelector(null), subscriber);
            });
            answer.complete(refusal.isEmpty());
        });
    }

    private Optional<LinkError> ensure(Attach request) {
        SubscriptionSettings wanted = SubscriptionSettings.of(request);
        Feed feed = byName.get(wanted.name());
        if (feed == null && request.has(Attach.Option.RESUMED)) {
            return Optional.of(LinkError.deleted(
                    label(wanted) + " ended while this consumer was cut off from the leader; subscribe again"));
        }
        if (feed != null && !feed.state.settings().selectsLike(wanted)) {
            Optional<LinkError> busy = end(wanted.name());
            return busy.isPresent() ? busy : create(wanted, request.start());
        }
        if (feed == null) {
            return create(wanted, request.start());
        }
        SubscriptionSettings settings = feed.state.settings();
        if (!settings.shared() && !feed.consumers.isEmpty()) {
            return Optional.of(LinkError.locked(
                    label(settings) + " has a consumer, and is not shared; close that one, or use another name"));
        }
        if (!settings.users().containsAll(wanted.users())) {
            if (settings.users().size() >= MOST_USERS) {
                return Optional.of(LinkError.overLimit(label(settings) + " has had its limit of " + MOST_USERS
                        + " users; consume as one of them, or use another name"));
            }
            record(feed.state.number, settings.withUser(request.caller().user()), store.state.lastId());
            store.surroundings.subscriptions().added(store, feed.state.settings());
        }
        return Optional.empty();
    }

    private Optional<LinkError> create(SubscriptionSettings settings, StartPosition start) {
        if (byName.size() >= SubscriptionStates.MOST) {
            return Optional.of(LinkError.overLimit(store.label() + " has its limit of " + SubscriptionStates.MOST
                    + " subscriptions; unsubscribe some"));
        }
        int number = store.state.subscriptions.freeNumber();
        // What is stored may be on disk alone, and so cannot be put to a selector here.
        long afterId = settings.selector() == null ? store.readers.startOf(start) : Long.MAX_VALUE;
        record(number, settings, Math.min(afterId, store.state.lastId()));
        byName.put(settings.name(), new Feed(store, store.state.subscriptions.get(number)));
        if (!settings.name().durable()) {
            // Its first consumer attaches in a later turn, or is refused if this one's commit fails.
            spared.put(settings.name(), store.monotonicMillis() + Succession.RETURN_MILLIS);
        }
        store.surroundings.subscriptions().added(store, settings);
        return Optional.empty();
    }

    private void record(int number, SubscriptionSettings settings, long afterId) {
        store.commits.apply(new StoreRecord.Subscribe(number, settings, afterId));
    }

    private String label(SubscriptionSettings settings) {
        return settings.label() + " of " + store.label();
    }

    /** Completes once that is synced, or with why the subscription stays. */
    public CompletableFuture<Optional<LinkError>> unsubscribe(Attach.SubscriptionName name) {
        return store.change(() -> end(name));
    }

    Optional<LinkError> end(Attach.SubscriptionName name) {
        spared.remove(name);
        Feed feed = byName.get(name);
        if (feed != null && !feed.consumers.isEmpty()) {
            return Optional.of(LinkError.locked(label(feed.state.settings())
                    + " cannot be deleted or changed while it has consumers; close them first"));
        }
        if (feed != null) {
            byName.remove(name);
            feed.end();
            store.surroundings.subscriptions().removed(store, name);
        }
        return Optional.empty();
    }

    /** Its last consumer has gone. The monotonic time is 0 unless one may come back. */
    void deserted(Feed feed, long expectedUntilMillis) {
        attended.remove(feed);
        if (feed.name().durable()) {
            return;
        }
        if (expectedUntilMillis != 0 || store.awaitsLinks()) {
            spared.put(feed.name(), expectedUntilMillis);
        } else {
            end(feed.name());
        }
    }

    /** Dispatching can close a link, and so change the set. */
    private List<Feed> attended() {
        return attended.isEmpty() ? List.of() : List.copyOf(attended);
    }

    void anticipate() {
        attended.forEach(feed -> feed.consumers.anticipate());
    }

    void clearMarks() {
        byName.values().forEach(feed -> feed.consumers.clearMarks());
    }

    void dispatch() {
        attended().forEach(feed -> feed.consumers.dispatch());
    }

    void tick() {
        if (!spared.isEmpty() && !store.awaitsLinks()) {
            spared.keySet().stream()
                    .filter(name -> requireNonNull(spared.get(name)) <= store.monotonicMillis())
                    .toList()
                    .forEach(this::end);
        }
        attended().forEach(feed -> feed.consumers.tick());
    }

    boolean hasConsumers() {
        return !attended.isEmpty();
    }

    /** Of those that end with their consumers, the one that is furthest behind. */
    Optional<Feed> slowestPassing() {
        return attended.stream().filter(feed -> !feed.name().durable()).max(Comparator.comparingLong(Feed::size));
    }

    void closeAll(LinkError error) {
        attended().forEach(feed -> feed.consumers.closeAll(error));
    }

    /** The store is closing, or has failed and is replaced or deleted. */
    public void withdrawNames() {
        byName.keySet().forEach(name -> store.surroundings.subscriptions().removed(store, name));
    }

    Stream<LinkFigures> linkFigures() {
        return attended.stream().flatMap(feed -> feed.consumers.figures());
    }

    int count() {
        return byName.size();
    }

    Stream<Figures> all() {
        return byName.values().stream().map(Feeds::figuresOf);
    }

    private static Figures figuresOf(Feed feed) {
        return new Figures(
                feed.state.settings(), feed.size(), feed.consumers.figures().toList());
    }

    public CompletableFuture<List<Figures>> figures() {
        return store.ask(answer -> answer.complete(all().toList()));
    }

    public CompletableFuture<Figures> figures(Attach.SubscriptionName name) {
        return store.ask(answer -> answer.complete(Optional.ofNullable(byName.get(name))
                .map(Feeds::figuresOf)
                .orElseThrow(() -> new IllegalStateException("subscription '" + name.name() + "' has ended"))));
    }
}
