package io.trunkline.router.internal.batch;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.link.HeapFootprint;

/** Sums what the core takes and frees during a batch of actions, so that the node's shared budget changes only once. */
public final class BatchMemory {
    /** The objects that go with a message's bytes. */
    public static final int MESSAGE_OVERHEAD_BYTES = HeapFootprint.OBJECT_BYTES;

    private final MemoryBudget budget;
    private long unchargedBytes;

    public BatchMemory(MemoryBudget budget) {
        this.budget = budget;
    }

    public static int costOf(Message message) {
        return message.size() + MESSAGE_OVERHEAD_BYTES;
    }

    /** It does not count the charges of the current batch yet. */
    public MemoryBudget budget() {
        return budget;
    }

    public void charge(long bytes) {
        unchargedBytes += bytes;
    }

    public void flush() {
        if (unchargedBytes != 0) {
            budget.charge(unchargedBytes);
            unchargedBytes = 0;
        }
    }
}
