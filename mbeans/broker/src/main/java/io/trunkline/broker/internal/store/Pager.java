package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.EventLog;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreSettings.StoreType;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves the oldest bodies of a mixed store's non-durable events to the journal while memory is short, so that their
 * publishers need not stop. One batch is on its way at a time, and its bodies stay in memory until it is written.
 */
final class Pager {
    private static final long MOST_BATCH_BYTES = 8 << 20;

    private final Store store;
    private final EventLog events;
    private final List<Long> batch = new ArrayList<>(0);
    private long pagedThrough;
    private boolean written;

    Pager(Store store) {
        this.store = store;
        events = store.state.events;
    }

    boolean canPage() {
        return store.settings().type() == StoreType.MIXED
                && store.surroundings.journal().obstacle().isEmpty();
    }

    /** From half of the budget on the large stores page, and once memory is tight the small ones too. */
    private boolean isDue() {
        MemoryBudget memory = store.surroundings.memory();
        long limit = memory.limitBytes();
        return events.pageableBytes() > limit / 4096
                && memory.usedBytes() > limit / 2
                && (events.pageableBytes() > limit / 32 || memory.isTight())
                && canPage();
    }

    void pageOut() {
        if (written && !store.retention.isCacheHeld()) {
            batch.stream()
                    .map(events::find)
                    .filter(it -> it != null && it.isPaged())
                    .forEach(events::dropBody);
            batch.clear();
            written = false;
            store.recharge(0);
        }
        if (!batch.isEmpty() || !isDue()) {
            return;
        }
        long bytesLeft = Math.min(MOST_BATCH_BYTES, store.surroundings.memory().limitBytes() / 16);
        for (Slot event;
                bytesLeft > 0
                        && (event = events.after(pagedThrough)) != null
                        && event.id() <= store.commits.committedId(); ) {
            pagedThrough = event.id();
            if (!event.isOnDisk() && !event.isPaged() && !event.isReplaced() && !event.isDeparting()) {
                bytesLeft -= event.size();
                batch.add(event.id());
                store.commits.apply(new StoreRecord.PageOut(event.id()));
            }
        }
        if (!batch.isEmpty()) {
            store.commits.afterSync(() -> written = true);
        }
    }
}
