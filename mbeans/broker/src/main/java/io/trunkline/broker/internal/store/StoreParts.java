package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreSettings;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.state.SubscriptionState;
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
    final Succession succession;
    final Tally tally;
    final StoreMemory memory;
    final Commits commits;
    final BodyLoader loader;
    final DeadEvents deadEvents;
    final Retention retention;
    final Outflows links;
    final Consumers consumers;
    final Readers readers;
    final Feeds feeds;
    final KeyCommands keyCommands;
    final StoreCapacity capacity;
    final Intake intake;
    final DeadEventIntake deadEventIntake;

    /** Open transactions, and links that are about to attach. */
    final Set<Object> holders = new HashSet<>(0);

    private final Supplier<StoreSettings> settings;
    private final Pager cache;
    private final Overflow overflow;
    private final KeyHistory keyHistory;
    private final Admission admission;
    private final Duplicates duplicates;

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
            Succession succession,
            Feeds.Listener subscriptionNames,
            Function<StoreSettings, CompletableFuture<DeadEventIntake>> deadStoreOf,
            Consumer<Message> tap) {
        this.state = state;
        this.settings = settings;
        this.turns = turns;
        this.succession = succession;
        tally = new Tally(turns.monotonicMillis());
        memory = new StoreMemory(state, budget);
        commits = new Commits(state, journal, turns);
        loader = new BodyLoader(state, turns, commits, journal, budget, tally.drops);
        cache = new Pager(state, commits, memory);
        deadEvents = new DeadEvents(state, turns, commits, loader, tally, deadStoreOf);
        retention = new Retention(state, turns, commits, deadEvents, tally);

        links = new Outflows(state, turns, commits, loader, tally, outgoing, deadEvents::afterMoves, this::branchOf);
        consumers = consumersOf(new Stock.OfQueue(state, commits, retention));
        readers = new Readers(
                state,
                turns,
                commits,
                links,
                link -> new Redeliveries(state, turns, retention, deadEvents, tally.drops, link));
        feeds = new Feeds(state, turns, commits, succession, readers::startOf, subscriptionNames, this::subscriptionOf);
        overflow = new Overflow(state, turns, commits, memory, tally, retention, readers, feeds);
        keyHistory =
                new KeyHistory(state, commits, memory, readers::oldestReplacedNeeded, readers::oldestTombstoneNeeded);
        keyCommands = new KeyCommands(state, turns, commits, loader);

        capacity = new StoreCapacity(state, deadEvents::isStuck);
        duplicates = new Duplicates(state, commits);
        admission = new Admission(state, turns, commits, capacity, memory, tally, (message, publisher) -> {
            readers.published(state.lastId(), publisher);
            tap.accept(message);
        });
        intake = new Intake(
                state,
                turns,
                commits,
                admission,
                capacity,
                duplicates,
                memory,
                tally,
                this::branchOf,
                new Bases(turns, loader));
        deadEventIntake = new DeadEventIntake(state, turns, commits, capacity, memory, tally, tap);
        state.damagedAtStart.forEach((eventId, damage) -> tally.drops.addDamaged(state.label(), eventId, damage));
    }

    private Consumers consumersOf(Stock stock) {
        return new Consumers(state, turns, commits, retention, links, succession, stock);
    }

    private Feed subscriptionOf(Feed.Owner owner, SubscriptionState subscription) {
        return new Feed(
                owner, state, turns, commits, retention, deadEvents, tally.drops, subscription, this::consumersOf);
    }

    /** For the thread that uses the transaction. */
    private Branch branchOf(Transaction transaction) {
        return Transactions.branchOf(transaction, turns, () -> {
            var reservation = new BranchReservation(
                    state, commits, admission, capacity, duplicates, memory, cache, new Bases(turns, loader));
            return new Branch(state, settings, turns, commits, tally, holders, reservation);
        });
    }

    /** Commits, dispatches and answers whatever a turn has made possible. */
    void finishTurn() {
        intake.admit();
        do {
            if (state.lastId() > commits.sealedId() && !state.clustered) {
                consumers.anticipate();
                feeds.anticipate();
            }
            commits.seal();
            consumers.dispatch();
            feeds.dispatch();
            boolean news = readers.dispatch();
            retention.sweepEvicted();
            if (state.settings().keepsOnDemand() && (news || readers.isEmpty())) {
                dropUnwanted();
            }
            keyHistory.sweep();
            cache.shrink(isAttended());
            cache.pageOut();
        } while (intake.admit());
        commits.seal();
        deadEvents.move();
        intake.answer();
    }

    /** Does what has come due with time. */
    void tick() {
        tally.tick(turns.monotonicMillis());
        commits.retry();
        expire();
        if (state.settings().keepsOnDemand()) {
            dropUnwanted();
        }
        consumers.tick();
        feeds.tick();
        readers.tick();
    }

    /** For a store that keeps events only for those attached to it. */
    private void dropUnwanted() {
        if (awaitsLinks()) {
            return;
        }
        if (!state.settings().isQueue()) {
            overflow.trim();
        } else if (consumers.isEmpty()) {
            retention.dropAll();
        }
    }

    /** Whether the links that it had under the last leader may still come back. */
    boolean awaitsLinks() {
        return succession.awaitsLinks(turns.monotonicMillis());
    }

    /** A stored event may be waiting for its TTL, for its delivery time, or for memory to be sent in. */
    boolean mayRest() {
        return !intake.isHeldUp()
                && commits.doubt() == null
                && !deadEvents.isStuck()
                && (state.events.size() == 0
                        || (state.settings().ttlMillis() == 0
                                && !state.settings().keepsOnDemand()
                                && !isAttended()));
    }

    private boolean isAttended() {
        return !consumers.isEmpty() || !readers.isEmpty() || feeds.hasConsumers();
    }

    private void expire() {
        if (retention.expire()) {
            turns.execute(this::expire);
        }
    }

    StoreFigures figures() {
        Slot first = state.events.after(0);
        while (first != null && first.isReplaced()) {
            first = state.events.after(first.id());
        }
        return new StoreFigures(
                state.depth() + (deadEvents.isStuck() ? state.departing() : 0),
                state.events.contentBytes(),
                state.heapBytes(),
                first == null ? 0 : first.id(),
                commits.committedId(),
                tally.published,
                tally.refused,
                tally.repeated,
                tally.delivered,
                tally.publishedPerSecond,
                tally.deliveredPerSecond,
                Map.copyOf(tally.lost),
                tally.deadStored,
                tally.drops.counts(),
                deadEvents.isStuck() ? deadEvents.waitingEvents() : 0,
                tally.drops.lastDamage(),
                tally.durableInMemory,
                tally.overflows,
                state.keys.valueCount(),
                feeds.count(),
                intake.publishers(),
                intake.waitingMessages(),
                Stream.of(consumers.figures(), feeds.linkFigures(), readers.figures())
                        .flatMap(Function.identity())
                        .sorted(Comparator.comparingLong(LinkFigures::backlog).reversed())
                        .toList());
    }
}
