package io.trunkline.broker.internal.store.runtime;

import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.messaging.spi.runtime.MemoryBudget;

/** One store's share of the node's memory budget. */
public final class StoreMemory {
    /** A store with less than this share of the budget goes on when others have made memory tight. */
    private static final int SMALL_SHARE = 32;

    private static final long MOST_HISTORY_BYTES = 64 << 20;

    private final StoreState state;
    private final MemoryBudget budget;
    private long chargedBytes;
    private long orphanedBytes;

    public StoreMemory(StoreState state, MemoryBudget budget) {
        this.state = state;
        this.budget = budget;
    }

    public MemoryBudget budget() {
        return budget;
    }

    public boolean isShort() {
        return isShortFor(0);
    }

    /** A message that has arrived is charged already, and must not wait for the memory that it takes itself. */
    public boolean isShortFor(long arrivedBytes) {
        if (state.heapBytes() <= budget.limitBytes() / SMALL_SHARE) {
            return false;
        }
        recharge(budget.limitBytes() / SMALL_SHARE);
        return budget.isTightWithout(arrivedBytes);
    }

    /** What a keyed channel may cache, and as much again for replaced events that subscribers have yet to get. */
    public long historyBytes() {
        return Math.min(MOST_HISTORY_BYTES, budget.limitBytes() / (budget.isTight() ? 64 : 8));
    }

    /** Counts waiting messages whose link has gone, and so no longer answers for their memory. */
    public void addOrphaned(long bytes) {
        orphanedBytes += bytes;
    }

    public void recharge(long toleranceBytes) {
        long heapBytes = state.heapBytes() + orphanedBytes;
        if (Math.abs(heapBytes - chargedBytes) > toleranceBytes) {
            budget.charge(heapBytes - chargedBytes);
            chargedBytes = heapBytes;
        }
    }

    /** The store has closed. */
    public void release() {
        if (chargedBytes != 0) {
            budget.charge(-chargedBytes);
            chargedBytes = 0;
        }
    }
}
