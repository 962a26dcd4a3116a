package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.state.SubscriptionState;
import io.trunkline.broker.internal.store.body.BodyCache;
import io.trunkline.broker.internal.store.body.BodyLoader;
import io.trunkline.broker.internal.store.channel.ChannelReaders;
import io.trunkline.broker.internal.store.channel.Redeliveries;
import io.trunkline.broker.internal.store.channel.SlowSubscriberLimit;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.deadletter.DeadEventMover;
import io.trunkline.broker.internal.store.deadletter.DeadEventReceiver;
import io.trunkline.broker.internal.store.delivery.DeliveryLinks;
import io.trunkline.broker.internal.store.keys.KeyHistory;
import io.trunkline.broker.internal.store.keys.MergeBaseLoader;
import io.trunkline.broker.internal.store.publish.AdmissionQueue;
import io.trunkline.broker.internal.store.publish.DuplicateDetector;
import io.trunkline.broker.internal.store.publish.PublishAdmission;
import io.trunkline.broker.internal.store.publish.StoreCapacity;
import io.trunkline.broker.internal.store.publish.StorePublishers;
import io.trunkline.broker.internal.store.queue.BacklogSource;
import io.trunkline.broker.internal.store.queue.CompetingConsumers;
import io.trunkline.broker.internal.store.retention.Retention;
import io.trunkline.broker.internal.store.runtime.FailoverGrace;
import io.trunkline.broker.internal.store.runtime.StoreCounters;
import io.trunkline.broker.internal.store.runtime.StoreMemory;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.internal.store.subscription.ChannelSubscriptions;
import io.trunkline.broker.internal.store.subscription.SharedSubscription;
import io.trunkline.broker.internal.store.transaction.BranchReservation;
import io.trunkline.broker.internal.store.transaction.StoreTransactions;
import io.trunkline.broker.internal.store.transaction.TransactionBranch;
import io.trunkline.broker.spi.model.LinkFigures;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Builds a store's parts, each from those that it needs, and runs them in order. Only work on a whole store uses it. */
final class StoreParts {
    final StoreState state;
    final StoreTurns turns;
    final FailoverGrace grace;
    final StoreCounters counters;
    final StoreMemory memory;
    final CommitBatcher commits;
    final BodyLoader loader;
    final DeadEventMover deadEvents;
    final Retention retention;
    final DeliveryLinks links;
    final CompetingConsumers consumers;
    final ChannelReaders readers;
    final ChannelSubscriptions subscriptions;
    final StoreCapacity capacity;
    final AdmissionQueue arrivals;
    final StorePublishers publishers;
    final DeadEventReceiver deadEventReceiver;

    /** Open transactions, and links that are about to attach. */
    final Set<Object> holders = new HashSet<>(0);

    private final Supplier<StoreSettings> settings;
    private final BodyCache cache;
    private final SlowSubscriberLimit slowSubscribers;
    private final KeyHistory keyHistory;
    private final PublishAdmission admission;
    private final DuplicateDetector duplicates;

    /**
     * @param settings the state's settings, for any thread
     * @param tap hears of each message as it gets the last id
     */
    StoreParts(
            StoreState state,
            Supplier<StoreSettings> settings,
            StoreTurns turns,
            Journal journal,
            MemoryBudget budget,
            MemoryBudget outgoing,
            FailoverGrace grace,
            ChannelSubscriptions.Listener subscriptionNames,
            Function<StoreSettings, CompletableFuture<DeadEventReceiver>> deadStoreOf,
            Consumer<Message> tap) {
        this.state = state;
        this.settings = settings;
        this.turns = turns;
        this.grace = grace;
        counters = new StoreCounters(turns.monotonicMillis());
        memory = new StoreMemory(state, budget);
        commits = new CommitBatcher(state, journal, turns);
        loader = new BodyLoader(state, turns, commits, journal, budget, counters.drops);
        cache = new BodyCache(state, commits, memory);
        deadEvents = new DeadEventMover(state, turns, commits, loader, counters, deadStoreOf);
        retention = new Retention(state, turns, commits, deadEvents, counters);

        links = new DeliveryLinks(
                state, turns, commits, loader, counters, outgoing, deadEvents::afterMoves, this::branchOf);
        consumers = consumersOf(new BacklogSource.OfQueue(state, commits, retention));
        readers = new ChannelReaders(
                state,
                turns,
                commits,
                links,
                link -> new Redeliveries(state, turns, retention, deadEvents, counters.drops, link));
        subscriptions = new ChannelSubscriptions(
                state, turns, commits, grace, readers::startOf, subscriptionNames, this::subscriptionOf);
        slowSubscribers =
                new SlowSubscriberLimit(state, turns, commits, memory, counters, retention, readers, subscriptions);
        keyHistory =
                new KeyHistory(state, commits, memory, readers::oldestReplacedNeeded, readers::oldestTombstoneNeeded);

        capacity = new StoreCapacity(state, deadEvents::isStuck);
        duplicates = new DuplicateDetector(state, commits);
        admission = new PublishAdmission(state, turns, commits, capacity, memory, counters, (message, publisher) -> {
            readers.published(state.lastId(), publisher);
            tap.accept(message);
        });
        arrivals = new AdmissionQueue(
                state, turns, commits, admission, capacity, duplicates, memory, new MergeBaseLoader(turns, loader));
        publishers = new StorePublishers(state, turns, commits, capacity, memory, counters, this::branchOf, arrivals);
        deadEventReceiver = new DeadEventReceiver(state, turns, commits, capacity, memory, counters, tap);
        state.damagedAtStart.forEach((eventId, damage) -> counters.drops.addDamaged(state.label(), eventId, damage));
    }

