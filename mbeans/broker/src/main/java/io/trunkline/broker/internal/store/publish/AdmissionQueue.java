package io.trunkline.broker.internal.store.publish;

import io.trunkline.broker.internal.state.MessageToken;
import io.trunkline.broker.internal.state.PublisherLinks;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.keys.MergeBaseLoader;
import io.trunkline.broker.internal.store.runtime.StoreMemory;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Admits a store's messages in the order of their arrival. Several publishers can each have credit for the same room, so
 * what comes too late waits here, unaccepted.
 */
public final class AdmissionQueue {
    /** The most messages that a publisher has credit for or awaits outcomes of. */
    static final int WINDOW = 2_048;

    private static final long BASE_BYTES = 4 << 20;
    private static final long MOST_EXTRA_BYTES = 16 << 20;

    /** The link that messages have come on, and that hears of their outcomes. */
    interface Sender {
        Caller caller();

        /** Only on a clustered store, whose links outlive their leader. */
        PublisherLinks.@Nullable Progress progress();

        boolean isGone();

        void answerOnCommit(int count, long firstEventId, @Nullable LinkError rejection);

        /** The first one's batch may not be committed yet, and this one follows it. */
        void answerAgain(long eventId);

        /** These of its messages have become consecutive events. */
        void advance(long firstNumber, long firstEventId, int count);
    }

    static final class Arrival {
        final Sender from;
        final List<Message> messages;
        int next;
        long firstNumber;

        /** For messages that a transaction holds, and that only wait here for their place among the receipts. */
        @Nullable
        Receipt staged;

        Arrival(Sender from, List<Message> messages) {
            this.from = from;
            this.messages = messages;
        }

        List<Message> rest() {
            return messages.subList(next, messages.size());
        }
    }

    private final StoreState state;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final PublishAdmission admission;
    private final StoreCapacity capacity;
    private final DuplicateDetector duplicates;
    private final StoreMemory memory;
    private final MergeBaseLoader bases;
    private final Deque<Arrival> waiting = new ArrayDeque<>();

    /** Why the first waiting message, a delta, cannot be merged. */
    private @Nullable LinkError unreadable;

