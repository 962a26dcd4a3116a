package io.trunkline.broker.internal.store.channel;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.delivery.DeliveryLink;
import io.trunkline.broker.internal.store.delivery.DeliveryLinks;
import io.trunkline.broker.internal.store.runtime.FailoverGrace;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.spi.model.LinkFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.StoreType;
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
public final class ChannelReaders implements ChannelReader.Owner {
    private final StoreState state;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final DeliveryLinks links;
    private final Function<DeliveryLink, Redeliveries> redeliveriesOf;
    private final Set<ChannelReader> readers = new LinkedHashSet<>();
    private final Set<ChannelReader> awake = new LinkedHashSet<>();
    private final List<ChannelReader> noLocals = new ArrayList<>(0);

    /** Those whose node was cut off from the leader. What they need is kept until a monotonic time. */
    private final Map<ChannelReader, Long> expected = new HashMap<>(0);

    private long offeredThrough;
    private long offeredTombstones;

    public ChannelReaders(
            StoreState state,
            StoreTurns turns,
            CommitBatcher commits,
            DeliveryLinks links,
            Function<DeliveryLink, Redeliveries> redeliveriesOf) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.links = links;
        this.redeliveriesOf = redeliveriesOf;
    }

    public void attach(Attach request, Subscriber subscriber) {
        var reader = new ChannelReader(this, state, turns, commits, links, redeliveriesOf, request, subscriber);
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
    public void wake(ChannelReader reader) {
        awake.add(reader);
    }

    @Override
    public void remove(ChannelReader reader, boolean mayReturn) {
        if (mayReturn) {
            expected.put(reader, turns.monotonicMillis() + FailoverGrace.RETURN_MILLIS);
        } else {
            reader.release();
        }
        readers.remove(reader);
        awake.remove(reader);
        noLocals.remove(reader);
    }

    /** Where an event came from is known only now. */
    public void published(long eventId, Caller publisher) {
        for (int i = 0; i < noLocals.size(); i++) {
            if (noLocals.get(i).caller.container().equals(publisher.container())) {
                noLocals.get(i).skipOwn(eventId);
            }
        }
    }

    /** Returns whether there were new events to offer. */
    public boolean dispatch() {

        boolean news = offeredThrough < commits.committedId() || offeredTombstones < commits.committedTombstones();
        offeredThrough = commits.committedId();
        offeredTombstones = commits.committedTombstones();
        if (news || !awake.isEmpty()) {
            List<ChannelReader> due = List.copyOf(news ? readers : awake);
            awake.clear();
            due.forEach(reader -> reader.link.send(reader.dispatch(), false));
        }
        return news;
    }

    public void tick() {
        for (ChannelReader overdue : expected.keySet().stream()
                .filter(it -> requireNonNull(expected.get(it)) <= turns.monotonicMillis())
                .toList()) {
            expected.remove(overdue);
            overdue.release();
        }
        readers.forEach(ChannelReader::tick);
        awake.addAll(readers);
    }

    public boolean isEmpty() {
        return readers.isEmpty();
    }

    /** No subscriber needs an event before this one, but for those that it holds. */
    long oldestNeeded() {
        long oldest = commits.committedId() + 1;
        for (ChannelReader reader : readers) {
            oldest = Math.min(oldest, reader.oldestNeeded());
        }
        return oldest;
    }

    public boolean expectsAny() {
        return !expected.isEmpty();
    }

    /** The same for those that are expected back. */
    long oldestNeededOnReturn() {
        return expected.isEmpty()
                ? Long.MAX_VALUE
                : expected.keySet().stream()
                        .mapToLong(ChannelReader::oldestNeeded)
                        .min()
                        .orElseThrow();
    }

    /** The same for replaced events, which one that conflates does not want. */
    public long oldestReplacedNeeded() {
        long oldest = Long.MAX_VALUE;
        for (ChannelReader reader : readers) {
            oldest = reader.conflates ? oldest : Math.min(oldest, reader.oldestNeeded());
        }
        return oldest;
    }

    public long oldestTombstoneNeeded() {
        long oldest = commits.committedTombstones();
        for (ChannelReader reader : readers) {
            oldest = reader.cursor == null ? oldest : Math.min(oldest, reader.cursor.nextTombstone());
        }
        return oldest;
    }

    void closeSlowest(LinkError error) {
        Collections.min(readers, Comparator.comparingLong(ChannelReader::oldestNeeded))
                .link
                .close(error);
    }

    public void closeAll(LinkError error) {
        List.copyOf(readers).forEach(reader -> reader.link.close(error));
    }

    public Stream<LinkFigures> figures() {
        return readers.stream().map(ChannelReader::figures);
    }
}
