package io.trunkline.broker.internal.store.queue;

import io.trunkline.broker.internal.state.DeliveryWatermarks;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps {@link DeliveryWatermarks} synced ahead of what goes out, so that whatever may come again after a crash is marked as
 * redelivered. A delivery that the synced marks do not cover waits for the next commit. On a local store the marks run
 * ahead while events flow fast, so that few have to; they fall back within two ticks.
 */
final class WatermarkWriter {
    /** From this many dispatches in one tick, the marks run ahead by as far as they came in that tick. */
    private static final int BRISK_DISPATCHES = 4;

    /**
     * A burst of this many events does not wait for the end of its tick. Its consumer would fall behind the cache
     * meanwhile, and then be served from the disk.
     */
    private static final int BURST_EVENTS = 256;

    private static final int BURST_LEAD_FACTOR = 8;
    private static final int MOST_BURST_LEAD = 16_384;

    /** The marks of one priority. */
    private static final class Mark {
        long sent;
        long synced;
        long firstOfTick;
        long lead;
        long anticipated;
    }

    private final DeliveryWatermarks watermarks;
    private final CommitBatcher commits;
    private final boolean clustered;
    private final Map<Integer, Mark> marks = new HashMap<>(0);
    private boolean sentAny;
    private boolean uncovered;
    private int dispatches;

    /** Rises when marks fall back, which voids the higher ones that are still being synced. */
    private long generation;

    WatermarkWriter(DeliveryWatermarks watermarks, CommitBatcher commits, boolean clustered) {
        this.watermarks = watermarks;
        this.commits = commits;
        this.clustered = clustered;
    }

    /** For an event that will still wait for its consumers after a crash. */
    void add(EventSlot event) {
        int priority = event.priority();
        if (clustered) {
            // Nothing leaves before a majority knows of it, so a deposed leader hands out nothing.
            watermarks.raise(priority, event.id());
            uncovered = true;
            return;
        }
        Mark mark = markOf(priority);
        mark.sent = Math.max(mark.sent, event.id());
        mark.firstOfTick = mark.firstOfTick == 0 ? mark.sent : mark.firstOfTick;
        long burst = mark.sent - mark.firstOfTick;
        if (dispatches > 0 && burst >= BURST_EVENTS) {
            mark.lead = Math.max(mark.lead, Math.min(BURST_LEAD_FACTOR * burst, MOST_BURST_LEAD));
        }
        if (event.id() > mark.synced || event.id() + mark.lead / 2 > watermarks.through(priority)) {
            watermarks.raise(priority, event.id() + mark.lead);
        }
        uncovered |= event.id() > mark.synced;
        sentAny = true;
    }

    private Mark markOf(int priority) {
        return marks.computeIfAbsent(priority, unused -> new Mark());
    }

    /** Marks a new event in the batch that stores it, since a consumer waits for it. That saves a second sync. */
    void anticipate(EventSlot event) {
        if (!clustered && event.id() > watermarks.through(event.priority())) {
            Mark mark = markOf(event.priority());
            mark.anticipated = event.id();
            watermarks.raise(event.priority(), event.id() + mark.lead);
            write();
        }
    }

    /** Ends a dispatch. Returns whether its deliveries must wait for this turn's batch. */
    boolean finishDispatch() {
        write();
        dispatches += sentAny ? 1 : 0;
        sentAny = false;
        boolean wait = uncovered;
        uncovered = false;
        return wait;
    }

    private void write() {
        if (watermarks.write(commits.changes()) && !clustered) {
            long current = generation;
            marks.forEach((priority, mark) -> {
                long through = watermarks.through(priority);
                commits.afterSync(() -> mark.synced = current == generation ? through : mark.synced);
            });
        }
    }

    void tick() {
        boolean brisk = dispatches >= BRISK_DISPATCHES;
        dispatches = 0;
        marks.forEach((priority, mark) -> {
            mark.lead = brisk && mark.firstOfTick != 0 ? mark.sent - mark.firstOfTick + 1 : 0;
            mark.firstOfTick = 0;
            if (mark.lead == 0) {
                lower(priority, mark, mark.anticipated > commits.committedId() ? mark.anticipated : mark.sent);
            }
        });
        watermarks.write(commits.changes());
    }

    /** No consumer is left, so the marks fall back at once. */
    void pause() {
        dispatches = 0;
        marks.values().forEach(mark -> mark.anticipated = 0);
        tick();
    }

    /** At an orderly stop, each event that a consumer has had carries its own count. */
    void clear() {
        marks.forEach((priority, mark) -> lower(priority, mark, 0));
        watermarks.write(commits.changes());
    }

    private void lower(int priority, Mark mark, long eventId) {
        long before = watermarks.through(priority);
        watermarks.lower(priority, eventId);
        generation += watermarks.through(priority) < before ? 1 : 0;
        mark.synced = Math.min(mark.synced, watermarks.through(priority));
    }
}
