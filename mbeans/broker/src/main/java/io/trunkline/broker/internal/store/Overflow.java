package io.trunkline.broker.internal.store;

import io.trunkline.base.spi.log.LogThrottle;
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

    private final Store store;
    private long lastNeeded;
    private long neededSinceMillis;
    private final LogThrottle warnings = new LogThrottle(Duration.ofMinutes(1));

    Overflow(Store store) {
        this.store = store;
    }

    /** Returns whether it closed any. Those who need no event up to {@code releasedThrough} are not behind for those. */
    boolean closeOne(long releasedThrough) {
        long behind = store.commits.committedId() - releasedThrough;
        if (releasedThrough != lastNeeded || behind == 0) {
            lastNeeded = releasedThrough;
            neededSinceMillis = store.monotonicMillis();
        }
        boolean telling = behind > LEAST_BACKLOG_EVENTS;
        if (isTooMuch(behind, telling) && (telling || store.monotonicMillis() - neededSinceMillis > STALLED_MILLIS)) {
            store.readers.closeSlowest(error(behind));
            return true;
        }
        Optional<Feed> slowest = store.feeds.hasConsumers() ? store.feeds.slowestPassing() : Optional.empty();
        slowest = slowest.filter(feed -> feed.size() > LEAST_BACKLOG_EVENTS && isTooMuch(feed.size(), true));
        slowest.ifPresent(feed -> feed.consumers.closeAll(error(feed.size())));
        return slowest.isPresent();
    }

    /** Durable subscriptions may account for the rest of the events, and their share is nobody else's fault. */
    private boolean isTooMuch(long events, boolean bounded) {
        double share = Math.min(1, (double) events / Math.max(1, store.state.events.size()));
        long mostBytes =
                Math.min(MOST_BACKLOG_BYTES, store.surroundings.memory().limitBytes() / 4);
        return (bounded && share * (store.state.heapBytes() + store.state.events.pagedBytes()) > mostBytes)
                || (2 * share > 1 && store.lacksMemory());
    }

    private LinkError error(long behind) {
        store.tally.overflows++;
        if (warnings.admits(this, store.monotonicMillis())) {
            LOG.log(
                    Level.WARNING,
                    () -> store.label() + " closes a subscriber that has fallen " + behind
                            + " events behind, and will miss them; it has closed " + store.tally.overflows + " so far");
        }
        return LinkError.overLimit("this subscriber of " + store.label() + " has fallen " + behind
                + " events behind, and the channel keeps no more for it; read and settle faster,"
                + " or create a channel that stores its events");
    }
}
