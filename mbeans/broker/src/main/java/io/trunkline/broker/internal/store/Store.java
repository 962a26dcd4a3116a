package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreRestorer;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.internal.store.subscription.ChannelSubscriptions;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.broker.spi.runtime.StoreClock;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One running channel or queue, pinned to a lane. Any thread may call it, but only a turn may read the time. Each call
 * becomes a turn on the lane, which ends by committing, dispatching and answering whatever the call has made possible.
 * A turn that throws commits nothing: the store closes, and its catalog loads it again.
 */
public final class Store implements Destination, StoreTurns {
    private static final System.Logger LOG = System.getLogger(Store.class.getName());

    /** How long a store lets ticks pass while nothing in it waits for a time. */
    private static final long REST_MILLIS = 1_000;

    public final ChannelSubscriptions subscriptions;

    /** Hears of each event as it is stored, on the lane, while an operator snoops. */
    public volatile @Nullable Consumer<Delivery> tap;

    final StoreParts parts;
    private final StoreState state;
    private final StoreContext context;
    private final CommitBatcher commits;
    private final StoreUsage usage;
    private final ScheduledExecutorService lane;

    /** Some may wait for a read, whose end a closed store does not hear. Each leaves at once, since its result can be large. */
    private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();

    private volatile StoreSettings settings;
    private volatile @Nullable LinkError closed;
    private volatile boolean failed;
    private volatile boolean retired;
    private volatile boolean looksUnused;
    private long nowMillis;
    private long monotonicMillis;
    private long restsUntilMillis;

    public Store(StoreState state, ScheduledExecutorService lane, StoreContext context) {
        this.state = state;
        this.lane = lane;
        this.context = context;
        settings = state.settings();
        monotonicMillis = context.clock().monotonicMillis();
        parts = new StoreParts(
                state,
                this::settings,
                this,
                context.journal(),
                context.memory(),
                context.outgoing(),
                context.grace(),
                new RegistryListener(),
                source -> context.upkeep().deadStoreOf(source).thenApply(target -> target.parts.deadEventReceiver),
                this::showToTap);
        commits = parts.commits;
        subscriptions = parts.subscriptions;
        usage = new StoreUsage(parts, () -> tap != null, () -> context.upkeep().unused(this));
    }

    public StoreSettings settings() {
        return settings;
    }

    /** Its number in the journal. */
    public long key() {
        return state.format.key();
    }

    @Override
    public ScheduledExecutorService lane() {
        return lane;
    }

    @Override
    public boolean hasFailed() {
        return failed;
    }

    /** Whether {@link #deleteIfUnused} is worth asking. */
    public boolean looksUnused() {
        return looksUnused;
    }

    private String label() {
        return settings.label();
    }

    @Override
    public long nowMillis() {
        return nowMillis;
    }

    @Override
    public long monotonicMillis() {
        return monotonicMillis;
    }

