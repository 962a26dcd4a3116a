package io.trunkline.broker.internal.admin;

import io.trunkline.broker.StoresMXBean.Snooped;
import io.trunkline.broker.internal.format.EventTraits;
import io.trunkline.broker.internal.store.Store;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.security.spi.Caller;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Copies of the latest events of the stores that operators watch. A snoop is no subscriber: it takes no event from a
 * queue, keeps none in a channel, and holds no publisher back.
 */
final class Snoops {
    private static final int MOST_STORES = 16;
    private static final int MOST_EVENTS = 200;
    private static final int MOST_BYTES = 1 << 20;
    private static final long LEASE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Map<Store, Tap> taps = new HashMap<>();

    /** Those who watch one store share its tap, each at a position of their own. */
    private static final class Tap {
        private final Deque<Delivery> latest = new ArrayDeque<>();
        private long seen;
        private long bytes;
        /** Guarded by the snoops. */
        long readAtNanos;

        /** On the store's lane. Like a peek, it leaves out what is addressed to other users. */
        synchronized void add(Delivery event) {
            Set<String> subjects = EventTraits.subjectsOf(event.message());
            if (!subjects.isEmpty() && !subjects.contains(Caller.ADMIN)) {
                return;
            }
            seen++;
            latest.add(event);
            bytes += event.message().size();
            while (latest.size() > MOST_EVENTS || bytes > MOST_BYTES) {
                bytes -= latest.remove().message().size();
            }
        }

        /** Decodes outside the lock, which the lane needs. */
        Snooped read(long position) {
            long now;
            List<Delivery> kept;
            synchronized (this) {
                now = seen;
                kept = List.copyOf(latest);
            }
            // A position beyond this tap's is from an earlier one, whose lease ran out.
            long due = position < 0 ? 0 : position > now ? now : now - position;
            int given = (int) Math.min(due, kept.size());
            return new Snooped(
                    now,
                    due - given,
                    kept.stream()
                            .skip((long) kept.size() - given)
                            .map(EventText::describe)
                            .toList());
        }
    }

    Snooped read(Store store, long position) {
        return renew(store).read(position);
    }

    private synchronized Tap renew(Store store) {
        Tap tap = taps.get(store);
        if (tap == null) {
            if (taps.size() >= MOST_STORES) {
                throw new IllegalStateException(store.settings().label() + " cannot be snooped on while " + MOST_STORES
                        + " other stores are; end one of those snoops, and wait 10 s");
            }
            tap = new Tap();
            checkLater(store, tap, LEASE_NANOS);
            taps.put(store, tap);
            store.tap = tap::add;
        }
        tap.readAtNanos = System.nanoTime();
        return tap;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void checkLater(Store store, Tap tap, long nanos) {
        store.lane().schedule(() -> endIfUnread(store, tap), nanos, TimeUnit.NANOSECONDS);
    }

    private synchronized void endIfUnread(Store store, Tap tap) {
        long leftNanos = tap.readAtNanos + LEASE_NANOS - System.nanoTime();
        if (leftNanos > 0) {
            checkLater(store, tap, leftNanos);
        } else {
            store.tap = null;
            taps.remove(store);
        }
    }
}
