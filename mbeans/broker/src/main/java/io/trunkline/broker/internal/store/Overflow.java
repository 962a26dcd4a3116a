package io.trunkline.broker.internal.store;

import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;

/** Closes the subscribers for whom a channel that stores nothing of its own would have to keep too much. */
final class Overflow {
    private static final System.Logger LOG = System.getLogger(Overflow.class.getName());
    private static final long MOST_BACKLOG_BYTES = 256 << 20;

    /** A few large events do not show that a subscriber is slow, unless it stands still while memory is tight. */
    private static final int LEAST_BACKLOG_EVENTS = 16;

    private static final long STALLED_MILLIS = 3_000;

    private final StoreState state;
    private final StoreTurns turns;
    private final Commits commits;
    private final StoreMemory memory;
    private final Tally tally;
    private final Retention retention;
    private final Readers readers;
    private final Feeds feeds;
    private long lastNeeded;
    private long neededSinceMillis;
    private final LogThrottle warnings = new LogThrottle(Duration.ofMinutes(1));

    Overflow(
            StoreState state,
            StoreTurns turns,
            Commits commits,
            StoreMemory memory,
            Tally tally,
            Retention retention,
            Readers readers,
            Feeds feeds) {
        this.state = state;
        this.turns = turns;
        this.commits = commits;
        this.memory = memory;
        this.tally = tally;
        this.retention = retention;
        this.readers = readers;
        this.feeds = feeds;
    }

    /** Drops the events that every subscriber has had, and closes subscribers until what is left fits. */
    void trim() {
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
        Optional<Feed> slowest = feeds.hasConsumers() ? feeds.slowestPassing() : Optional.empty();
        slowest = slowest.filter(feed -> feed.size() > LEAST_BACKLOG_EVENTS && isTooMuch(feed.size(), true));
        slowest.ifPresent(feed -> feed.consumers.closeAll(error(feed.size())));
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
        tally.overflows++;
        if (warnings.admits(this, turns.monotonicMillis())) {
            LOG.log(
                    Level.WARNING,
                    () -> state.label() + " closes a subscriber that has fallen " + behind
                            + " events behind, and will miss them; it has closed " + tally.overflows + " so far");
        }
        return LinkError.overLimit("this subscriber of " + state.label() + " has fallen " + behind
                + " events behind, and the channel keeps no more for it; read and settle faster,"
                + " or create a channel that stores its events");
    }
}
