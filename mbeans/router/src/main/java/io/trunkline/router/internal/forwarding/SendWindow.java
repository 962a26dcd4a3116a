package io.trunkline.router.internal.forwarding;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.link.ByteWindow;
import io.trunkline.router.internal.batch.BatchMemory;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The credit and the memory of a client that sends to a routed address. */
final class SendWindow {
    static final int MOST_UNSETTLED = 2048;

    private final MemoryBudget memory;
    private final ByteWindow window;
    private final AtomicLong heldBytes = new AtomicLong();
    private long freedBytes;

    private int credit;
    private int unsettled;

    SendWindow(MemoryBudget memory) {
        this.memory = memory;
        window = new ByteWindow(memory);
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

    /** From any thread. */
    boolean isKept() {
        return window.isKept(heldBytes.get());
    }

    void used(Message message) {
        window.used(BatchMemory.costOf(message));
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

        int more = wanted ? (int) Math.max(0, Math.min(window.credit(held), MOST_UNSETTLED - unsettled) - credit) : 0;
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