    private CompetingConsumers consumersOf(BacklogSource source) {
        return new CompetingConsumers(state, turns, commits, retention, links, grace, source);
    }

    private SharedSubscription subscriptionOf(SharedSubscription.Owner owner, SubscriptionState subscription) {
        return new SharedSubscription(
                owner, state, turns, commits, retention, deadEvents, counters.drops, subscription, this::consumersOf);
    }

    /** For the thread that uses the transaction. */
    private TransactionBranch branchOf(Transaction transaction) {
        return StoreTransactions.branchOf(transaction, turns, () -> {
            var reservation = new BranchReservation(
                    state, commits, admission, capacity, duplicates, memory, cache, new MergeBaseLoader(turns, loader));
            return new TransactionBranch(state, settings, turns, commits, counters, holders, reservation);
        });
    }

    /** Commits, dispatches and answers whatever a turn has made possible. */
    void finishTurn() {
        arrivals.admit();
        do {
            if (state.lastId() > commits.sealedId() && !state.clustered) {
                consumers.anticipate();
                subscriptions.anticipate();
            }
            commits.seal();
            consumers.dispatch();
            subscriptions.dispatch();
            boolean news = readers.dispatch();
            retention.sweepEvicted();
            if (state.settings().keepsOnDemand() && (news || readers.isEmpty())) {
                dropUnwanted();
            }
            keyHistory.sweep();
            cache.shrink(isAttended());
            cache.pageOut();
        } while (arrivals.admit());
        commits.seal();
        deadEvents.move();
        publishers.answer();
    }

    /** Does what has come due with time. */
    void tick() {
        counters.tick(turns.monotonicMillis());
        commits.retry();
        expire();
        if (state.settings().keepsOnDemand()) {
            dropUnwanted();
        }
        consumers.tick();
        subscriptions.tick();
        readers.tick();
    }

    /** For a store that keeps events only for those attached to it. */
    private void dropUnwanted() {
        if (awaitsLinks()) {
            return;
        }
        if (!state.settings().isQueue()) {
            slowSubscribers.trim();
        } else if (consumers.isEmpty()) {
            retention.dropAll();
        }
    }

    /** Whether the links that it had under the last leader may still come back. */
    boolean awaitsLinks() {
        return grace.awaitsLinks(turns.monotonicMillis());
    }

    /** A stored event may be waiting for its TTL, for its delivery time, or for memory to be sent in. */
    boolean mayRest() {
        return !publishers.isHeldUp()
                && commits.doubt() == null
                && !deadEvents.isStuck()
                && (state.events.size() == 0
                        || (state.settings().ttlMillis() == 0
                                && !state.settings().keepsOnDemand()
                                && !isAttended()));
    }

    private boolean isAttended() {
        return !consumers.isEmpty() || !readers.isEmpty() || subscriptions.hasConsumers();
    }

    private void expire() {
        if (retention.expire()) {
            turns.execute(this::expire);
        }
    }

    StoreFigures figures() {
        EventSlot first = state.events.after(0);
        while (first != null && first.isReplaced()) {
            first = state.events.after(first.id());
        }
        return new StoreFigures(
                state.depth() + (deadEvents.isStuck() ? state.departing() : 0),
                state.events.contentBytes(),
                state.heapBytes(),
                first == null ? 0 : first.id(),
                commits.committedId(),
                counters.published,
                counters.refused,
                counters.repeated,
                counters.delivered,
                counters.publishedPerSecond,
                counters.deliveredPerSecond,
                Map.copyOf(counters.lost),
                counters.deadStored,
                counters.drops.counts(),
                deadEvents.isStuck() ? deadEvents.waitingEvents() : 0,
                counters.drops.lastDamage(),
                counters.durableInMemory,
                counters.overflows,
                state.keys.valueCount(),
                subscriptions.count(),
                publishers.count(),
                arrivals.messageCount(),
                Stream.of(consumers.figures(), subscriptions.linkFigures(), readers.figures())
                        .flatMap(Function.identity())
                        .sorted(Comparator.comparingLong(LinkFigures::backlog).reversed())
                        .toList());
    }
}
