package io.trunkline.broker.internal.store.keys;

import io.trunkline.broker.internal.state.EventSlot;
import io.trunkline.broker.internal.state.StoreRecord;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.internal.state.Tombstones;
import io.trunkline.broker.internal.store.commit.CommitBatcher;
import io.trunkline.broker.internal.store.runtime.StoreMemory;
import java.util.Deque;
import java.util.function.LongSupplier;

/** Keeps a keyed channel's replaced events and tombstones for as long as its subscribers need them. */
public record KeyHistory(
        StoreState state,
        CommitBatcher commits,
        StoreMemory memory,
        LongSupplier oldestReplacedNeeded,
        LongSupplier oldestTombstoneNeeded) {
    /** Lets go of replaced events and tombstones that every subscriber has had, or that are too many. */
    public void sweep() {
        Deque<Long> replaced = state.replaced;
        long needed = replaced.isEmpty() ? 0 : oldestReplacedNeeded.getAsLong();
        long mostBytes = replaced.isEmpty() ? 0 : memory.historyBytes();
        for (; !replaced.isEmpty(); replaced.remove()) {
            EventSlot event = state.events.find(replaced.element());
            if (event == null) {
                continue;
            }
            boolean wanted = event.id() >= needed || event.replacedBy() > commits.committedId();
            if (wanted && state.events.replacedBytes() <= mostBytes) {
                break;
            }
            commits.apply(new StoreRecord.Remove(event.id()));
        }
        Tombstones tombstones = state.keys.tombstones;
        if (tombstones.canTrim()) {
            boolean tight = memory.budget().isTight();
            tombstones.trim(tight ? Long.MAX_VALUE : oldestTombstoneNeeded.getAsLong());
        }
    }
}
