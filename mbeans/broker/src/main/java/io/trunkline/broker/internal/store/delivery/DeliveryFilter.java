package io.trunkline.broker.internal.store.delivery;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.internal.state.EventLog;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.IdOrder;
import io.trunkline.broker.internal.state.IdSet;
import io.trunkline.broker.internal.store.body.BodyLoader;
import io.trunkline.broker.internal.store.body.DeliveryBatch;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.selector.Selector;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Tells which events one link is to get, by its user and selector. Bodies on disk are read ahead in batches. */
public final class DeliveryFilter {
    private static final int AHEAD_EVENTS = 1_024;
    private static final int AHEAD_BYTES = 1 << 20;

    /** After this many events that the selector passes over, the lane's other work has its turn. */
    private static final int MOST_IN_A_ROW = 2_000;

    /** {@code PENDING} means that the link is woken when it is worth asking again. */
    public enum Verdict {
        WANTED,
        UNWANTED,
        PENDING
    }

    private final EventLog events;
    private final StoreTurns turns;
    private final BodyLoader loader;
    private final DeliveryLink link;
    private final String user;
    private final @Nullable Selector selector;
    private final LongFunction<DeliveryAttempts> attempts;
    private Map<Long, Boolean> readAhead = Map.of();
    private boolean pending;
    private int unwantedInARow;

    DeliveryFilter(
            EventLog events,
            StoreTurns turns,
            BodyLoader loader,
            DeliveryLink link,
            String user,
            @Nullable Selector selector,
            LongFunction<DeliveryAttempts> attempts) {
        this.events = events;
        this.turns = turns;
        this.loader = loader;
        this.link = link;
        this.user = user;
        this.selector = selector;
        this.attempts = attempts;
    }

    /** If its body must be read, so are those of the events that follow. */
    public Verdict judge(EventSlot event, IdOrder following) {
        if (!event.isFor(user)) {
            return Verdict.UNWANTED;
        }
        if (selector == null) {
            return Verdict.WANTED;
        }
        if (pending) {
            return Verdict.PENDING;
        }
        Message body = event.body();
        Boolean wanted = body == null ? readAhead.get(event.id()) : Boolean.valueOf(matches(event.id(), body));
        if (wanted == null) {
            read(event.id(), following);
            return Verdict.PENDING;
        }
        unwantedInARow = wanted ? 0 : unwantedInARow + 1;
        if (unwantedInARow >= MOST_IN_A_ROW) {
            pending = true;
            turns.execute(this::resume);
        }
        return wanted ? Verdict.WANTED : Verdict.UNWANTED;
    }

    private boolean matches(long eventId, Message body) {
        return requireNonNull(selector).matches(body, attempts.apply(eventId).deliveries());
    }

    private void read(long firstId, IdOrder following) {
        var bodies = new DeliveryBatch();
        long eventId = firstId;
        for (int left = AHEAD_EVENTS; left > 0 && eventId != IdSet.NONE && bodies.bytes() < AHEAD_BYTES; left--) {
            EventSlot event = events.find(eventId);
            if (event != null && event.body() == null) {
                bodies.add(event, 0, turns.nowMillis());
            }
            eventId = following.after(eventId);
        }
        pending = true;
        loader.load(
                bodies,
                () -> {
                    readAhead = new HashMap<>();
                    bodies.deliveries().forEach(it -> readAhead.put(it.eventId(), matches(it.eventId(), it.message())));
                    resume();
                },
                link::failed);
    }

    /** Its delivery count has changed, which a selector can ask about. */
    public void forget(long eventId) {
        if (!readAhead.isEmpty()) {
            readAhead.remove(eventId);
        }
    }

    private void resume() {
        pending = false;
        unwantedInARow = 0;
        link.source.wake();
    }

    public boolean isPending() {
        return pending;
    }
}
