package io.trunkline.broker.internal.store;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.state.MessageToken;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.KeyValue;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One store's part in a transaction. All of it runs on that store's lane. */
final class Branch {
    private static final long MOST_MERGED_BYTES = 64 << 20;

    private record Sent(Message message, Caller publisher) {}

    private record Settled(
            Outflow link,
            long eventId,
            Outcome outcome,
            @Nullable String reason) {}

    final Store store;
    private final List<Sent> sent = new ArrayList<>();
    private final List<Settled> settled = new ArrayList<>();
    private final Bases bases;
    private @Nullable LinkError doom;
    private long reserved;
    private long reservedBytes;
    private List<MessageToken> reservedTokens = List.of();
    private boolean holdsBases;

    Branch(Store store) {
        this.store = store;
        bases = new Bases(store);
    }

    /** Returns why the transaction must fail, if it must. A client may commit before it hears of a rejection. */
    @Nullable
    LinkError send(List<Message> messages, Caller publisher) {
        store.usage.hold(this);
        for (Message message : messages) {
            doom = doom != null
                    ? doom
                    : Offer.of(message, store.state, store.nowMillis()).rejection();
            sent.add(new Sent(message, publisher));
        }
        return doom;
    }

    void doom(LinkError reason) {
        doom = doom != null ? doom : reason;
    }

    void settle(Outflow link, long eventId, Outcome outcome, @Nullable String reason) {
        if (settled.isEmpty()) {
            store.usage.hold(this);
        }
        link.enlist(eventId);
        settled.add(new Settled(link, eventId, outcome, reason));
    }

    private List<Offer> offers() {
        return sent.stream()
                .map(it -> Offer.of(it.message(), store.state, store.nowMillis()))
                .toList();
    }

    /** After an empty answer, nothing can keep it from being applied. */
    void prepare(CompletableFuture<Optional<LinkError>> answer) {
        List<Offer> offers = offers();
        LinkError problem = doom != null ? doom : check(offers);
        if (problem != null || offers.stream().noneMatch(it -> it.purpose() == Offer.Purpose.DELTA)) {
            answer.complete(Optional.ofNullable(problem));
            return;
        }
        holdsBases = true;
        store.retention.holdCache(1);
        bases.fetch(
                offers.iterator(),
                Long.MAX_VALUE,
                () -> answer.complete(Optional.empty()),
                failure -> answer.complete(Optional.of(store.admission.cannotStore(failure))));
    }

    /** Each delta needs a value to be merged into, and makes a copy of it. */
    private @Nullable LinkError checkMerges(List<Offer> offers) {
        long mostBytes = Math.min(MOST_MERGED_BYTES, store.surroundings.memory().limitBytes() / 4);
        // The sizes of the values that the transaction has touched so far; 0 for one that it has deleted.
        Map<@Nullable KeyValue, Long> sizes = new HashMap<>();
        long mergedBytes = 0;
        for (Offer offer : offers) {
            Long before = sizes.get(offer.values().get(0));
            long size = offer.purpose() == Offer.Purpose.DELETE
                    ? 0
                    : offer.message().size();
            if (offer.purpose() == Offer.Purpose.DELTA) {
                LinkError problem = before == null
                        ? store.admission.mergeProblem(offer)
                        : before == 0 ? store.admission.noSnapshot(offer) : store.admission.sizeProblem(offer, before);
                if (problem != null) {
                    return problem;
                }
                size += before != null
                        ? before
                        : requireNonNull(store.admission.base(offer)).size();
                mergedBytes += size;
            }
            sizes.put(offer.values().get(0), size);
        }
        return mergedBytes <= mostBytes
                ? null
                : LinkError.overLimit("the values that the transaction's deltas make in " + store.label()
                        + " come to over " + mostBytes + " bytes; commit more often");
    }

    private @Nullable LinkError check(List<Offer> offers) {
        Admission admission = store.admission;
        Optional<String> diskProblem = store.surroundings.journal().obstacle();
        long events = 0;
        long bytes = 0;
        long memoryBytes = 0;
        for (Offer offer : offers) {
            LinkError problem = admission.rejection(offer, diskProblem);
            if (problem != null) {
                return problem;
            }
            events += admission.needsRoom(offer) ? 1 : 0;
            bytes += admission.neededBytes(offer);
            memoryBytes += admission.mayWrite(offer) ? 0 : offer.message().size();
        }
        LinkError unmergeable = store.settings().keying().merge() ? checkMerges(offers) : null;
        if (unmergeable != null) {
            return unmergeable;
        }
        if (events + bytes > 0
                && (events - consumed().count() > admission.room()
                        || bytes - consumed().mapToLong(Slot::size).sum() > admission.roomBytes())) {
            return admission.full();
        }
        // A mixed store pages them out, and they are charged to the memory budget already.
        if (memoryBytes > 0 && !store.pager.canPage() && store.lacksMemoryFor(memoryBytes)) {
            return admission.cannotStore("the node's memory is tight; consume or purge events first");
        }
        List<MessageToken> tokens = offers.stream()
                .flatMap(it -> Stream.ofNullable(it.dedupToken()))
                .toList();
        if (!store.duplicates.reserve(tokens)) {
            return LinkError.preconditionFailed(store.label() + " has had a message with the same "
                    + Conventions.DEDUP_ID + " as one of the transaction's; leave that message out");
        }
        reservedTokens = tokens;
        reserved = events;
        reservedBytes = bytes;
        admission.reserve(events, bytes);
        return null;
    }

    /** The events whose room the transaction frees. */
    private Stream<Slot> consumed() {
        return settled.stream()
                .filter(it -> store.settings().isQueue() && it.outcome() == Outcome.ACCEPTED)
                .flatMap(it -> Stream.ofNullable(store.state.events.find(it.eventId())));
    }

    /**
     * A delta whose key has gone since the preparation is left out, as if the removal had come just after it. So is a
     * message that a new definition has no place for, which could only be given to the store while it was empty.
     */
    void apply(Joint joint) {
        store.commits.join(joint);
        settled.forEach(it -> it.link().feeder.settled(it.eventId(), it.outcome(), it.reason()));
        List<Offer> offers = offers();
        for (int i = 0; i < offers.size(); i++) {
            Offer offer = offers.get(i);
            if (offer.rejection() != null
                    || !store.admission.apply(offer, sent.get(i).publisher(), bases)) {
                store.drops.add(Loss.REMOVED, 1);
                continue;
            }
            store.tally.published++;
            if (offer.dedupToken() != null) {
                store.duplicates.remember(offer, offer.dedupToken(), store.state.lastId(), null);
            }
        }
        end();
    }

    void rollBack(EndCause cause) {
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
        store.admission.reserve(-reserved, -reservedBytes);
        store.duplicates.release(reservedTokens);
        store.retention.holdCache(holdsBases ? -1 : 0);
        store.usage.release(this);
        settled.forEach(it -> it.link().delist());
    }
}
