package io.trunkline.broker.internal.store.subscription;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.state.SubscriptionState;
import io.trunkline.broker.internal.state.SubscriptionStates;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.runtime.FailoverGrace;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.LinkFigures;
import io.trunkline.broker.spi.model.SubscriptionSettings;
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
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** A channel's subscriptions. The methods that return a future may be called from any thread. */
public final class ChannelSubscriptions implements SharedSubscription.Owner {
    private static final int MOST_USERS = 256;

    /**
     * A subscription at one moment.
     *
     * @param backlog with what its consumers have not settled
     */
    public record Figures(SubscriptionSettings settings, long backlog, List<LinkFigures> consumers) {}

    /** Hears of each subscription that is made, changed or ended. */
    public interface Listener {
        void added(SubscriptionSettings subscription);

        void removed(Attach.SubscriptionName name);
    }

    private final StoreState state;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final FailoverGrace grace;
    private final ToLongFunction<StartPosition> startOf;
    private final Listener listener;
    private final BiFunction<SharedSubscription.Owner, SubscriptionState, SharedSubscription> factory;
    private final Map<Attach.SubscriptionName, SharedSubscription> byName = new LinkedHashMap<>();
    private final Set<SharedSubscription> attended = new LinkedHashSet<>();
    /** Those that would have ended with their consumers, were those not expected back until a monotonic time. */
    private final Map<Attach.SubscriptionName, Long> spared = new HashMap<>();

