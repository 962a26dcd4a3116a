package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreSettings;
import io.trunkline.messaging.internal.link.Attach;
import io.trunkline.messaging.internal.link.LinkError;
import io.trunkline.messaging.internal.link.Start;
import io.trunkline.messaging.internal.link.Subscriber;
import io.trunkline.messaging.internal.link.Subscriber.Outcome;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A channel's subscribers, or a queue's browsers. Each is only a position in the store, which it reads at its own pace,
 * so stored and live events follow each other with no gap or repeat.
 */
final class Readers {
    private final Store store;
    private final Set<Reader> readers = new LinkedHashSet<>();
    private final Set<Reader> awake = new LinkedHashSet<>();
    private long offeredThrough;

    private final class Reader implements Outflow.Feeder {
        final Outflow link;

        /** Events that it has given back, with the number of their failed deliveries. */
        final NavigableMap<Long, Integer> again = new TreeMap<>();

        /** The same for those that are with it again. */
        final NavigableMap<Long, Integer> repeated = new TreeMap<>();

        long position;
        long notedThrough;

        Reader(Attach request, Subscriber subscriber) {
            link = new Outflow(store, request, subscriber, this);
            position = startOf(request.start());
        }

        @Override
        public void wake() {
            if (readers.contains(this)) {
                awake.add(this);
            }
        }

        @Override
        public void settled(long eventId, Outcome outcome, @Nullable String reason) {
            Integer before = repeated.isEmpty() ? null : repeated.remove(eventId);
            if ((outcome != Outcome.RELEASED && outcome != Outcome.FAILED)
                    || store.settings().isQueue()) {
                return;
            }
            int failures = (before == null ? 0 : before) + (outcome == Outcome.FAILED ? 1 : 0);
            int limit = store.settings().deliveryLimit();
            if (limit == 0 || failures < limit) {
                again.put(eventId, failures);
            }
        }

        @Override
        public void ended(long[] delivered, long[] unsent, boolean lost) {
            readers.remove(this);
            awake.remove(this);
        }

        /** Returns whether it has had everything. */
        boolean feed() {
            while (!again.isEmpty() && link.hasRoom()) {
                Map.Entry<Long, Integer> next = again.firstEntry();
                Slot event = store.state.events.find(next.getKey());
                if (event != null && isReadable(event)) {
                    if (!link.take(event, next.getValue())) {
                        return false;
                    }
                    repeated.put(next.getKey(), next.getValue());
                }
                again.pollFirstEntry();
            }
            notedThrough = position;
            boolean dry = feedFromPosition();
            noteConsumed();
            return dry;
        }

        private boolean feedFromPosition() {
            while (link.hasRoom()) {
                Slot event = position < offeredThrough ? store.state.events.after(position) : null;
                if (event == null || event.id() > offeredThrough) {
                    return true;
                }
                if (!isReadable(event)) {
                    noteConsumed();
                    notedThrough = event.id();
                } else if (!link.take(event, store.state.attempts(event.id()).deliveries())) {
                    return false;
                }
                position = event.id();
            }
            return false;
        }

        private void noteConsumed() {
            if (position > notedThrough && !store.settings().isQueue()) {
                store.commits.apply(new StoreRecord.Consume(notedThrough + 1, position));
            }
        }

        long oldestNeeded() {
            long oldest = position + 1;
            for (long id : new long[] {
                link.unsettled.oldest(),
                again.isEmpty() ? Unsettled.NONE : again.firstKey(),
                repeated.isEmpty() ? Unsettled.NONE : repeated.firstKey()
            }) {
                oldest = id == Unsettled.NONE ? oldest : Math.min(oldest, id);
            }
            return oldest;
        }
    }

    Readers(Store store) {
        this.store = store;
    }

    private boolean isReadable(Slot event) {
        return !event.isDeparting() && !event.isHeld() && !store.state.hasExpired(event, store.nowMillis());
    }

    void attach(Attach request, Subscriber subscriber) {
        var reader = new Reader(request, subscriber);
        readers.add(reader);
        subscriber.attached(reader.link);
    }

    private long startOf(Start start) {
        long live = store.commits.committedId();
        if (store.settings().type() == StoreSettings.StoreType.TRANSIENT
                && !store.settings().isQueue()) {
            return live;
        }
        return switch (start.kind()) {
            case UNSTATED -> store.settings().isQueue() ? 0 : live;
            case NEXT -> live;
            case LAST -> Math.max(0, store.state.events.lastIdThrough(live) - 1);
            case AFTER_ID -> Math.max(0, Math.min(start.value(), live));
            case FROM_TIME -> Math.min(store.state.events.lastIdBefore(start.value()), live);
        };
    }

    /** Returns whether there were new events to offer. */
    boolean dispatch() {
        boolean news = offeredThrough < store.commits.committedId();
        offeredThrough = store.commits.committedId();
        if (news || !awake.isEmpty()) {
            List<Reader> due = List.copyOf(news ? readers : awake);
            awake.clear();
            due.forEach(reader -> reader.link.send(reader.feed()));
        }
        return news;
    }

    void wakeAll() {
        awake.addAll(readers);
    }

    boolean isEmpty() {
        return readers.isEmpty();
    }

    /** No subscriber needs an event before this one. */
    long oldestNeeded() {
        long oldest = store.commits.committedId() + 1;
        for (Reader reader : readers) {
            oldest = Math.min(oldest, reader.oldestNeeded());
        }
        return oldest;
    }

    void closeSlowest(LinkError error) {
        Collections.min(readers, Comparator.comparingLong(Reader::oldestNeeded))
                .link
                .close(error);
    }

    void closeAll(LinkError error) {
        List.copyOf(readers).forEach(reader -> reader.link.close(error));
    }

    Stream<LinkFigures> figures() {
        return readers.stream().map(reader -> {
            Slot next = store.state.events.after(reader.position);
            long behind = next == null ? 0 : Math.max(0, offeredThrough - next.id() + 1);
            return reader.link.figures(
                    Math.min(behind, store.state.depth()) + reader.again.size(), reader.link.hindrance());
        });
    }
}
