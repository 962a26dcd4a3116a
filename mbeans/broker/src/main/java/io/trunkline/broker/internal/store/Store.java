package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Restorer;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreSettings;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One running channel or queue, pinned to a lane. Its public methods may be called from any thread. Each becomes a turn on
 * the lane, which ends by committing, dispatching and answering whatever the call has made possible. A turn that throws
 * commits nothing: the store closes, and its catalog loads it again.
 */
public final class Store implements Destination, Executor {
    private static final System.Logger LOG = System.getLogger(Store.class.getName());

    /** A store with less than this share of the budget goes on when others have made memory tight. */
    private static final int SMALL_SHARE = 32;

    /** How long a store lets ticks pass while nothing in it waits for a time. */
    private static final long REST_MILLIS = 1_000;

    public final Feeds feeds;

    /** Hears of each event as it is stored, on the lane, while an operator snoops. */
    public volatile @Nullable Consumer<Delivery> tap;

    final StoreState state;
    final Surroundings surroundings;
    final Commits commits;
    final Tally tally;
    final Admission admission;
    final Intake intake;
    final Consumers consumers;
    final Readers readers;
    final Retention retention;
    final DeadEvents deadEvents;
    final Duplicates duplicates;
    final Pager pager;
    final StoreUsage usage;
    final DropLog drops = new DropLog();
    final Set<Outflow> outflows = new HashSet<>(0);
    private final ScheduledExecutorService lane;

    /** Some may wait for a read, whose end a closed store does not hear. */
    private final List<CompletableFuture<?>> unanswered = new ArrayList<>(0);

    private volatile StoreSettings settings;
    private volatile @Nullable LinkError closed;
    private volatile boolean failed;
    private volatile boolean retired;
    private volatile boolean looksUnused;
    private long nowMillis;
    private long monotonicMillis;
    private long restsUntilMillis;
    private long chargedBytes;

    public Store(StoreState state, ScheduledExecutorService lane, Surroundings surroundings) {
        this.state = state;
        this.lane = lane;
        this.surroundings = surroundings;
        settings = state.settings();
        monotonicMillis = surroundings.clock().monotonicMillis();
        tally = new Tally(monotonicMillis);
        commits = new Commits(state, surroundings.journal(), this);
        admission = new Admission(this);
        intake = new Intake(this);
        consumers = new Consumers(this, new Stock.OfQueue(this));
        feeds = new Feeds(this);
        readers = new Readers(this);
        retention = new Retention(this);
        deadEvents = new DeadEvents(this);
        duplicates = new Duplicates(state, commits);
        pager = new Pager(this);
        usage = new StoreUsage(this, monotonicMillis);
        state.damagedAtStart.forEach((eventId, damage) -> drops.addDamaged(settings.label(), eventId, damage));
    }

    public StoreSettings settings() {
        return settings;
    }

    /** Its number in the journal. */
    public long key() {
        return state.format.key();
    }

    public ScheduledExecutorService lane() {
        return lane;
    }

    boolean hasFailed() {
        return failed;
    }

    /** Whether {@link #deleteIfUnused} is worth asking. */
    public boolean looksUnused() {
        return looksUnused;
    }

    String label() {
        return settings.label();
    }

    /** The wall clock's time of this turn. */
    long nowMillis() {
        return nowMillis;
    }

    long monotonicMillis() {
        return monotonicMillis;
    }

    /** Whether the links that it had under the last leader may still come back. */
    boolean awaitsLinks() {
        return surroundings.succession().awaitsLinks(monotonicMillis);
    }

    /** For the event that has just been given the last id. */
    void showToTap(Message message) {
        Consumer<Delivery> watching = tap;
        if (watching != null) {
            watching.accept(new Delivery(state.lastId(), nowMillis, 0, 0, message));
        }
    }

    boolean lacksMemory() {
        return lacksMemoryFor(0);
    }

