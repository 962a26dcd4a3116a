package io.trunkline.router.internal.forwarding;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.router.internal.batch.BatchMemory;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The credit of a client that sends. Credit counts messages where bytes must be bounded, so it is the free bytes over
 * the size of recent messages.
 */
final class SendWindow {
    static final int MOST_UNSETTLED = 2048;
    static final long TIGHT_BYTES = 64 << 10;

    /** Until a message has shown what sizes to expect. */
    private static final int FIRST_CREDIT = 32;

    private static final long MOST_BYTES = 4 << 20;

    private final MemoryBudget memory;
    private final long windowBytes;
    private final AtomicLong heldBytes = new AtomicLong();
    private long freedBytes;
    private int typicalBytes;
    private int credit;
    private int unsettled;

    SendWindow(MemoryBudget memory) {
        this.memory = memory;
        windowBytes = Math.min(MOST_BYTES, memory.limitBytes() / 32);
    }

    /** From any thread, before the messages are handed to the core. */
    void charge(List<Message> messages) {
        long bytes = 0;
        for (Message message : messages) {
            bytes += BatchMemory.costOf(message);
        }
        heldBytes.addAndGet(bytes);
        memory.charge(bytes);
    }

    /** From any thread. It is not so once messages have grown far beyond the size that their credit was given for. */
    boolean isKept() {
        return heldBytes.get() < 2 * windowBytes;
    }

    void used(Message message) {
        typicalBytes = Math.max(BatchMemory.costOf(message), typicalBytes - typicalBytes / 8);
        credit = Math.max(0, credit - 1);
        unsettled++;
    }

    void skipped(int messages) {
        credit -= Math.min(credit, messages);
    }

    void freed(int bytes) {
        freedBytes += bytes;
    }

    void settled() {
        unsettled--;
    }

    /** Gives back what is freed, and returns the further credit that there is room for. */
    int grant(boolean wanted) {
        long held = heldBytes.addAndGet(-freedBytes);
        if (freedBytes != 0) {
            memory.charge(-freedBytes);
            freedBytes = 0;
        }
        long room = (memory.isTight() ? Math.min(windowBytes, TIGHT_BYTES) : windowBytes) - held;
        long fitting = typicalBytes == 0 ? FIRST_CREDIT : Math.max(held == 0 ? 1 : 0, room / typicalBytes);
        int more = wanted ? (int) Math.max(0, Math.min(fitting, MOST_UNSETTLED - unsettled) - credit) : 0;
        credit += more;
        return more;
    }

    int credit() {
        return credit;
    }

    int unsettled() {
        return unsettled;
    }
}