    public AdmissionQueue(
            StoreState state,
            StoreTurns turns,
            CommitBatcher commits,
            PublishAdmission admission,
            StoreCapacity capacity,
            DuplicateDetector duplicates,
            StoreMemory memory,
            MergeBaseLoader bases) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.admission = admission;
        this.capacity = capacity;
        this.duplicates = duplicates;
        this.memory = memory;
        this.bases = bases;
    }

    void add(Arrival arrival) {
        waiting.add(arrival);
    }

    Stream<Arrival> arrivalsFrom(Sender sender) {
        return waiting.stream().filter(arrival -> arrival.from.equals(sender));
    }

    void removeIf(Predicate<Sender> isDropped) {
        waiting.removeIf(arrival -> isDropped.test(arrival.from));
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** Whether the first message waits for more than a value that is being read back. */
    boolean isBlocked() {
        return !waiting.isEmpty() && !bases.isLoading();
    }

    public long messageCount() {
        return waiting.stream().mapToLong(arrival -> arrival.rest().size()).sum();
    }

    /** Publishes or rejects what waits, as far as it can. Returns whether it did any. */
    public boolean admit() {
        boolean any = false;
        while (!waiting.isEmpty() && !bases.isLoading()) {
            Arrival arrival = waiting.element();
            int before = arrival.next;
            admit(arrival);
            any |= arrival.next > before;
            if (arrival.next < arrival.messages.size()) {
                break;
            }
            waiting.remove();
            if (arrival.staged != null) {
                arrival.from.answerOnCommit(
                        arrival.staged.count(), 0, arrival.staged.outcome().cause());
            }
        }
        if (waiting.isEmpty()) {
            bases.forget();
        }
        return any;
    }

    private void admit(Arrival arrival) {
        Optional<String> diskProblem = commits.diskProblem();
        Sender from = arrival.from;
        Caller caller = from.caller();
        PublisherLinks.Progress progress = from.progress();
        int accepted = 0;
        for (; arrival.next < arrival.messages.size(); arrival.next++) {
            OfferedMessage offer = OfferedMessage.of(arrival.messages.get(arrival.next), state, turns.nowMillis());
            long number = arrival.firstNumber + arrival.next;
            long resentId = progress == null ? 0 : progress.eventIdOf(number);
            MessageToken token = resentId != 0 ? null : duplicates.tokenOf(offer, caller, progress);
            long earlierId = token == null ? resentId : duplicates.earlierId(offer, token, caller, progress);
            LinkError rejection = earlierId == PublisherLinks.OVERTAKEN
                    ? overtaken()
                    : earlierId == 0 ? rejection(offer, diskProblem) : null;
            if (rejection != null) {
                accept(arrival, accepted);
                accepted = 0;
                from.answerOnCommit(1, 0, rejection);
            } else if (earlierId != 0) {
                accept(arrival, accepted);
                accepted = 0;
                from.answerAgain(earlierId);
                if (token != null && progress != null) {
                    from.advance(number, earlierId, 1);
                    duplicates.remember(offer, token, earlierId, progress);
                }
            } else if (mustWait(offer, token)) {
                break;
            } else if (admission.apply(offer, caller, bases)) {
                accepted++;
                if (token != null) {
                    duplicates.remember(offer, token, state.lastId(), progress);
                }
            } else {
                fetchBases();
                break;
            }
            memory.addOrphaned(from.isGone() ? -offer.message().size() : 0);
        }
        accept(arrival, accepted);
    }

    private LinkError overtaken() {
        return LinkError.overLimit(state.label()
                + " refused the event, and stored later ones, before its leader could say why; send it again");
    }

    private boolean mustWait(OfferedMessage offer, @Nullable MessageToken token) {
        return capacity.lacksRoom(offer)
                || waitsForMemory(offer)
                || waitsForCommits()
                || (token != null && duplicates.isReserved(token));
    }

    /** One for the disk never does, since writing it frees its memory. */
    private boolean waitsForMemory(OfferedMessage offer) {
        return offer.purpose() != OfferedMessage.Purpose.DELETE
                && !admission.mayWrite(offer)
                && memory.isShortFor(offer.message().size());
    }

    /** A small message can cost much: a delta copies its value, and each subscription adds a change. */
    private boolean waitsForCommits() {
        return commits.extraBytes() > Math.min(MOST_EXTRA_BYTES, memory.budget().limitBytes() / 8);
    }

    private void fetchBases() {
        Stream<OfferedMessage> offers = waiting.stream()
                .flatMap(arrival -> arrival.rest().stream())
                .limit(WINDOW)
                .map(message -> OfferedMessage.of(message, state, turns.nowMillis()));
        bases.fetch(
                admission.basesOf(offers),
                BASE_BYTES,
                () -> {},
                problem -> unreadable = admission.cannotStore(problem));
    }

    private void accept(Arrival arrival, int count) {
        if (count > 0) {
            long firstEventId = state.lastId() - count + 1;
            arrival.from.advance(arrival.firstNumber + arrival.next - count, firstEventId, count);
            arrival.from.answerOnCommit(count, firstEventId, null);
        }
    }

    private @Nullable LinkError rejection(OfferedMessage offer, Optional<String> diskProblem) {
        LinkError rejection = unreadable != null ? unreadable : admission.rejection(offer, diskProblem);
        unreadable = null;
        if (rejection != null) {
            return rejection;
        }
        if (offer.purpose() == OfferedMessage.Purpose.DELTA) {
            return admission.mergeProblem(offer);
        }
        return capacity.rejects(offer) ? capacity.full() : null;
    }
}
