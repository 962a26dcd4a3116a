package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreSettings;
import io.trunkline.broker.internal.state.StoreSettings.WhenFull;
import io.trunkline.messaging.internal.link.LinkError;
import io.trunkline.messaging.internal.link.Publisher;
import io.trunkline.messaging.internal.link.Publisher.Receipt;
import io.trunkline.messaging.internal.message.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A store's publishers: their credit, their messages that wait for room, and their outcomes. */
final class Intake {
    /** The most messages that a publisher has credit for or awaits outcomes of. */
    private static final int WINDOW = 2_048;

    private final Store store;
    private final Set<Inflow> inflows = new LinkedHashSet<>();

    /** Those that have outcomes to hear of, or may be due credit. */
    private final Set<Inflow> touched = new LinkedHashSet<>();

    /** Several publishers can each have credit for the same room, so what comes too late waits here, unaccepted. */
    private final Deque<Arrival> waiting = new ArrayDeque<>();

    /** Of waiting messages whose link has gone, and so no longer answers for their memory. */
    private long orphanedBytes;

    private static final class Arrival {
        final Inflow from;
        final List<Message> messages;
        int next;

        Arrival(Inflow from, List<Message> messages) {
            this.from = from;
            this.messages = messages;
        }

        List<Message> rest() {
            return messages.subList(next, messages.size());
        }
    }

    private final class Inflow implements Publisher.Inlet {
        final Publisher publisher;
        List<Receipt> receipts = new ArrayList<>();
        int credit;
        int unanswered;
        boolean gone;

        Inflow(Publisher publisher) {
            this.publisher = publisher;
        }

        @Override
        public void send(List<Message> messages) {
            store.execute(() -> {
                if (!gone) {
                    credit -= messages.size();
                    unanswered += messages.size();
                    waiting.add(new Arrival(this, messages));
                }
            });
        }

        @Override
        public void skip(int messages) {
            store.execute(() -> {
                credit -= messages;
                touched.add(this);
            });
        }

        @Override
        public void detach() {
            store.execute(() -> {
                if (inflows.remove(this)) {
                    gone = true;
                    orphanedBytes += waiting.stream()
                            .filter(arrival -> arrival.from.equals(this))
                            .flatMap(arrival -> arrival.rest().stream())
                            .mapToLong(Message::size)
                            .sum();
                }
            });
        }

        void answerOnCommit(int count, long firstEventId, @Nullable LinkError rejection) {
            store.commits.afterCommit(problem -> {
                LinkError refusal = rejection == null && problem != null ? cannotStore(problem) : rejection;
                receipts.add(new Receipt(count, firstEventId, refusal));
                unanswered -= count;
                store.tally.published += refusal == null ? count : 0;
                store.tally.refused += refusal == null ? 0 : count;
                touched.add(this);
            });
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

    Intake(Store store) {
        this.store = store;
    }

    void attach(Publisher publisher) {
        var inflow = new Inflow(publisher);
        inflows.add(inflow);
        touched.add(inflow);
        publisher.attached(inflow);
    }

    /** Publishes or rejects what waits, as far as it can. Returns whether it did any. */
    boolean admit() {
        boolean any = false;
        while (!waiting.isEmpty()) {
            Arrival arrival = waiting.element();
            int before = arrival.next;
            admit(arrival);
            any |= arrival.next > before;
            if (arrival.next < arrival.messages.size()) {
                break;
            }
            waiting.remove();
        }
        return any;
    }

    private void admit(Arrival arrival) {
        Optional<String> diskProblem = store.surroundings.journal().obstacle();
        int accepted = 0;
        for (; arrival.next < arrival.messages.size(); arrival.next++) {
            Message message = arrival.messages.get(arrival.next);
            LinkError rejection = rejection(message, diskProblem);
            if (rejection == null && (store.state.room() == 0 || waitsForMemory(message))) {
                break;
            }
            orphanedBytes -= arrival.from.gone ? message.size() : 0;
            if (rejection == null) {
                long now = store.nowMillis();
                store.commits.apply(
                        new StoreRecord.Publish(message, now, message.expiresAtMillis(now), message.isDurable()));
                accepted++;
            } else {
                accept(arrival, accepted);
                accepted = 0;
                arrival.from.answerOnCommit(1, 0, rejection);
            }
        }
        accept(arrival, accepted);
    }

    /** One for the disk never does, since writing it frees its memory. */
    private boolean waitsForMemory(Message message) {
        return !store.settings().writesToDisk(message.isDurable()) && store.lacksMemoryFor(message.size());
    }

    private void accept(Arrival arrival, int count) {
        if (count > 0) {
            arrival.from.answerOnCommit(count, store.state.lastId() - count + 1, null);
        }
    }

    private @Nullable LinkError rejection(Message message, Optional<String> diskProblem) {
        StoreSettings settings = store.settings();
        if (store.commits.failure() != null) {
            return cannotStore(store.commits.failure());
        }
        if (diskProblem.isPresent() && settings.writesToDisk(message.isDurable())) {
            return cannotStore(diskProblem.get());
        }
        if (settings.whenFull() == WhenFull.REJECT && store.state.room() == 0) {
            return LinkError.overLimit(settings.label() + " is full at its capacity of " + settings.capacity()
                    + " events; send again later, or raise the capacity");
        }
        return null;
    }

    private LinkError cannotStore(String problem) {
        return LinkError.overLimit(store.label() + " cannot store the event: " + problem);
    }

    /** Tells publishers their outcomes, and gives what credit there is room for. */
    void answer() {
        if (!touched.isEmpty()) {
            long room = room();
            touched.removeIf(inflow -> inflow.gone || inflow.update(room));
        }
    }

    private long room() {
        if (!waiting.isEmpty()
                || store.lacksMemory()
                || store.surroundings.memory().isSpent()) {
            return 0;
        }
        return store.settings().whenFull() == WhenFull.BLOCK ? store.state.room() : Long.MAX_VALUE;
    }

    int publishers() {
        return inflows.size();
    }

    long waitingMessages() {
        return waiting.stream().mapToLong(arrival -> arrival.rest().size()).sum();
    }

    long orphanedBytes() {
        return orphanedBytes;
    }

    void closeAll(LinkError error) {
        for (Inflow inflow : inflows) {
            inflow.gone = true;
            inflow.publisher.closed(error);
        }
        inflows.clear();
        waiting.clear();
        orphanedBytes = 0;
    }
}
