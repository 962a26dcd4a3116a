package io.trunkline.broker.internal.state;

import io.trunkline.broker.internal.format.EventTraits;
import io.trunkline.messaging.spi.message.Message;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The index of up to 1,024 events, in columns. A removed event leaves a hole, until holes are most of the page. */
final class EventPage {
    private static final int MOST_SLOTS = 1024;
    private static final byte PRESENT = 1;
    private static final int FIRST_SLOTS = 16;
    private static final int LEAST_SLOTS_TO_COMPACT = 16;

    final long baseId;
    final long baseMillis;
    int[] idSteps = new int[FIRST_SLOTS];
    int[] timeSteps = new int[FIRST_SLOTS];
    int[] sizes = new int[FIRST_SLOTS];
    byte[] flags = new byte[FIRST_SLOTS];
    int used;
    int live;

    /** No event of this page that has yet to be seen expiring does so before this. */
    long soonestExpiryMillis = Long.MAX_VALUE;

    final SparseColumn<Message> bodies = new SparseColumn<>();
    final SparseColumn<MergedDelta> changes = new SparseColumn<>();

    /** Only those that restrict. */
    final SparseColumn<EventTraits> traits = new SparseColumn<>();

    /** An event's entries in {@link KeyIndex}; once it is replaced, the id of its successor. */
    final SparseColumn<Object> keys = new SparseColumn<>();

    private long @Nullable [] expiries;
    private int @Nullable [] holders;

    /** As differences from the default. */
    private byte @Nullable [] priorities;

    private int firstLive;

    EventPage(long baseId, long baseMillis) {
        this.baseId = baseId;
        this.baseMillis = baseMillis;
    }

    boolean takes(long id, long storedAtMillis) {
        return used < MOST_SLOTS
                && id - baseId <= Integer.MAX_VALUE
                && storedAtMillis - baseMillis <= Integer.MAX_VALUE;
    }

    int append(long id, long storedAtMillis, long expiresAtMillis, int size) {
        if (used == flags.length) {
            resize(Math.min(MOST_SLOTS, 4 * used));
        }
        idSteps[used] = (int) (id - baseId);
        timeSteps[used] = (int) (storedAtMillis - baseMillis);
        sizes[used] = size;
        flags[used] = PRESENT;
        if (expiresAtMillis != 0) {
            expiries = expiries == null ? new long[flags.length] : expiries;
            soonestExpiryMillis = Math.min(soonestExpiryMillis, expiresAtMillis);
        }
        if (expiries != null) {
            expiries[used] = expiresAtMillis;
        }
        live++;
        return used++;
    }

    private void resize(int slots) {
        idSteps = Arrays.copyOf(idSteps, slots);
        timeSteps = Arrays.copyOf(timeSteps, slots);
        sizes = Arrays.copyOf(sizes, slots);
        flags = Arrays.copyOf(flags, slots);
        expiries = expiries == null ? null : Arrays.copyOf(expiries, slots);
        holders = holders == null ? null : Arrays.copyOf(holders, slots);
        priorities = priorities == null ? null : Arrays.copyOf(priorities, slots);
    }

    long lastId() {
        return baseId + idSteps[used - 1];
    }

    /** The first event with this id or a higher one, or -1. */
    int ceiling(long id) {
        long step = Math.max(0, id - baseId);
        if (step > idSteps[used - 1]) {
            return -1;
        }
        long guess = step - idSteps[0];
        int index = guess >= 0 && guess < used && idSteps[(int) guess] == step
                ? (int) guess
                : Arrays.binarySearch(idSteps, 0, used, (int) step);
        for (index = Math.max(firstLive, index < 0 ? -index - 1 : index); index < used; index++) {
            if (flags[index] != 0) {
                return index;
            }
        }
        return -1;
    }

    long expiry(int index) {
        return expiries == null ? 0 : expiries[index];
    }

    int holders(int index) {
        return holders == null ? 0 : holders[index];
    }

    void addHolders(int index, int more) {
        holders = holders == null ? new int[flags.length] : holders;
        holders[index] += more;
    }

    int priority(int index) {
        return Message.DEFAULT_PRIORITY + (priorities == null ? 0 : priorities[index]);
    }

    void setTraits(int index, EventTraits given) {
        if (given.priority() != Message.DEFAULT_PRIORITY) {
            priorities = priorities == null ? new byte[flags.length] : priorities;
            priorities[index] = (byte) (given.priority() - Message.DEFAULT_PRIORITY);
        }
        if (given.restricts()) {
            traits.set(index, given, flags.length);
        }
    }

    void dropBody(int index) {
        bodies.set(index, null, flags.length);
        changes.set(index, null, flags.length);
    }

    void remove(int index) {
        dropBody(index);
        traits.set(index, null, flags.length);
        keys.set(index, null, flags.length);
        flags[index] = 0;
        live--;
        while (firstLive < used && flags[firstLive] == 0) {
            firstLive++;
        }
        if (live > 0 && used >= LEAST_SLOTS_TO_COMPACT && live < used / 4) {
            compact();
        }
    }

    private void compact() {
        List<SparseColumn<?>> extras = List.of(bodies, changes, traits, keys);
        int to = 0;
        for (int from = firstLive; from < used; from++) {
            if (flags[from] != 0) {
                for (SparseColumn<?> column : extras) {
                    column.move(from, to);
                }
                move(from, to++);
            }
        }
        used = to;
        firstLive = 0;
        resize(used);
        extras.forEach(column -> column.shrink(used));
    }

    private void move(int from, int to) {
        idSteps[to] = idSteps[from];
        timeSteps[to] = timeSteps[from];
        sizes[to] = sizes[from];
        flags[to] = flags[from];
        if (expiries != null) {
            expiries[to] = expiries[from];
        }
        if (holders != null) {
            holders[to] = holders[from];
        }
        if (priorities != null) {
            priorities[to] = priorities[from];
        }
    }
}
