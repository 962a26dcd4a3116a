package io.trunkline.amqp.internal.transaction;

import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The share of the memory budget that a connection's open transactions hold. */
public final class TransactionMemory {
    private final MemoryBudget budget;
    private final AtomicLong listenerBytes;
    private long reservedBytes;

    /** The counter holds what all the listener's connections have reserved. */
    public TransactionMemory(MemoryBudget budget, AtomicLong listenerBytes) {
        this.budget = budget;
        this.listenerBytes = listenerBytes;
    }

    /**
     * Returns why there is no room for a message, if there is none. All connections share 3/8 of the memory budget, and
     * each may hold twice what it leaves free. So one alone gets a quarter of the budget, and none can take the last of it.
     */
    @Nullable
    LinkError reserve(long bytes) {
        long quarter = budget.limitBytes() / 4;
        long free = quarter + (quarter + 1) / 2 - listenerBytes.addAndGet(bytes);
        reservedBytes += bytes;
        if (reservedBytes <= 2 * free) {
            return null;
        }
        long most = Math.max(0, (free + reservedBytes) * 2 / 3);
        unreserve(bytes);
        return LinkError.overLimit("the open transactions of this connection may hold " + most
                + " bytes of the node's memory at present; commit more often, or give the node a larger heap");
    }

    void unreserve(long bytes) {
        reservedBytes -= bytes;
        listenerBytes.addAndGet(-bytes);
    }

    /** For messages that a store keeps until the discharge. A negative amount gives bytes back. */
    void charge(long bytes) {
        budget.charge(bytes);
    }
}
