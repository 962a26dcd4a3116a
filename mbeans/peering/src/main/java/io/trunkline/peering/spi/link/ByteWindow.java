package io.trunkline.peering.spi.link;

import io.trunkline.messaging.spi.runtime.MemoryBudget;

/** Bounds a sender's bytes although credit counts messages: its credit is the free bytes over the size of recent messages. */
public final class ByteWindow {
    /** The window while memory is tight. */
    public static final long TIGHT_BYTES = 64 << 10;

    /** Until a message has shown what sizes to expect. */
    private static final int FIRST_CREDIT = 32;

    private static final long MOST_BYTES = 4 << 20;

    private final MemoryBudget memory;
    private final long windowBytes;
    private long typicalBytes;

    public ByteWindow(MemoryBudget memory) {
        this.memory = memory;
        windowBytes = Math.min(MOST_BYTES, memory.limitBytes() / 32);
    }

    public void used(long messageBytes) {
        typicalBytes = Math.max(messageBytes, typicalBytes - typicalBytes / 8);
    }

    /** How many more messages fit. */
    public long credit(long heldBytes) {
        long room = (memory.isTight() ? Math.min(windowBytes, TIGHT_BYTES) : windowBytes) - heldBytes;
        return typicalBytes == 0 ? FIRST_CREDIT : Math.max(heldBytes == 0 ? 1 : 0, room / typicalBytes);
    }

    /** From any thread. It is not so once messages have grown far beyond the size that their credit was given for. */
    public boolean isKept(long heldBytes) {
        return heldBytes < 2 * windowBytes;
    }
}