    /** For the event that has just been given the last id. */
    private void showToTap(Message message) {
        Consumer<Delivery> watching = tap;
        if (watching != null) {
            watching.accept(new Delivery(state.lastId(), nowMillis, 0, 0, message));
        }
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
        nowMillis = context.clock().wallMillis();
        monotonicMillis = context.clock().monotonicMillis();
        restsUntilMillis = monotonicMillis;
        try {
            action.run();
            if (closed == null) {
                parts.finishTurn();
                if (looksUnused != usage.looksUnused()) {
                    looksUnused = !looksUnused;
                }
            }
        } catch (RuntimeException | Error e) {
            fail(e);
            if (e instanceof OutOfMemoryError shortage) {
                throw shortage;
            }
        } finally {
            if (closed == null) {
                parts.memory.recharge(0);
            } else {
                parts.memory.release();
            }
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
        context.upkeep().failed(this);
        StoreShutdown.abort(parts, reason);
        failUnanswered(reason);
    }

    private void failUnanswered(LinkError reason) {
        unanswered.forEach(it -> it.completeExceptionally(new IllegalStateException(reason.description())));
    }

    /** For a store that has failed. It waits for the dead-letter queue and the journal. */
    public Store reloaded() throws IOException {
        parts.deadEvents.handOver().handle((result, failure) -> true).join();
        context.journal().commit(new Changes()).join();
        return new Store(StoreRestorer.reload(context.journal(), state, commits.committedId()), lane, context);
    }

    /** Due ten times a second, on the lane. */
    public void tick() {
        StoreClock clock = context.clock();
        boolean rests =
                clock.monotonicMillis() < restsUntilMillis && clock.wallMillis() < state.events.soonestExpiryMillis();
        if (!rests && closed == null) {
            turn(() -> {
                parts.tick();
                usage.tick();
                parts.counters.drops.log(settings, monotonicMillis);
                commits.apply(new StoreRecord.Checkpoint(false));
                commits.apply(new StoreRecord.Forget(monotonicMillis));
            });
            if (parts.mayRest()) {
                restsUntilMillis = monotonicMillis + REST_MILLIS;
            }
        }
    }

    @Override
    @SuppressWarnings({"FutureReturnValueIgnored", "CollectionUndefinedEquality"
    }) // Futures are told apart by identity.
    public <T> CompletableFuture<T> ask(Consumer<CompletableFuture<T>> action) {
        var answer = new CompletableFuture<T>();
        submit(
                () -> {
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
                            answer.whenComplete((result, failure) -> unanswered.remove(answer));
                        }
                    }
                },
                error -> answer.completeExceptionally(new IllegalStateException(error.description())));
        return answer;
    }

    @Override
    public void attach(Attach request, Client client) {
        submit(() -> admit(request, client), reason -> {
            if (retired) {
                context.upkeep().attachAnew(settings, request, client);
            } else {
                client.closed(reason);
            }
        });
    }

    /** Hands a new link to the part that serves it. */
    private void admit(Attach request, Client client) {
        usage.touch();
        LinkError refusal = AttachChecks.check(state, commits.committedId(), request, client);
        if (refusal != null) {
            client.closed(refusal);
        } else if (client instanceof Publisher publisher) {
            parts.publishers.attach(publisher, request.caller());
        } else if (settings.isQueue() && !request.has(Attach.Option.BROWSE)) {
            parts.consumers.attach(request, (Subscriber) client);
        } else if (settings.isQueue() || request.subscription() == null) {
            parts.readers.attach(request, (Subscriber) client);
        } else {
            parts.holders.add(client);
            Runnable answered = () -> parts.holders.remove(client);
            whenDone(
                    context.subscriptions().attach(this, request, (Subscriber) client),
                    unused -> answered.run(),
                    unused -> answered.run());
        }
    }

    /** Tells the broker's registry of this channel's subscriptions. */
    private final class RegistryListener implements ChannelSubscriptions.Listener {
        @Override
        public void added(SubscriptionSettings subscription) {
            context.subscriptions().added(Store.this, subscription);
        }

        @Override
        public void removed(Attach.SubscriptionName name) {
            context.subscriptions().removed(Store.this, name);
        }
    }

    // Management

    /** Completes once the settings are synced. */
    public CompletableFuture<StoreSettings> define(StoreSettings next) {
        return commits.change(() -> {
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
        return commits.change(() -> parts.retention.purge(firstId, lastId));
    }

    public CompletableFuture<StoreFigures> figures() {
        return ask(answer -> answer.complete(parts.figures()));
    }

    /** Closes the links, and completes with the store's last changes, which the caller commits. */
    public CompletableFuture<Changes> close(LinkError reason, boolean delete) {
        return this.<Changes>ask(answer -> answer.complete(closeNow(reason, delete)))
                .exceptionally(failure -> {
                    var changes = new Changes();
                    if (failed) {
                        subscriptions.withdrawNames();
                    }
                    if (failed && delete && !settings.isTemporary()) {
                        state.eraseAll(changes);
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
        Changes last = StoreShutdown.close(parts, reason, delete);
        closed = reason;
        failUnanswered(reason);
        return last;
    }
}
