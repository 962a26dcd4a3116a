package io.trunkline.broker.internal.store.publish;

import io.trunkline.broker.internal.state.MessageToken;
import io.trunkline.broker.internal.state.PublisherLinks;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.keys.MergeBaseLoader;
import io.trunkline.broker.internal.store.runtime.StoreCounters;
import io.trunkline.broker.internal.store.runtime.StoreMemory;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.StoreSettings.WhenFull;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.security.spi.Caller;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A store's publishers: their credit, their messages that wait for room, and their outcomes. */
public final class StorePublishers {
    /** The most messages that a publisher has credit for or awaits outcomes of. */
    private static final int WINDOW = 2_048;

    private static final long BASE_BYTES = 4 << 20;
    private static final long MOST_EXTRA_BYTES = 16 << 20;

    private final StoreState state;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final PublishAdmission admission;
    private final StoreCapacity capacity;
    private final DuplicateDetector duplicates;
    private final StoreMemory memory;
    private final StoreCounters counters;
    private final Function<Transaction, Staging> transactions;
    private final MergeBaseLoader bases;
    private final Set<PublishLink> links = new LinkedHashSet<>();

    /** Those that have outcomes to hear of, or may be due credit. */
    private final Set<PublishLink> touched = new LinkedHashSet<>();

    /** Several publishers can each have credit for the same room, so what comes too late waits here, unaccepted. */
    private final Deque<Arrival> waiting = new ArrayDeque<>();

    /** Why the first waiting message, a delta, cannot be merged. */
    private @Nullable LinkError unreadable;

    /** The store's part in a transaction, which holds messages until that ends. */
    public interface Staging {
        /** Returns why the transaction must fail, if it must. A client may commit before it hears of a rejection. */
        @Nullable
        LinkError send(List<Message> messages, Caller publisher);
    }

    private static final class Arrival {
        final PublishLink from;
        final List<Message> messages;
        int next;
        long firstNumber;

        /** For messages that a transaction holds, and that only wait here for their place among the receipts. */
        @Nullable
        Receipt staged;

        Arrival(PublishLink from, List<Message> messages) {
            this.from = from;
            this.messages = messages;
        }

        List<Message> rest() {
            return messages.subList(next, messages.size());
        }
    }

    private final class PublishLink implements Publisher.Inlet {
        final Publisher publisher;
        final Caller caller;
        List<Receipt> receipts = new ArrayList<>();
        int credit;
        int unanswered;
        boolean gone;

        /** Only on a clustered store, whose links outlive their leader. */
        final PublisherLinks.@Nullable Progress progress;

        long nextNumber;

        PublishLink(Publisher publisher, Caller caller) {
            Publisher.Numbering numbering = publisher.numbering();
            progress = numbering == null ? null : state.links.attach(numbering.link(), caller.connectionId());
            nextNumber = numbering == null ? 0 : numbering.first();
            this.publisher = publisher;
            this.caller = caller;
        }

        @Override
        public void send(List<Message> messages) {
            turns.execute(() -> arrive(new Arrival(this, messages), messages.size()));
        }

        @Override
        public boolean sendsInTransactions() {
            return true;
        }

        @Override
        public void send(List<Message> messages, Transaction transaction) {
            Staging branch = transactions.apply(transaction);
            turns.execute(() -> {
                LinkError rejection = branch.send(messages, caller);
                var arrival = new Arrival(this, List.of());
                if (waiting.stream().anyMatch(earlier -> earlier.from.equals(this))) {
                    arrival.staged = new Receipt(messages.size(), 0, WriteOutcome.acceptedUnless(rejection));
                    arrive(arrival, messages.size());
                } else {
                    credit -= messages.size();
                    unanswered += messages.size();
                    answerOnCommit(messages.size(), 0, rejection);
                }
            });
        }

        private void arrive(Arrival arrival, int count) {
            if (!gone) {
                credit -= count;
                unanswered += count;
                arrival.firstNumber = nextNumber;
                nextNumber += arrival.messages.size();
                waiting.add(arrival);
            }
        }

        @Override
        public void skip(int messages) {
            turns.execute(() -> {
                credit -= messages;
                touched.add(this);
            });
        }

        @Override
        public void noteClientLost() {
            turns.execute(() -> Optional.ofNullable(progress).ifPresent(PublisherLinks.Progress::loseClient));
        }

        @Override
        public void detach(EndCause cause) {
            turns.execute(() -> {
                if (links.remove(this)) {
                    gone = true;
                    if (progress != null) {
                        commits.apply(new StoreRecord.EndLink(progress, cause == EndCause.CLIENT_REQUEST));
                        waiting.removeIf(arrival -> arrival.from.equals(this));
                    }
                    memory.addOrphaned(waiting.stream()
                            .filter(arrival -> arrival.from.equals(this))
                            .flatMap(arrival -> arrival.rest().stream())
                            .mapToLong(Message::size)
                            .sum());
                }
            });
        }

        /** The first one's batch may not be committed yet, and this one follows it. */
        void answerAgain(long eventId) {
            counters.repeated++;
            commits.afterCommit(problem -> answer(1, eventId, null, problem));
        }

