package io.trunkline.broker.internal.store.publish;

import io.trunkline.broker.internal.state.PublisherLinks;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.publish.AdmissionQueue.Arrival;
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
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A store's publishers: their links, their credit and their outcomes. */
public final class StorePublishers {
    private final StoreState state;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final StoreCapacity capacity;
    private final StoreMemory memory;
    private final StoreCounters counters;
    private final Function<Transaction, Staging> transactions;
    private final AdmissionQueue waiting;
    private final Set<PublishLink> links = new LinkedHashSet<>();

    /** Those that have outcomes to hear of, or may be due credit. */
    private final Set<PublishLink> touched = new LinkedHashSet<>();

    /** The store's part in a transaction, which holds messages until that ends. */
    public interface Staging {
        /** Returns why the transaction must fail, if it must. A client may commit before it hears of a rejection. */
        @Nullable
        LinkError send(List<Message> messages, Caller publisher);
    }

    private final class PublishLink implements Publisher.Inlet, AdmissionQueue.Sender {
        final Publisher publisher;
        final Caller caller;
        List<Receipt> receipts = new ArrayList<>();
        int credit;
        int unanswered;
        boolean gone;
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
        public Caller caller() {
            return caller;
        }

        @Override
        public PublisherLinks.@Nullable Progress progress() {
            return progress;
        }

        @Override
        public boolean isGone() {
            return gone;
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
                if (waiting.arrivalsFrom(this).findAny().isPresent()) {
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
                        waiting.removeIf(this::equals);
                    }
                    memory.addOrphaned(waiting.arrivalsFrom(this)
                            .flatMap(arrival -> arrival.rest().stream())
                            .mapToLong(Message::size)
                            .sum());
                }
            });
        }

        @Override
        public void answerAgain(long eventId) {
            counters.repeated++;
            commits.afterCommit(problem -> answer(1, eventId, null, problem));
        }

        @Override
        public void answerOnCommit(int count, long firstEventId, @Nullable LinkError rejection) {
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

        @Override
        public void advance(long firstNumber, long firstEventId, int count) {
            if (progress != null) {
                progress.answered(publisher.firstUnansweredNumber());
                commits.apply(new StoreRecord.Advance(progress, firstNumber, firstEventId, count));
            }
        }

        /** Returns whether it lacks no credit that could come later without any news from it. */
        boolean update(long room) {
            long due = Math.min(AdmissionQueue.WINDOW - unanswered, room) - credit;
            int granted = due >= AdmissionQueue.WINDOW / 4 || (due > 0 && credit <= due) ? (int) due : 0;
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
            StoreCapacity capacity,
            StoreMemory memory,
            StoreCounters counters,
            Function<Transaction, Staging> transactions,
            AdmissionQueue waiting) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.capacity = capacity;
        this.memory = memory;
        this.counters = counters;
        this.transactions = transactions;
        this.waiting = waiting;
    }

    public void attach(Publisher publisher, Caller caller) {
        var link = new PublishLink(publisher, caller);
        links.add(link);
        touched.add(link);
        publisher.attached(link);
    }

    /** Tells publishers their outcomes, and gives what credit there is room for. */
    public void answer() {
        if (!touched.isEmpty()) {
            long room = room();
            touched.removeIf(link -> link.gone || link.update(room));
        }
    }

    private long room() {
        if (waiting.isBlocked() || memory.isShort() || memory.budget().isSpent()) {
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

    /** Outcomes that are known are told first, and the link's end says that the others are unknown. */
    public void closeAll(LinkError error) {
        for (PublishLink link : links) {
            link.gone = true;
            link.update(0);
            link.publisher.closed(error);
        }
        links.clear();
        waiting.removeIf(sender -> true);
    }
}