    public ChannelSubscriptions(
            StoreState state,
            StoreTurns turns,
            CommitBatcher commits,
            FailoverGrace grace,
            ToLongFunction<StartPosition> startOf,
            Listener listener,
            BiFunction<SharedSubscription.Owner, SubscriptionState, SharedSubscription> factory) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.grace = grace;
        this.startOf = startOf;
        this.listener = listener;
        this.factory = factory;
        for (SubscriptionState restored : state.subscriptions.all()) {
            byName.put(restored.settings().name(), factory.apply(this, restored));
            if (!restored.settings().name().durable()) {
                spared.put(restored.settings().name(), 0L);
            }
        }
    }

    /** Those that the journal had. Only for use before the store is opened. */
    public List<SubscriptionSettings> restored() {
        return byName.values().stream()
                .map(subscription -> subscription.stored.settings())
                .toList();
    }

    /** Makes sure that the subscription is as the link wants it, and completes once that is synced. */
    public CompletableFuture<Optional<LinkError>> define(Attach request) {
        return commits.change(() -> ensure(request));
    }

    /** Completes when the subscriber has its answer. */
    public CompletableFuture<Boolean> attach(Attach request, Subscriber subscriber) {
        return turns.ask(answer -> {
            Optional<LinkError> refusal = ensure(request);
            refusal.ifPresentOrElse(subscriber::closed, () -> {
                SharedSubscription subscription = requireNonNull(
                        byName.get(SubscriptionSettings.of(request).name()));
                attended.add(subscription);
                spared.remove(subscription.name());
                if (request.has(Attach.Option.RESUMED)) {
                    subscription.consumerReturned();
                }
                subscription.consumers.attach(request.withSelector(null), subscriber);
            });
            answer.complete(refusal.isEmpty());
        });
    }

    private Optional<LinkError> ensure(Attach request) {
        SubscriptionSettings wanted = SubscriptionSettings.of(request);
        SharedSubscription subscription = byName.get(wanted.name());
        boolean exists = subscription != null && subscription.stored.settings().selectsLike(wanted);
        if (subscription != null && !exists && request.has(Attach.Option.RESUMED)) {
            // Not reported as deleted, since the asking node would then forget a name that still keeps events.
            return Optional.of(LinkError.preconditionFailed(label(wanted)
                    + " now has another selector or no-local setting; subscribe again, or delete it with"
                    + " 'trunkline channel unsubscribe' on that channel's node"));
        }
        if (subscription == null && request.has(Attach.Option.RESUMED)) {
            return Optional.of(LinkError.deleted(
                    label(wanted) + " ended while this consumer was cut off from the leader; subscribe again"));
        }
        if (subscription != null && !exists) {
            Optional<LinkError> busy = end(wanted.name());
            return busy.isPresent() ? busy : create(wanted, request.start());
        }
        if (subscription == null) {
            return create(wanted, request.start());
        }
        SubscriptionSettings settings = subscription.stored.settings();
        if (!settings.shared() && !subscription.consumers.isEmpty()) {
            return Optional.of(LinkError.locked(
                    label(settings) + " has a consumer, and is not shared; close that one, or use another name"));
        }
        if (!settings.users().containsAll(wanted.users())) {
            if (settings.users().size() >= MOST_USERS) {
                return Optional.of(LinkError.overLimit(label(settings) + " has had its limit of " + MOST_USERS
                        + " users; consume as one of them, or use another name"));
            }
            SubscriptionSettings joined = settings.withUser(request.caller().user());
            commits.apply(new StoreRecord.Subscribe(subscription.stored.number, joined, state.lastId()));
            listener.added(subscription.stored.settings());
        }
        return Optional.empty();
    }

    private Optional<LinkError> create(SubscriptionSettings settings, StartPosition start) {
        if (byName.size() >= SubscriptionStates.MOST) {
            return Optional.of(LinkError.overLimit(state.label() + " has its limit of " + SubscriptionStates.MOST
                    + " subscriptions; unsubscribe some"));
        }
        int number = state.subscriptions.freeNumber();
        // What is stored may be on disk alone, and so cannot be put to a selector here.
        long afterId = settings.selector() == null ? startOf.applyAsLong(start) : Long.MAX_VALUE;
        commits.apply(new StoreRecord.Subscribe(number, settings, Math.min(afterId, state.lastId())));
        byName.put(settings.name(), factory.apply(this, state.subscriptions.get(number)));
        if (!settings.name().durable()) {
            // Its first consumer attaches in a later turn, or is refused if this one's commit fails.
            spared.put(settings.name(), turns.monotonicMillis() + FailoverGrace.RETURN_MILLIS);
        }
        listener.added(settings);
        return Optional.empty();
    }

    private String label(SubscriptionSettings settings) {
        return settings.label() + " of " + state.label();
    }

    /** Completes once that is synced, or with why the subscription stays. */
    public CompletableFuture<Optional<LinkError>> unsubscribe(Attach.SubscriptionName name) {
        return commits.change(() -> end(name));
    }

    @Override
    public Optional<LinkError> end(Attach.SubscriptionName name) {
        spared.remove(name);
        SharedSubscription subscription = byName.get(name);
        if (subscription != null && !subscription.consumers.isEmpty()) {
            return Optional.of(LinkError.locked(label(subscription.stored.settings())
                    + " cannot be deleted or changed while it has consumers; close them first"));
        }
        if (subscription != null) {
            byName.remove(name);
            subscription.end();
            listener.removed(name);
        }
        return Optional.empty();
    }

    @Override
    public void deserted(SharedSubscription subscription, long expectedUntilMillis) {
        attended.remove(subscription);
        if (subscription.name().durable()) {
            return;
        }
        if (expectedUntilMillis != 0 || grace.awaitsLinks(turns.monotonicMillis())) {
            spared.put(subscription.name(), expectedUntilMillis);
        } else {
            end(subscription.name());
        }
    }

    /** Dispatching can close a link, and so change the set. */
    private List<SharedSubscription> attended() {
        return attended.isEmpty() ? List.of() : List.copyOf(attended);
    }

    public void anticipate() {
        attended.forEach(subscription -> subscription.consumers.anticipate());
    }

    public void clearMarks() {
        byName.values().forEach(subscription -> subscription.consumers.clearMarks());
    }

    public void dispatch() {
        attended().forEach(subscription -> subscription.consumers.dispatch());
    }

    public void tick() {
        if (!spared.isEmpty() && !grace.awaitsLinks(turns.monotonicMillis())) {
            spared.keySet().stream()
                    .filter(name -> requireNonNull(spared.get(name)) <= turns.monotonicMillis())
                    .toList()
                    .forEach(this::end);
        }
        attended().forEach(subscription -> subscription.consumers.tick());
    }

    public boolean hasConsumers() {
        return !attended.isEmpty();
    }

    /** Of those that end with their consumers, the one that is furthest behind. */
    public Optional<SharedSubscription> slowestPassing() {
        return attended.stream()
                .filter(subscription -> !subscription.name().durable())
                .max(Comparator.comparingLong(SharedSubscription::size));
    }

    public void closeAll(LinkError error) {
        attended().forEach(subscription -> subscription.consumers.closeAll(error));
    }

    /** The store is closing, or has failed and is replaced or deleted. */
    public void withdrawNames() {
        byName.keySet().forEach(name -> listener.removed(name));
    }

    public Stream<LinkFigures> linkFigures() {
        return attended.stream().flatMap(subscription -> subscription.consumers.figures());
    }

    public int count() {
        return byName.size();
    }

    public Stream<Figures> all() {
        return byName.values().stream().map(ChannelSubscriptions::figuresOf);
    }

    private static Figures figuresOf(SharedSubscription subscription) {
        return new Figures(
                subscription.stored.settings(),
                subscription.size(),
                subscription.consumers.figures().toList());
    }

    public CompletableFuture<List<Figures>> figures() {
        return turns.ask(answer -> answer.complete(all().toList()));
    }

    public CompletableFuture<Figures> figures(Attach.SubscriptionName name) {
        return turns.ask(answer -> answer.complete(Optional.ofNullable(byName.get(name))
                .map(ChannelSubscriptions::figuresOf)
                .orElseThrow(() -> new IllegalStateException("subscription '" + name.name() + "' has ended"))));
    }
}
