package io.trunkline.broker.internal.state;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.format.EventTraits;
import io.trunkline.messaging.spi.message.Message;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A stored event's place in the index. It is valid until any event of the store is removed. */
public final class EventSlot {
    static final int ON_DISK = 2;

    /** Pushed out by the capacity. It can still go to whoever is waiting for it. */
    static final int EVICTED = 4;

    /** On its way to the dead-letter queue. */
    static final int DEPARTING = 8;

    /** Known to the dispatcher alone, and so no part of the state that records decide. */
    private static final int HELD = 16;

    /** Out of the journal, and only here for subscribers who were attached when its successor came. */
    static final int REPLACED = 32;

    /** Its body is in the journal to save memory, and a restart takes it away like any event in memory. */
    static final int PAGED = 64;

    final EventPage page;
    final int index;

    EventSlot(EventPage page, int index) {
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
        return page.bodies.get(index);
    }

    /** Null unless it was merged and its body has stayed in memory since. */
    public @Nullable MergedDelta change() {
        return page.changes.get(index);
    }

    public int priority() {
        return page.priority(index);
    }

    /** 0 for at once. */
    public long deliverAtMillis() {
        EventTraits traits = page.traits.get(index);
        return traits == null ? 0 : traits.deliverAtMillis();
    }

    /** Whether it is addressed to this user, or to all. */
    public boolean isFor(String user) {
        EventTraits traits = page.traits.get(index);
        return traits == null
                || traits.subjects().isEmpty()
                || traits.subjects().contains(user);
    }

    EventTraits traits() {
        EventTraits traits = page.traits.get(index);
        return traits != null ? traits : new EventTraits(priority(), 0, Set.of());
    }

    @Nullable
    Object keys() {
        return isReplaced() ? null : page.keys.get(index);
    }

    void setKeys(@Nullable Object entries) {
        page.keys.set(index, entries, page.flags.length);
    }

    public boolean isReplaced() {
        return has(REPLACED);
    }

    /** For one that {@link #isReplaced()}. */
    public long replacedBy() {
        return (Long) requireNonNull(page.keys.get(index));
    }

    /** Whether it counts towards the depth. */
    public boolean counts() {
        return !has(EVICTED | DEPARTING | REPLACED);
    }

    /** Whether a subscription waits for it, or a subscriber who will get it later. */
    public boolean isWanted() {
        return page.holders(index) > 0;
    }

    public void addHolders(int more) {
        page.addHolders(index, more);
    }

    public boolean isOnDisk() {
        return has(ON_DISK);
    }

    public boolean isPaged() {
        return has(PAGED);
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
