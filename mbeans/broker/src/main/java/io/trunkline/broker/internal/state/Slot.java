package io.trunkline.broker.internal.state;

import io.trunkline.messaging.internal.message.Message;
import org.jspecify.annotations.Nullable;

/** A stored event's place in the index. It is valid until any event of the store is removed. */
public final class Slot {
    static final int ON_DISK = 2;

    /** Pushed out by the capacity. It can still go to whoever is waiting for it. */
    static final int EVICTED = 4;

    /** On its way to the dead event store. */
    static final int DEPARTING = 8;

    /** Known to the dispatcher alone, and so no part of the state that records decide. */
    private static final int HELD = 16;

    final Page page;
    final int index;

    Slot(Page page, int index) {
        this.page = page;
        this.index = index;
    }

    public long id() {
        return page.baseId + page.idSteps[index];
    }

    public long storedAtMillis() {
        return page.baseMillis + page.timeSteps[index];
    }

    /** By the message's own time to live; 0 for never. */
    public long expiresAtMillis() {
        return page.expiry(index);
    }

    public int size() {
        return page.sizes[index];
    }

    /** Null if it must be read from the journal. */
    public @Nullable Message body() {
        return page.body(index);
    }

    public boolean isOnDisk() {
        return has(ON_DISK);
    }

    public boolean isEvicted() {
        return has(EVICTED);
    }

    public boolean isDeparting() {
        return has(DEPARTING);
    }

    /** Whether a queue's consumer has it. */
    public boolean isHeld() {
        return has(HELD);
    }

    public void setHeld(boolean held) {
        page.flags[index] = (byte) (held ? page.flags[index] | HELD : page.flags[index] & ~HELD);
    }

    boolean has(int flags) {
        return (page.flags[index] & flags) != 0;
    }

    void set(int flag) {
        page.flags[index] = (byte) (page.flags[index] | flag);
    }
}