    /** A message that has arrived is charged already, and must not wait for the memory that it takes itself. */
    boolean lacksMemoryFor(long arrivedBytes) {
        MemoryBudget memory = surroundings.memory();
        if (state.heapBytes() <= memory.limitBytes() / SMALL_SHARE) {
            return false;
        }
        recharge(memory.limitBytes() / SMALL_SHARE);
        return memory.isTightWithout(arrivedBytes);
    }

    // Turns

    /** Runs a turn, unless the store has closed by then. */
    @Override
    public void execute(Runnable action) {
        submit(action, unused -> {});
    }

    private void submit(Runnable action, Consumer<LinkError> ifClosed) {
        try {
            lane.execute(() -> {
                LinkError reason = closed;
                if (reason == null) {
                    turn(action);
                } else {
                    ifClosed.accept(reason);
                }
            });
        } catch (RejectedExecutionException e) {
            ifClosed.accept(LinkError.stopped("the node is shutting down"));
        }
    }

    private void turn(Runnable action) {
        nowMillis = surroundings.clock().wallMillis();
        monotonicMillis = surroundings.clock().monotonicMillis();
        restsUntilMillis = monotonicMillis;
        try {
            action.run();
            if (closed == null) {
                followUp();
            }
        } catch (RuntimeException | Error e) {
            fail(e);
            if (e instanceof OutOfMemoryError shortage) {
                throw shortage;
            }
        } finally {
            recharge(0);
        }
    }

    /** Its state in memory may be half changed, so the journal gets nothing more of it. */
    private void fail(Throwable cause) {
        var reason =
                LinkError.internal(label() + " has failed, and is being loaded again; attach again (" + cause + ")");
        failed = true;
        closed = reason;
        LOG.log(
                Level.ERROR,
                () -> label() + " has failed; it closes its links, and is loaded again from the journal",
                cause);
        surroundings.upkeep().failed(this);
        StoreShutdown.abort(this, reason);
        failUnanswered(reason);
    }

    private void failUnanswered(LinkError reason) {
        unanswered.forEach(it -> it.completeExceptionally(new IllegalStateException(reason.description())));
    }

    /** For a store that has failed. It waits for the dead event store and the journal. */
    public Store reloaded() throws IOException {
        deadEvents.handOver().handle((result, failure) -> true).join();
        surroundings.journal().commit(new Changes()).join();
        return new Store(Restorer.reload(surroundings.journal(), state, commits.committedId()), lane, surroundings);
    }

    void recharge(long toleranceBytes) {
        long heapBytes = closed == null ? state.heapBytes() + intake.orphanedBytes() : 0;
        if (Math.abs(heapBytes - chargedBytes) > toleranceBytes) {
            surroundings.memory().charge(heapBytes - chargedBytes);
            chargedBytes = heapBytes;
        }
    }

