package io.trunkline.broker.internal.state;

import io.trunkline.messaging.internal.message.Message;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The index of up to 1,024 events, in columns. A removed event leaves a hole, until holes are most of the page. */
final class Page {
    static final int MOST_SLOTS = 1024;
    static final byte PRESENT = 1;
    private static final int FIRST_SLOTS = 16;
    private static final int LEAST_SLOTS_TO_COMPACT = 64;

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

    private long @Nullable [] expiries;
    private @Nullable Message @Nullable [] bodies;
    private int residents;
    private int firstLive;

    Page(long baseId, long baseMillis) {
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
        bodies = bodies == null ? null : Arrays.copyOf(bodies, slots);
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

    @Nullable
    Message body(int index) {
        return bodies == null ? null : bodies[index];
    }

    void keepBody(int index, Message body) {
        bodies = bodies == null ? new Message[flags.length] : bodies;
        bodies[index] = body;
        residents++;
    }

    void dropBody(int index) {
        if (bodies != null && bodies[index] != null) {
            bodies[index] = null;
            bodies = --residents == 0 ? null : bodies;
        }
    }

    void remove(int index) {
        dropBody(index);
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
        int to = 0;
        for (int from = firstLive; from < used; from++) {
            if (flags[from] != 0) {
                move(from, to++);
            }
        }
        used = to;
        firstLive = 0;
        resize(used);
    }

    private void move(int from, int to) {
        idSteps[to] = idSteps[from];
        timeSteps[to] = timeSteps[from];
        sizes[to] = sizes[from];
        flags[to] = flags[from];
        if (expiries != null) {
            expiries[to] = expiries[from];
        }
        if (bodies != null) {
            bodies[to] = bodies[from];
        }
    }
}
