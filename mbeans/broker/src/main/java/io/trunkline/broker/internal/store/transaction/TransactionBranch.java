package io.trunkline.broker.internal.store.transaction;

import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.commit.MultiStoreBatch;
import io.trunkline.broker.internal.store.delivery.DeliveryLink;
import io.trunkline.broker.internal.store.delivery.FailedBatch;
import io.trunkline.broker.internal.store.publish.OfferedMessage;
import io.trunkline.broker.internal.store.publish.StorePublishers;
import io.trunkline.broker.internal.store.runtime.StoreCounters;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One store's part in a transaction. The methods that return a future start a turn, and the others run in one. */
public final class TransactionBranch implements StorePublishers.Staging, DeliveryLink.Enlistment {

    private record Sent(Message message, Caller publisher) {}

    private record Settled(
            DeliveryLink link,
            long eventId,
            Outcome outcome,
            @Nullable String reason) {}

    private final StoreState state;
    private final Supplier<StoreSettings> settings;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final StoreCounters counters;
    private final Set<Object> holders;
    private final BranchReservation reservation;
    private final List<Sent> sent = new ArrayList<>();
    private final List<Settled> settled = new ArrayList<>();
    private @Nullable LinkError rollbackOnly;

    public TransactionBranch(
            StoreState state,
            Supplier<StoreSettings> settings,
            StoreTurns turns,
            CommitBatcher commits,
            StoreCounters counters,
            Set<Object> holders,
            BranchReservation reservation) {
        this.state = state;
        this.settings = settings;
        this.turns = turns;
        this.commits = commits;
        this.counters = counters;
        this.holders = holders;
        this.reservation = reservation;
    }

    /** Any thread may call. */
    StoreSettings settings() {
        return settings.get();
    }

    @Override
    public @Nullable LinkError send(List<Message> messages, Caller publisher) {
        holders.add(this);
        for (Message message : messages) {
            rollbackOnly = rollbackOnly != null
                    ? rollbackOnly
                    : OfferedMessage.of(message, state, turns.nowMillis()).rejection();
            sent.add(new Sent(message, publisher));
        }
        return rollbackOnly;
    }

    @Override
    public void setRollbackOnly(LinkError reason) {
        rollbackOnly = rollbackOnly != null ? rollbackOnly : reason;
    }

    @Override
    public void settle(DeliveryLink link, long eventId, Outcome outcome, @Nullable String reason) {
        if (settled.isEmpty()) {
            holders.add(this);
        }
        link.enlist(eventId);
        settled.add(new Settled(link, eventId, outcome, reason));
    }

    private List<OfferedMessage> offers() {
        return sent.stream()
                .map(it -> OfferedMessage.of(it.message(), state, turns.nowMillis()))
                .toList();
    }

    /** After an empty answer, nothing can keep it from being applied. */
    CompletableFuture<Optional<LinkError>> prepare() {
        return turns.<Optional<LinkError>>ask(answer -> {
                    if (rollbackOnly != null) {
                        answer.complete(Optional.of(rollbackOnly));
                    } else {
                        reservation.reserve(offers(), consumed().toList(), answer);
                    }
                })
                .exceptionally(failure -> Optional.of(LinkError.deleted(StoreTurns.textOf(failure))));
    }

    /** Completes once the store delivers what the transaction sent to it, or has been deleted; else with the fault. */
    CompletableFuture<Optional<String>> commit(MultiStoreBatch multiStore) {
        return turns.<Optional<String>>ask(answer -> {
                    apply(multiStore);
                    commits.afterCommit(unused -> answer.complete(Optional.empty()));
                    commits.seal();
                })
                .exceptionally(failure -> {
                    if (turns.hasFailed()) {
                        multiStore.abort(StoreTurns.textOf(failure));
                        return Optional.of(StoreTurns.textOf(failure));
                    }
                    multiStore.join(state, new Changes());
                    return Optional.empty();
                });
    }

    /** The events whose room the transaction frees. */
    private Stream<EventSlot> consumed() {
        return settled.stream()
                .filter(it -> state.settings().isQueue() && it.outcome() == Outcome.ACCEPTED)
                .flatMap(it -> Stream.ofNullable(state.events.find(it.eventId())));
    }

    /**
     * A delta whose key has gone since the preparation is left out, as if the removal had come just after it. So is a
     * message that a new definition has no place for, which could only be given to the store while it was empty.
     */
    private void apply(MultiStoreBatch multiStore) {
        commits.join(multiStore);
        settled.forEach(it -> it.link().source.settled(it.eventId(), it.outcome(), it.reason()));
        List<OfferedMessage> offers = offers();
        for (int i = 0; i < offers.size(); i++) {
            if (reservation.publish(offers.get(i), sent.get(i).publisher())) {
                counters.published++;
            } else {
                counters.drops.add(Loss.REMOVED, 1);
            }
        }
        end();
    }

    /** Completes with whether the store was still open. */
    CompletableFuture<Boolean> rollBack(EndCause cause) {
        return turns.<Boolean>ask(answer -> {
                    takeBack(cause);
                    answer.complete(true);
                })
                .exceptionally(closed -> false);
    }

    private void takeBack(EndCause cause) {
        var setback = new FailedBatch(
                cause,
                settled.size(),
                settled.stream()
                        .filter(it -> it.link().source.attempts(it.eventId()).isSuspect())
                        .count());
        for (Settled each : settled) {
            each.link().source.takeBack(each.eventId(), setback);
        }
        end();
    }

    private void end() {
        reservation.release();
        holders.remove(this);
        settled.forEach(it -> it.link().delist());
    }
}
