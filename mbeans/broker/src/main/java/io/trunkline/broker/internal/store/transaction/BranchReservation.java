package io.trunkline.broker.internal.store.transaction;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.MessageToken;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.body.BodyCache;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.keys.MergeBaseLoader;
import io.trunkline.broker.internal.store.publish.DuplicateDetector;
import io.trunkline.broker.internal.store.publish.OfferedMessage;
import io.trunkline.broker.internal.store.publish.PublishAdmission;
import io.trunkline.broker.internal.store.publish.StoreCapacity;
import io.trunkline.broker.internal.store.runtime.StoreMemory;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.KeyValue;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that a store can take a transaction's messages, and keeps what they need until the transaction ends. */
public final class BranchReservation {
    private static final long MOST_MERGED_BYTES = 64 << 20;

    private final StoreState state;
    private final CommitBatcher commits;
    private final PublishAdmission admission;
    private final StoreCapacity capacity;
    private final DuplicateDetector duplicates;
    private final StoreMemory memory;
    private final BodyCache cache;
    private final MergeBaseLoader bases;
    private long reserved;
    private long reservedBytes;
    private List<MessageToken> reservedTokens = List.of();
    private boolean holdsBases;

    public BranchReservation(
            StoreState state,
            CommitBatcher commits,
            PublishAdmission admission,
            StoreCapacity capacity,
            DuplicateDetector duplicates,
            StoreMemory memory,
            BodyCache cache,
            MergeBaseLoader bases) {
        this.state = state;
        this.commits = commits;
        this.admission = admission;
        this.capacity = capacity;
        this.duplicates = duplicates;
        this.memory = memory;
        this.cache = cache;
        this.bases = bases;
    }

    /**
     * After an empty answer, nothing can keep the offers from being applied.
     *
     * @param consumed the events whose room the transaction frees
     */
    void reserve(List<OfferedMessage> offers, List<EventSlot> consumed, CompletableFuture<Optional<LinkError>> answer) {
        LinkError problem = check(offers, consumed);
        if (problem != null || offers.stream().noneMatch(it -> it.purpose() == OfferedMessage.Purpose.DELTA)) {
            answer.complete(Optional.ofNullable(problem));
            return;
        }
        holdsBases = true;
        cache.hold(1);
        bases.fetch(
                admission.basesOf(offers.stream()),
                Long.MAX_VALUE,
                () -> answer.complete(Optional.empty()),
                failure -> answer.complete(Optional.of(admission.cannotStore(failure))));
    }

    /** Each delta needs a value to be merged into, and makes a copy of it. */
    private @Nullable LinkError checkMerges(List<OfferedMessage> offers) {
        long mostBytes = Math.min(MOST_MERGED_BYTES, memory.budget().limitBytes() / 4);
        // The sizes of the values that the transaction has touched so far; 0 for one that it has deleted.
        Map<@Nullable KeyValue, Long> sizes = new HashMap<>();
        long mergedBytes = 0;
        for (OfferedMessage offer : offers) {
            Long before = sizes.get(offer.values().get(0));
            long size = offer.purpose() == OfferedMessage.Purpose.DELETE
                    ? 0
                    : offer.message().size();
            if (offer.purpose() == OfferedMessage.Purpose.DELTA) {
                LinkError problem = before == null
                        ? admission.mergeProblem(offer)
                        : before == 0 ? admission.noSnapshot(offer) : admission.sizeProblem(offer, before);
                if (problem != null) {
                    return problem;
                }
                size += before != null
                        ? before
                        : requireNonNull(admission.base(offer)).size();
                mergedBytes += size;
            }
            sizes.put(offer.values().get(0), size);
        }
        return mergedBytes <= mostBytes
                ? null
                : LinkError.overLimit("the values that the transaction's deltas make in " + state.label()
                        + " come to over " + mostBytes + " bytes; commit more often");
    }

    private @Nullable LinkError check(List<OfferedMessage> offers, List<EventSlot> consumed) {

        Optional<String> diskProblem = commits.diskProblem();
        long events = 0;
        long bytes = 0;
        long memoryBytes = 0;
        for (OfferedMessage offer : offers) {
            LinkError problem = admission.rejection(offer, diskProblem);
            if (problem != null) {
                return problem;
            }
            events += capacity.needsRoom(offer) ? 1 : 0;
            bytes += capacity.neededBytes(offer);
            memoryBytes += admission.mayWrite(offer) ? 0 : offer.message().size();
        }
        LinkError unmergeable = state.settings().keying().merge() ? checkMerges(offers) : null;
        if (unmergeable != null) {
            return unmergeable;
        }
        if (events + bytes > 0
                && (events - consumed.size() > capacity.room()
                        || bytes - consumed.stream().mapToLong(EventSlot::size).sum() > capacity.roomBytes())) {
            return capacity.full();
        }
        // A mixed store pages them out, and they are charged to the memory budget already.
        if (memoryBytes > 0 && !cache.canPage() && memory.isShortFor(memoryBytes)) {
            return admission.cannotStore("the node's memory is tight; consume or purge events first");
        }
        List<MessageToken> tokens = offers.stream()
                .flatMap(it -> Stream.ofNullable(it.dedupToken()))
                .toList();
        if (!duplicates.reserve(tokens)) {
            return LinkError.preconditionFailed(state.label() + " has had a message with the same "
                    + Conventions.DEDUP_ID + " as one of the transaction's; leave that message out");
        }
        reservedTokens = tokens;
        reserved = events;
        reservedBytes = bytes;
        capacity.reserve(events, bytes);
        return null;
    }

    /** Publishes one of the offers. Returns false, having done nothing, if the store no longer has a place for it. */
    boolean publish(OfferedMessage offer, Caller publisher) {
        if (offer.rejection() != null || !admission.apply(offer, publisher, bases)) {
            return false;
        }
        if (offer.dedupToken() != null) {
            duplicates.remember(offer, offer.dedupToken(), state.lastId(), null);
        }
        return true;
    }

    void release() {
        capacity.reserve(-reserved, -reservedBytes);
        duplicates.release(reservedTokens);
        cache.hold(holdsBases ? -1 : 0);
    }
}
