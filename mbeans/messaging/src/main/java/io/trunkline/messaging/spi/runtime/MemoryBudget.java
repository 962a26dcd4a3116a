package io.trunkline.messaging.spi.runtime;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The bytes that messages and their indexes take on a node. Whoever keeps some charges them here, and whoever can stop
 * taking more asks first. Charge per batch: every lane writes this one counter.
 */
public final class MemoryBudget {
    private final AtomicLong usedBytes = new AtomicLong();
    private volatile long limitBytes;

    public MemoryBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** A negative amount gives bytes back. */
    public void charge(long bytes) {
        usedBytes.addAndGet(bytes);
    }

    /** Charges only if that stays within the limit. */
    public boolean tryCharge(long bytes) {
        long limit = limitBytes;
        long before = usedBytes.getAndUpdate(used -> used + bytes <= limit ? used + bytes : used);
        return before + bytes <= limit;
    }

    /** Backlogs stop growing here, which leaves the rest for messages in transit and for stores that hold little. */
    public boolean isTight() {
        return isTightWithout(0);
    }

    public boolean isTightWithout(long bytes) {
        return usedBytes.get() - bytes >= limitBytes / 4 * 3;
    }

    public boolean isSpent() {
        return usedBytes.get() >= limitBytes;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    public long limitBytes() {
        return limitBytes;
    }

    /** What has been charged stays charged. */
    public void setLimitBytes(long bytes) {
        limitBytes = bytes;
    }
}
