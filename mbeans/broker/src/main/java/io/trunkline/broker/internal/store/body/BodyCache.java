package io.trunkline.broker.internal.store.body;

import io.trunkline.broker.internal.state.EventLog;
import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.runtime.StoreMemory;
import io.trunkline.broker.spi.model.Keying;
import io.trunkline.broker.spi.model.StoreSettings.StoreType;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides which bodies stay in memory. The newest are cached beside their copy on disk. While memory is short, the
 * oldest of a mixed store's non-durable events are paged to the journal, so that their publishers need not stop. One
 * batch is on its way at a time, and its bodies stay in memory until it is written.
 */
public final class BodyCache {
    private static final long MOST_BATCH_BYTES = 8 << 20;

    /** The newest bodies that stay in memory beside their copy on disk, while anyone is there to get them. */
    private static final long CACHE_BYTES = 8 << 20;

    private final StoreState state;
    private final CommitBatcher commits;
    private final StoreMemory memory;
    private final EventLog events;
    private final List<Long> batch = new ArrayList<>(0);
    private long pagedThrough;
    private boolean written;
    private int holders;

    public BodyCache(StoreState state, CommitBatcher commits, StoreMemory memory) {
        this.state = state;
        this.commits = commits;
        this.memory = memory;
        events = state.events;
    }

    public boolean canPage() {
        return state.settings().type() == StoreType.MIXED
                && commits.diskProblem().isEmpty();
    }

    /** From half of the budget on the large stores page, and once memory is tight the small ones too. */
    private boolean isDue() {
        MemoryBudget budget = memory.budget();
        long limit = budget.limitBytes();
        return events.pageableBytes() > limit / 4096
                && budget.usedBytes() > limit / 2
                && (events.pageableBytes() > limit / 32 || budget.isTight())
                && canPage();
    }

    public void pageOut() {
        if (written && holders == 0) {
            batch.stream()
                    .map(events::find)
                    .filter(it -> it != null && it.isPaged())
                    .forEach(events::dropBody);
            batch.clear();
            written = false;
            memory.recharge(0);
        }
        if (!batch.isEmpty() || !isDue()) {
            return;
        }
        long bytesLeft = Math.min(MOST_BATCH_BYTES, memory.budget().limitBytes() / 16);
        for (EventSlot event;
                bytesLeft > 0
                        && (event = events.after(pagedThrough)) != null
                        && event.id() <= commits.committedId(); ) {
            pagedThrough = event.id();
            if (!event.isOnDisk() && !event.isPaged() && !event.isReplaced() && !event.isDeparting()) {
                bytesLeft -= event.size();
                batch.add(event.id());
                commits.apply(new StoreRecord.PageOut(event.id()));
            }
        }
        if (!batch.isEmpty()) {
            commits.afterSync(() -> written = true);
        }
    }

    /** While anyone does, no body leaves memory: a prepared transaction could not wait for one to be read back. */
    public void hold(int moreHolders) {
        holders += moreHolders;
    }

    public void shrink(boolean attended) {
        Keying keying = state.settings().keying();
        boolean wanted = (attended || keying.merge()) && !memory.budget().isTight();
        long bytes = keying.isKeyed() ? memory.historyBytes() : CACHE_BYTES;
        if (holders == 0) {
            events.shrinkCache(wanted ? bytes : 0, commits.committedId());
        }
    }
}
