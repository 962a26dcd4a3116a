package io.trunkline.broker.internal.store.channel;

import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.retention.Retention;
import io.trunkline.broker.internal.store.runtime.StoreCounters;
import io.trunkline.broker.internal.store.runtime.StoreMemory;
import io.trunkline.broker.internal.store.runtime.StoreTurns;
import io.trunkline.broker.internal.store.subscription.ChannelSubscriptions;
import io.trunkline.broker.internal.store.subscription.SharedSubscription;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;

/** Closes the subscribers for whom a channel that stores nothing of its own would have to keep too much. */
public final class SlowSubscriberLimit {
    private static final System.Logger LOG = System.getLogger(SlowSubscriberLimit.class.getName());
    private static final long MOST_BACKLOG_BYTES = 256 << 20;

    /** A few large events do not show that a subscriber is slow, unless it stands still while memory is tight. */
    private static final int LEAST_BACKLOG_EVENTS = 16;

    private static final long STALLED_MILLIS = 3_000;

    private final StoreState state;
    private final StoreTurns turns;
    private final CommitBatcher commits;
    private final StoreMemory memory;
    private final StoreCounters counters;
    private final Retention retention;
    private final ChannelReaders readers;
    private final ChannelSubscriptions subscriptions;
    private long lastNeeded;
    private long neededSinceMillis;
    private final LogThrottle warnings = new LogThrottle(Duration.ofMinutes(1));

    public SlowSubscriberLimit(
            StoreState state,
            StoreTurns turns,
            CommitBatcher commits,
            StoreMemory memory,
            StoreCounters counters,
            Retention retention,
            ChannelReaders readers,
            ChannelSubscriptions subscriptions) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.memory = memory;
        this.counters = counters;
        this.retention = retention;
        this.readers = readers;
        this.subscriptions = subscriptions;
    }

    /** Drops the events that every subscriber has had, and closes subscribers until what is left fits. */
    public void trim() {
        long passedByAll;
        do {
            passedByAll = Math.max(retention.releasedThrough(), readers.oldestNeeded() - 1);
            retention.release(Math.min(passedByAll, readers.oldestNeededOnReturn() - 1), readers.isEmpty());
        } while (closeOne(passedByAll));
    }

    /** Returns whether it closed any. Those who need no event up to {@code releasedThrough} are not behind for those. */
    private boolean closeOne(long releasedThrough) {
        long behind = commits.committedId() - releasedThrough;
        if (releasedThrough != lastNeeded || behind == 0) {
            lastNeeded = releasedThrough;
            neededSinceMillis = turns.monotonicMillis();
        }
        boolean telling = behind > LEAST_BACKLOG_EVENTS;
        if (isTooMuch(behind, telling) && (telling || turns.monotonicMillis() - neededSinceMillis > STALLED_MILLIS)) {
            readers.closeSlowest(error(behind));
            return true;
        }
        Optional<SharedSubscription> slowest =
                subscriptions.hasConsumers() ? subscriptions.slowestPassing() : Optional.empty();
        slowest = slowest.filter(
                subscription -> subscription.size() > LEAST_BACKLOG_EVENTS && isTooMuch(subscription.size(), true));
        slowest.ifPresent(subscription -> subscription.consumers.closeAll(error(subscription.size())));
        return slowest.isPresent();
    }

    /** Durable subscriptions may account for the rest of the events, and their share is nobody else's fault. */
    private boolean isTooMuch(long events, boolean bounded) {
        double share = Math.min(1, (double) events / Math.max(1, state.events.size()));
        long mostBytes = Math.min(MOST_BACKLOG_BYTES, memory.budget().limitBytes() / 4);
        return (bounded && share * (state.heapBytes() + state.events.pagedBytes()) > mostBytes)
                || (2 * share > 1 && memory.isShort());
    }

    private LinkError error(long behind) {
        counters.overflows++;
        if (warnings.admits(this, turns.monotonicMillis())) {
            LOG.log(
                    Level.WARNING,
                    () -> state.label() + " closes a subscriber that has fallen " + behind
                            + " events behind, and will miss them; it has closed " + counters.overflows + " so far");
        }
        return LinkError.overLimit("this subscriber of " + state.label() + " has fallen " + behind
                + " events behind, and the channel keeps no more for it; read and settle faster,"
                + " or create a channel that stores its events");
    }
}
