package io.trunkline.broker.internal.store;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.state.StoreSettings;
import io.trunkline.broker.internal.state.StoreSettings.StoreType;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A channel's subscribers, or a queue's browsers. Each is only a position in the store, which it reads at its own pace,
 * so stored and live events follow each other with no gap or repeat.
 */
final class Readers implements Reader.Owner {
    private final StoreState state;
    private final StoreTurns turns;
    private final Commits commits;
    private final Outflows links;
    private final Function<Outflow, Redeliveries> redeliveriesOf;
    private final Set<Reader> readers = new LinkedHashSet<>();
    private final Set<Reader> awake = new LinkedHashSet<>();
    private final List<Reader> noLocals = new ArrayList<>(0);

    /** Those whose node was cut off from the leader. What they need is kept until a monotonic time. */
    private final Map<Reader, Long> expected = new HashMap<>(0);

    private long offeredThrough;
    private long offeredTombstones;

    Readers(
            StoreState state,
            StoreTurns turns,
            Commits commits,
            Outflows links,
            Function<Outflow, Redeliveries> redeliveriesOf) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.links = links;
        this.redeliveriesOf = redeliveriesOf;
    }

    void attach(Attach request, Subscriber subscriber) {
        var reader = new Reader(this, state, turns, commits, links, redeliveriesOf, request, subscriber);
        readers.add(reader);
        if (request.has(Attach.Option.NO_LOCAL) && !state.settings().isQueue()) {
            noLocals.add(reader);
        }
        subscriber.attached(reader.link);
    }

    @Override
    public long startOf(StartPosition start) {
        long live = commits.committedId();
        StoreSettings settings = state.settings();
        if (settings.type() == StoreType.TRANSIENT && !settings.isQueue()) {
            return live;
        }
        return switch (start.kind()) {
            case UNSTATED -> settings.isQueue() || settings.keying().isKeyed() ? 0 : live;
            case NEXT -> live;
            case LAST -> Math.max(0, state.events.lastIdThrough(live) - 1);
            case AFTER_ID -> Math.max(0, Math.min(start.value(), live));
            case FROM_TIME -> Math.min(state.events.lastIdBefore(start.value()), live);
        };
    }

    @Override
    public void wake(Reader reader) {
        awake.add(reader);
    }

    @Override
    public void remove(Reader reader, boolean mayReturn) {
        if (mayReturn) {
            expected.put(reader, turns.monotonicMillis() + Succession.RETURN_MILLIS);
        } else {
            reader.release();
        }
        readers.remove(reader);
        awake.remove(reader);
        noLocals.remove(reader);
    }

    /** Where an event came from is known only now. */
    void published(long eventId, Caller publisher) {
        for (int i = 0; i < noLocals.size(); i++) {
            if (noLocals.get(i).caller.container().equals(publisher.container())) {
                noLocals.get(i).skipOwn(eventId);
            }
        }
    }

    /** Returns whether there were new events to offer. */
    boolean dispatch() {

        boolean news = offeredThrough < commits.committedId() || offeredTombstones < commits.committedTombstones();
        offeredThrough = commits.committedId();
        offeredTombstones = commits.committedTombstones();
        if (news || !awake.isEmpty()) {
            List<Reader> due = List.copyOf(news ? readers : awake);
            awake.clear();
            due.forEach(reader -> reader.link.send(reader.feed()));
        }
        return news;
    }

    void tick() {
        for (Reader overdue : expected.keySet().stream()
                .filter(it -> requireNonNull(expected.get(it)) <= turns.monotonicMillis())
                .toList()) {
            expected.remove(overdue);
            overdue.release();
        }
        readers.forEach(Reader::tick);
        awake.addAll(readers);
    }

    boolean isEmpty() {
        return readers.isEmpty();
    }

    /** No subscriber needs an event before this one, but for those that it holds. */
    long oldestNeeded() {
        long oldest = commits.committedId() + 1;
        for (Reader reader : readers) {
            oldest = Math.min(oldest, reader.oldestNeeded());
        }
        return oldest;
    }

    boolean expectsAny() {
        return !expected.isEmpty();
    }

    /** The same for those that are expected back. */
    long oldestNeededOnReturn() {
        return expected.isEmpty()
                ? Long.MAX_VALUE
                : expected.keySet().stream()
                        .mapToLong(Reader::oldestNeeded)
                        .min()
                        .orElseThrow();
    }

    /** The same for replaced events, which one that conflates does not want. */
    long oldestReplacedNeeded() {
        long oldest = Long.MAX_VALUE;
        for (Reader reader : readers) {
            oldest = reader.conflates ? oldest : Math.min(oldest, reader.oldestNeeded());
        }
        return oldest;
    }

    long oldestTombstoneNeeded() {
        long oldest = commits.committedTombstones();
        for (Reader reader : readers) {
            oldest = reader.follower == null ? oldest : Math.min(oldest, reader.follower.nextTombstone());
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
        return readers.stream().map(Reader::figures);
    }
}
