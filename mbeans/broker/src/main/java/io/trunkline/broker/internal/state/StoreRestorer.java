package io.trunkline.broker.internal.state;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.internal.format.EventTraits;
import io.trunkline.broker.internal.format.StoreFormat;
import io.trunkline.broker.internal.format.StoredBody;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.DamagedJournalException;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.message.Message;
import java.io.EOFException;
import java.io.IOException;
import java.io.UTFDataFormatException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Rebuilds one store's state from its journal: at a start, under a new leader, or after the store has failed. */
public final class StoreRestorer {
    private static final int BATCH_EVENTS = 4_096;
    private static final int BATCH_BYTES = 4 << 20;

    private final Journal journal;
    private final StoreState state;
    private final StoreFormat format;
    private final Changes repairs;
    private final List<StoreFormat.Head> heads = new ArrayList<>();
    private long bodyBytes;

    /** The store that has failed, and those of its accepted events that the journal does not restore. */
    private @Nullable StoreState failed;

    private final Deque<EventSlot> inMemory = new ArrayDeque<>();

    /** The bodies that the journal has paged out for it. The failed turn may have paged out more, or removed some. */
    private final IdSet paged = new IdSet();

    private StoreRestorer(Journal journal, StoreState state, Changes repairs) {
        this.journal = journal;
        this.state = state;
        this.repairs = repairs;
        format = state.format;
    }