    private void followUp() {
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
            if (settings.keepsOnDemand() && (news || readers.isEmpty())) {
                retention.dropUnwanted();
            }
            retention.sweepHistory();
            retention.shrinkCache(isAttended());
            pager.pageOut();
        } while (intake.admit());
        commits.seal();
        deadEvents.move();
        intake.answer();
        if (looksUnused != usage.looksUnused()) {
            looksUnused = !looksUnused;
        }
    }

    /** Due ten times a second, on the lane. */
    public void tick() {
        StoreClock clock = surroundings.clock();
        boolean rests =
                clock.monotonicMillis() < restsUntilMillis && clock.wallMillis() < state.events.soonestExpiryMillis();
        if (!rests && closed == null) {
            turn(() -> {
                tally.tick(monotonicMillis);
                commits.retry();
                expire();
                if (settings.keepsOnDemand()) {
                    retention.dropUnwanted();
                }
                consumers.tick();
                feeds.tick();
                readers.tick();
                usage.tick();
                drops.log(settings, monotonicMillis);
                commits.apply(new StoreRecord.Checkpoint(false));
                commits.apply(new StoreRecord.Forget(monotonicMillis));
            });
            if (mayRest()) {
                restsUntilMillis = monotonicMillis + REST_MILLIS;
            }
        }
    }

    /** A stored event may be waiting for its TTL, for its delivery time, or for memory to be sent in. */
    private boolean mayRest() {
        return !intake.isHeldUp()
                && commits.doubt() == null
                && !deadEvents.isStuck()
                && (state.events.size() == 0
                        || (settings.ttlMillis() == 0 && !settings.keepsOnDemand() && !isAttended()));
    }

    private boolean isAttended() {
        return !consumers.isEmpty() || !readers.isEmpty() || feeds.hasConsumers();
    }

    private void expire() {
        if (retention.expire()) {
            execute(this::expire);
        }
    }

    <T> CompletableFuture<T> ask(Consumer<CompletableFuture<T>> action) {
        var answer = new CompletableFuture<T>();
        submit(
                () -> {
                    unanswered.removeIf(CompletableFuture::isDone);
                    long applied = commits.applied();
                    try {
                        action.accept(answer);
                    } catch (RuntimeException e) {
                        if (commits.applied() != applied) {
                            throw e;
                        }
                        answer.completeExceptionally(e);
                    } finally {
                        if (!answer.isDone()) {
                            unanswered.add(answer);
                        }
                    }
                },
                error -> answer.completeExceptionally(new IllegalStateException(error.description())));
        return answer;
    }

    /** Completes with the change's result, once that is synced. */
    <T> CompletableFuture<T> change(Supplier<T> change) {
        return ask(answer -> {
            T result = change.get();
            commits.requireSync();
            whenCommitted(result, answer);
        });
    }

    <T> void whenCommitted(T result, CompletableFuture<T> answer) {
        commits.afterCommit(problem -> {
            if (problem == null) {
                answer.complete(result);
            } else {
                answer.completeExceptionally(
                        new IOException(label() + " could not finish storing the change: " + problem));
            }
        });
    }

    @Override
    public void attach(Attach request, Client client) {
        submit(() -> Entrance.admit(this, request, client), reason -> {
            if (retired) {
                surroundings.upkeep().attachAnew(settings, request, client);
            } else {
                client.closed(reason);
            }
        });
    }

    // Management

    /** Completes with the settings that apply from then on. */
    public CompletableFuture<StoreSettings> define(UnaryOperator<StoreSettings> edit) {
        return change(() -> {
            StoreSettings next = edit.apply(settings);
            state.obstacleTo(next).ifPresent(obstacle -> {
                throw new IllegalStateException(obstacle);
            });
            commits.apply(new StoreRecord.Define(next));
            settings = next;
            return next;
        });
    }

    /** Completes with the number of events removed. */
    public CompletableFuture<Long> purge(long firstId, long lastId) {
        return change(() -> retention.purge(firstId, lastId));
    }

    public CompletableFuture<StoreFigures> figures() {
        return ask(answer -> answer.complete(StoreFigures.of(this)));
    }

    /** Closes the links, and completes with the store's last changes, which the caller commits. */
    public CompletableFuture<Changes> close(LinkError reason, boolean delete) {
        return this.<Changes>ask(answer -> answer.complete(closeNow(reason, delete)))
                .exceptionally(failure -> {
                    var changes = new Changes();
                    if (failed) {
                        feeds.withdrawNames();
                    }
                    if (failed && delete && !settings.isTemporary()) {
                        state.format.removeAll(state.subscriptions, changes);
                    }
                    return changes;
                });
    }

    /** The same, if first use made it and it is unused: for a long time, or {@code atOnce} just now. */
    public CompletableFuture<Optional<Changes>> deleteIfUnused(boolean atOnce) {
        return this.<Optional<Changes>>ask(answer -> {
                    retired = atOnce ? usage.isUnused() : usage.isLongUnused();
                    answer.complete(
                            retired
                                    ? Optional.of(closeNow(LinkError.deleted(label() + " was deleted as unused"), true))
                                    : Optional.empty());
                })
                .exceptionally(failure -> Optional.empty());
    }

    private Changes closeNow(LinkError reason, boolean delete) {
        Changes last = StoreShutdown.close(this, reason, delete);
        closed = reason;
        failUnanswered(reason);
        return last;
    }
}
