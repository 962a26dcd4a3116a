package io.trunkline.router.internal.link;

import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Things that are numbered from 0 as they come, and taken out in any order. */
public final class UnsettledRing<T> {
    /** Gets what is taken out, and adds nothing meanwhile. */
    public interface Taker<T> {
        void take(long number, T item);
    }

    /** Those that would keep a mostly empty ring growing. */
    private final TreeMap<Long, T> stragglers = new TreeMap<>();

    private List<@Nullable T> ring = slots(2);
    private long oldest;
    private long next;
    private int inRing;

    private static <T> List<@Nullable T> slots(int count) {
        return new ArrayList<>(Collections.<@Nullable T>nCopies(count, null));
    }

    private int slot(long number) {
        return (int) number & (ring.size() - 1);
    }

    /** The number that the next one gets. */
    public long next() {
        return next;
    }

    public int size() {
        return inRing + stragglers.size();
    }

    public void add(T item) {
        if (next - oldest == ring.size()) {
            makeRoom();
        }
        ring.set(slot(next++), item);
        inRing++;
    }

    private void makeRoom() {
        if (inRing <= ring.size() / 4) {
            takeFromRing(oldest, oldest + ring.size() / 2, stragglers::put);
            return;
        }
        List<@Nullable T> larger = slots(2 * ring.size());
        for (long number = oldest; number < next; number++) {
            larger.set((int) number & (larger.size() - 1), ring.get(slot(number)));
        }
        ring = larger;
    }

    /** Passes over numbers that are not here. */
    public void take(Settlement range, Taker<T> taker) {
        take(range.first(), range.first() + range.count(), taker);
    }

    /** Returns whether it was here. */
    public boolean remove(long number) {
        int before = size();
        take(number, number + 1, (taken, item) -> {});
        return size() < before;
    }

    public void takeAll(Taker<T> taker) {
        take(0, next, taker);
    }

    public void take(long first, long end, Taker<T> taker) {
        if (first < oldest && !stragglers.isEmpty()) {
            Map<Long, T> old = stragglers.subMap(first, end);
            old.forEach(taker::take);
            old.clear();
        }
        takeFromRing(Math.max(first, oldest), Math.min(end, next), taker);
    }

    private void takeFromRing(long first, long end, Taker<T> taker) {
        for (long number = first; number < end; number++) {
            T item = ring.set(slot(number), null);
            if (item != null) {
                inRing--;
                taker.take(number, item);
            }
        }
        while (oldest < next && ring.get(slot(oldest)) == null) {
            oldest++;
        }
    }
}
