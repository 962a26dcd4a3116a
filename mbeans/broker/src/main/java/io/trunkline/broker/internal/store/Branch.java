package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreSettings;
import io.trunkline.broker.internal.state.StoreState;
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
final class Branch implements Intake.Staging, Outflow.Enlistment {

    private record Sent(Message message, Caller publisher) {}

    private record Settled(
            Outflow link,
            long eventId,
            Outcome outcome,
            @Nullable String reason) {}

    private final StoreState state;
    private final Supplier<StoreSettings> settings;
    private final StoreTurns turns;
    private final Commits commits;
    private final Tally tally;
    private final Set<Object> holders;
    private final BranchReservation reservation;
    private final List<Sent> sent = new ArrayList<>();
    private final List<Settled> settled = new ArrayList<>();
    private @Nullable LinkError doom;

    Branch(
            StoreState state,
            Supplier<StoreSettings> settings,
            StoreTurns turns,
            Commits commits,
            Tally tally,
            Set<Object> holders,
            BranchReservation reservation) {
        this.state = state;
        this.settings = settings;
        this.turns = turns;
        this.commits = commits;
        this.tally = tally;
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
            doom = doom != null
                    ? doom
                    : Offer.of(message, state, turns.nowMillis()).rejection();
            sent.add(new Sent(message, publisher));
        }
        return doom;
    }

    @Override
    public void doom(LinkError reason) {
        doom = doom != null ? doom : reason;
    }

    @Override
    public void settle(Outflow link, long eventId, Outcome outcome, @Nullable String reason) {
        if (settled.isEmpty()) {
            holders.add(this);
        }
        link.enlist(eventId);
        settled.add(new Settled(link, eventId, outcome, reason));
    }

    private List<Offer> offers() {
        return sent.stream()
                .map(it -> Offer.of(it.message(), state, turns.nowMillis()))
                .toList();
    }

    /** After an empty answer, nothing can keep it from being applied. */
    CompletableFuture<Optional<LinkError>> prepare() {
        return turns.<Optional<LinkError>>ask(answer -> {
                    if (doom != null) {
                        answer.complete(Optional.of(doom));
                    } else {
                        reservation.reserve(offers(), consumed().toList(), answer);
                    }
                })
                .exceptionally(failure -> Optional.of(LinkError.deleted(StoreTurns.textOf(failure))));
    }

    /** Completes once the store delivers what the transaction sent to it, or has been deleted; else with the fault. */
    CompletableFuture<Optional<String>> commit(Joint joint) {
        return turns.<Optional<String>>ask(answer -> {
                    apply(joint);
                    commits.afterCommit(unused -> answer.complete(Optional.empty()));
                    commits.seal();
                })
                .exceptionally(failure -> {
                    if (turns.hasFailed()) {
                        joint.abort(StoreTurns.textOf(failure));
                        return Optional.of(StoreTurns.textOf(failure));
                    }
                    joint.join(state, new Changes());
                    return Optional.empty();
                });
    }

    /** The events whose room the transaction frees. */
    private Stream<Slot> consumed() {
        return settled.stream()
                .filter(it -> state.settings().isQueue() && it.outcome() == Outcome.ACCEPTED)
                .flatMap(it -> Stream.ofNullable(state.events.find(it.eventId())));
    }

    /**
     * A delta whose key has gone since the preparation is left out, as if the removal had come just after it. So is a
     * message that a new definition has no place for, which could only be given to the store while it was empty.
     */
    private void apply(Joint joint) {
        commits.join(joint);
        settled.forEach(it -> it.link().feeder.settled(it.eventId(), it.outcome(), it.reason()));
        List<Offer> offers = offers();
        for (int i = 0; i < offers.size(); i++) {
            if (reservation.publish(offers.get(i), sent.get(i).publisher())) {
                tally.published++;
            } else {
                tally.drops.add(Loss.REMOVED, 1);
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
                        .filter(it -> it.link().feeder.attempts(it.eventId()).isSuspect())
                        .count());
        for (Settled each : settled) {
            each.link().feeder.takeBack(each.eventId(), setback);
        }
        end();
    }

    private void end() {
        reservation.release();
        holders.remove(this);
        settled.forEach(it -> it.link().delist());
    }
}