    /** Every store, with its definition brought to the current version. */
    public static List<StoreState> restoreAll(Journal journal, boolean clustered) throws IOException {
        var repairs = new Changes();
        List<StoreState> states = new ArrayList<>();
        for (long key : ids(journal, StoreFormat.DEFINITIONS)) {
            try {
                StoreState state = defined(journal, key, clustered, repairs);
                if (ids(journal, state.format.pageSpace()).length > 0) {
                    repairs.remove(state.format.pageSpace(), 0, Long.MAX_VALUE);
                }
                new StoreRestorer(journal, state, repairs).restore();
                states.add(state);
            } catch (CompletionException e) {
                throw new IOException(
                        Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
            } catch (EOFException | UTFDataFormatException | RuntimeException e) {
                throw new IOException(
                        "store " + key + " of the journal has a record that makes no sense (" + e
                                + "); restore a backup, or use the release that wrote it",
                        e);
            }
        }
        if (!repairs.list().isEmpty()) {
            journal.append(repairs);
        }
        return states;
    }

    /**
     * A store that has failed, as the journal has it, together with its events in memory up to the last that was
     * accepted. The journal must have committed all that it was given.
     */
    public static StoreState reload(Journal journal, StoreState failed, long acceptedThrough) throws IOException {
        var repairs = new Changes();
        long key = failed.format.key();
        StoreState state = failed.settings().isTemporary()
                ? new StoreState(key, failed.settings(), false)
                : defined(journal, key, failed.clustered, repairs);
        var restorer = new StoreRestorer(journal, state, repairs);
        restorer.failed = failed;
        for (EventSlot event = failed.events.after(0);
                event != null && event.id() <= acceptedThrough;
                event = failed.events.after(event.id())) {
            if (!event.isOnDisk() && !event.isReplaced()) {
                restorer.inMemory.add(event);
            }
        }
        LongStream.of(ids(journal, state.format.pageSpace())).forEach(restorer.paged::add);
        restorer.restore();
        restorer.paged.forEach(leftOver -> repairs.remove(state.format.pageSpace(), leftOver, leftOver));
        restorer.restoreReferencesToMemory(failed);
        state.restoreLastId(acceptedThrough);
        journal.append(repairs);
        return state;
    }

    private static StoreState defined(Journal journal, long key, boolean clustered, Changes repairs)
            throws IOException {
        byte[] definition = read(journal, StoreFormat.DEFINITIONS, key).orElseThrow();
        var state = new StoreState(key, new StoreFormat(key).readDefinition(definition), clustered);
        if (definition[0] < StoreFormat.VERSION) {
            state.format.putDefinition(state.settings(), repairs);
            repairs.remove(state.format.resendSpace(), 0, Long.MAX_VALUE);
        } else {
            restoreDeduplication(journal, state, repairs);
        }
        return state;
    }

    /** The loss of a damaged entry can only let a duplicate in. */
    private static void restoreDeduplication(Journal journal, StoreState state, Changes repairs) throws IOException {
        long[] entries = ids(journal, state.format.resendSpace());
        Iterator<ByteBuffer> batches = bodies(journal, state.format.resendSpace(), entries);
        for (long entry : entries) {
            state.deduplication.restore(entry, batches.next(), repairs);
        }
        Map<Long, Consumer<ByteBuffer>> links = new LinkedHashMap<>();
        journal.scan(state.format.linkSpace(), (link, head, size) -> links.put(link, state.links.restore(link, head)));
        long[] linkIds = links.keySet().stream().mapToLong(Long::longValue).toArray();
        Iterator<ByteBuffer> runs = bodies(journal, state.format.linkSpace(), linkIds);
        links.values().forEach(link -> link.accept(runs.next()));
    }

    /** A damaged one is empty. */
    private static Iterator<ByteBuffer> bodies(Journal journal, long space, long[] ids) {
        return StoredBody.read(journal, space, ids).join().stream()
                .map(body -> ByteBuffer.wrap(Objects.requireNonNullElse(body.bytes(), StoreFormat.NOTHING)))
                .iterator();
    }

    private void restore() throws IOException {
        scan(
                journal,
                format.eventSpace(),
                (id, head, size) -> add(StoreFormat.readHead(id, head, size)),
                this::setAside);
        flush();
        restoreFromMemory(Long.MAX_VALUE);
        scan(
                journal,
                format.attemptSpace(),
                (id, head, size) -> state.restoreAttempts(id, StoreFormat.readAttempts(head)),
                (id, damage) -> state.restoreAttempts(id, DeliveryAttempts.NONE.interrupted()));
        NavigableMap<Long, Long> notes = readNotes();
        Optional.ofNullable(notes.get(StoreFormat.LEASE)).ifPresent(state::restoreLease);
        Optional.ofNullable(notes.get(StoreFormat.RESET_POINT))
                .ifPresent(eventId -> state.restoreResetPoint(eventId, repairs));
        var bounds = ByteBuffer.wrap(
                read(journal, format.noteSpace(), StoreFormat.CONSUMED).orElse(new byte[0]));
        while (bounds.hasRemaining()) {
            state.consume(bounds.getLong(), bounds.getLong());
        }
        for (long number : ids(journal, format.subscriptionSpace())) {
            Objects.checkIndex(number, SubscriptionStates.MOST);
            byte[] definition =
                    read(journal, format.subscriptionSpace(), number).orElseThrow();
            restoreReferences(state.subscriptions.define((int) number, StoreFormat.readSubscription(definition)));
        }
        notes.tailMap(StoreFormat.FIRST_HANDED).forEach(this::restoreWatermarks);
    }

    /** Those that are an event id. A damaged one stands for all events, but without the lease ids could be used again. */
    private NavigableMap<Long, Long> readNotes() throws IOException {
        NavigableMap<Long, Long> notes = new TreeMap<>();
        journal.scan(format.noteSpace(), new Journal.Visitor() {
            @Override
            public void visit(long id, ByteBuffer head, int bodyBytes) {
                if (id != StoreFormat.CONSUMED) {
                    notes.put(id, head.getLong());
                }
            }

            @Override
            public void damaged(long id, DamagedJournalException damage) throws IOException {
                if (id == StoreFormat.LEASE || id == StoreFormat.CONSUMED) {
                    throw damage;
                }
                notes.put(id, Long.MAX_VALUE);
            }
        });
        return notes;
    }

    /** A mark can lie ahead of the last event, and must not cover those that come later. */
    private void restoreWatermarks(long note, long eventId) {
        int owner = DeliveryWatermarks.ownerOf(note);
        DeliveryWatermarks watermarks =
                owner == DeliveryWatermarks.QUEUE ? state.watermarks : state.subscriptions.get(owner).watermarks;
        watermarks.restore(note, Math.min(eventId, state.lastId()));
        if (eventId > state.lastId()) {
            format.putWatermark(note, state.lastId(), repairs);
        }
    }

    private void restoreFromMemory(long beforeId) {
        while (!inMemory.isEmpty() && inMemory.element().id() < beforeId) {
            EventSlot event = inMemory.remove();
            Message body = event.body();
            boolean isPaged = paged.remove(event.id());
            if (body == null && !isPaged) {
                // It has reached the dead-letter queue, whose batch removed it.
                continue;
            }
            if (body == null && state.settings().keying().isKeyed()) {
                body = Message.parse(
                        read(journal, format.pageSpace(), event.id()).orElseThrow());
            }
            state.restoreFromMemory(event, requireNonNull(failed).attempts(event.id()), body, isPaged, repairs);
        }
    }

    private void restoreReferencesToMemory(StoreState former) {
        for (SubscriptionState before : former.subscriptions.all()) {
            state.subscriptions.all().stream()
                    .filter(it -> it.settings().name().equals(before.settings().name()))
                    .forEach(subscription -> before.pending.forEach(eventId -> {
                        EventSlot event = state.events.find(eventId);
                        if (event != null && !event.isOnDisk()) {
                            state.subscriptions.restore(
                                    subscription,
                                    event,
                                    before.attempts(eventId).interrupted());
                        }
                    }));
        }
    }

    private void restoreReferences(SubscriptionState subscription) throws IOException {
        scan(
                journal,
                format.referenceSpace(subscription.number),
                (id, head, size) -> restoreReference(subscription, id, StoreFormat.readAttempts(head)),
                (id, damage) -> restoreReference(subscription, id, DeliveryAttempts.NONE.interrupted()));
    }

    private void restoreReference(SubscriptionState subscription, long eventId, DeliveryAttempts attempts) {
        EventSlot event = state.events.find(eventId);
        if (event == null) {
            // A move to the dead-letter queue takes the event out a batch before its references.
            format.removeReference(subscription.number, eventId, repairs);
        } else {
            state.subscriptions.restore(subscription, event, attempts);
        }
    }

    private void setAside(long eventId, String damage) {
        state.damagedAtStart.put(eventId, damage);
        format.removeEvent(eventId, true, repairs);
    }

    /** For entries that a store can do without. */
    private static void scan(Journal journal, long space, Journal.Visitor sound, BiConsumer<Long, String> damaged)
            throws IOException {
        journal.scan(space, new Journal.Visitor() {
            @Override
            public void visit(long id, ByteBuffer head, int bodyBytes) {
                sound.visit(id, head, bodyBytes);
            }

            @Override
            public void damaged(long id, DamagedJournalException damage) {

                damaged.accept(id, String.valueOf(damage.getMessage()));
            }
        });
    }

    private boolean needsBody(StoreFormat.Head head) {
        return head.addressed() || state.settings().keying().isKeyed();
    }

    private void add(StoreFormat.Head head) {
        Objects.checkIndex(head.priority(), EventTraits.PRIORITIES);
        heads.add(head);
        bodyBytes += needsBody(head) ? head.size() : 0;
        if (heads.size() >= BATCH_EVENTS || bodyBytes >= BATCH_BYTES) {
            flush();
        }
    }

    private void flush() {
        long[] ids = heads.stream()
                .filter(this::needsBody)
                .mapToLong(StoreFormat.Head::id)
                .toArray();
        Iterator<StoredBody> bodies =
                StoredBody.read(journal, format.eventSpace(), ids).join().iterator();
        for (StoreFormat.Head head : heads) {
            restoreFromMemory(head.id());
            StoredBody stored = needsBody(head) ? bodies.next() : null;
            if (stored != null && stored.damage() != null) {
                setAside(head.id(), stored.damage());
                continue;
            }
            Message body = stored == null ? null : Message.parse(requireNonNull(stored.bytes()));
            Set<String> subjects = head.addressed() ? EventTraits.subjectsOf(requireNonNull(body)) : Set.of();
            state.restoreEvent(head, new EventTraits(head.priority(), head.deliverAtMillis(), subjects), body, repairs);
        }
        heads.clear();
        bodyBytes = 0;
    }

    private static long[] ids(Journal journal, long space) throws IOException {
        LongStream.Builder ids = LongStream.builder();
        scan(journal, space, (id, head, size) -> ids.add(id), (id, damage) -> ids.add(id));
        return ids.build().toArray();
    }

    private static Optional<byte[]> read(Journal journal, long space, long id) {
        return journal.read(space, new long[] {id}).join().get(0);
    }
}