        void answerOnCommit(int count, long firstEventId, @Nullable LinkError rejection) {
            commits.afterCommit(problem -> {
                answer(count, firstEventId, rejection, problem);
                counters.published += rejection == null && problem == null && firstEventId != 0 ? count : 0;
            });
        }

        private void answer(int count, long firstEventId, @Nullable LinkError rejection, @Nullable String doubt) {
            WriteOutcome outcome = rejection == null && doubt != null
                    ? WriteOutcome.unknown(state.label() + " could not finish storing the event: " + doubt)
                    : WriteOutcome.acceptedUnless(rejection);
            receipts.add(new Receipt(count, firstEventId, outcome));
            unanswered -= count;
            counters.refused += rejection == null ? 0 : count;
            touched.add(this);
        }

        /** These of its messages have become consecutive events. */
        void advance(long firstNumber, long firstEventId, int count) {
            if (progress != null) {
                progress.answered(publisher.firstUnansweredNumber());
                commits.apply(new StoreRecord.Advance(progress, firstNumber, firstEventId, count));
            }
        }

        /** Returns whether it lacks no credit that could come later without any news from it. */
        boolean update(long room) {
            long due = Math.min(WINDOW - unanswered, room) - credit;
            int granted = due >= WINDOW / 4 || (due > 0 && credit <= due) ? (int) due : 0;
            if (granted > 0 || !receipts.isEmpty()) {
                credit += granted;
                List<Receipt> told = receipts;
                receipts = new ArrayList<>();
                publisher.update(told, granted);
            }
            return credit > 0;
        }
    }

    public StorePublishers(
            StoreState state,
            StoreTurns turns,
            CommitBatcher commits,
            PublishAdmission admission,
            StoreCapacity capacity,
            DuplicateDetector duplicates,
            StoreMemory memory,
            StoreCounters counters,
            Function<Transaction, Staging> transactions,
            MergeBaseLoader bases) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.admission = admission;
        this.capacity = capacity;
        this.duplicates = duplicates;
        this.memory = memory;
        this.counters = counters;
        this.transactions = transactions;
        this.bases = bases;
    }

    public void attach(Publisher publisher, Caller caller) {
        var link = new PublishLink(publisher, caller);
        links.add(link);
        touched.add(link);
        publisher.attached(link);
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
        PublishLink from = arrival.from;
        int accepted = 0;
        for (; arrival.next < arrival.messages.size(); arrival.next++) {
            OfferedMessage offer = OfferedMessage.of(arrival.messages.get(arrival.next), state, turns.nowMillis());
            long number = arrival.firstNumber + arrival.next;
            long resentId = from.progress == null ? 0 : from.progress.eventIdOf(number);
            MessageToken token = resentId != 0 ? null : duplicates.tokenOf(offer, from.caller, from.progress);
            long earlierId = token == null ? resentId : duplicates.earlierId(offer, token, from.caller, from.progress);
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
                if (token != null && from.progress != null) {
                    from.advance(number, earlierId, 1);
                    duplicates.remember(offer, token, earlierId, from.progress);
                }
            } else if (mustWait(offer, token)) {
                break;
            } else if (admission.apply(offer, from.caller, bases)) {
                accepted++;
                if (token != null) {
                    duplicates.remember(offer, token, state.lastId(), from.progress);
                }
            } else {
                fetchBases();
                break;
            }
            memory.addOrphaned(from.gone ? -offer.message().size() : 0);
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
        return state.settings().whenFull() == WhenFull.REJECT && capacity.lacksRoom(offer) ? capacity.full() : null;
    }

    /** Tells publishers their outcomes, and gives what credit there is room for. */
    public void answer() {
        if (!touched.isEmpty()) {
            long room = room();
            touched.removeIf(link -> link.gone || link.update(room));
        }
    }

    private long room() {
        if ((!waiting.isEmpty() && !bases.isLoading())
                || memory.isShort()
                || memory.budget().isSpent()) {
            return 0;
        }
        // A full channel still takes new values of the keys that it has.
        boolean withholds = state.settings().whenFull() == WhenFull.BLOCK
                && !state.settings().keying().isKeyed();
        return !withholds ? Long.MAX_VALUE : capacity.roomBytes() == 0 ? 0 : capacity.room();
    }

    /** Whether a publisher waits for credit or room, which another store may free without a word to this one. */
    public boolean isHeldUp() {
        return !touched.isEmpty() || !waiting.isEmpty();
    }

    public boolean isUnused() {
        return links.isEmpty() && waiting.isEmpty();
    }

    public int count() {
        return links.size();
    }

    public long waitingMessages() {
        return waiting.stream().mapToLong(arrival -> arrival.rest().size()).sum();
    }

    /** Outcomes that are known are told first, and the link's end says that the others are unknown. */
    public void closeAll(LinkError error) {
        for (PublishLink link : links) {
            link.gone = true;
            link.update(0);
            link.publisher.closed(error);
        }
        links.clear();
        waiting.clear();
    }
}
