package io.trunkline.mux.internal.runtime.delivery;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** The receipts that one connection's RSVP messages are waiting for. All addresses are the stack's. */
public final class RsvpReceipts {
    /** Shared, so that a late receipt for an earlier connection matches nothing. */
    private static final AtomicLong NUMBERS = new AtomicLong();

    private final Supplier<List<Address>> hosts;

    // Guarded by this.
    private final Map<Long, Set<Address>> missing = new HashMap<>();
    private boolean closed;

    RsvpReceipts(Supplier<List<Address>> hosts) {
        this.hosts = hosts;
    }

    /** Returns the number for a message to one host, or to all. The caller must {@link #forget} it. */
    synchronized long expect(@Nullable Address destination) {
        Set<Address> addressees = new HashSet<>(hosts.get());
        if (destination != null) {
            addressees.retainAll(Set.of(destination));
        }
        long number = NUMBERS.incrementAndGet();
        missing.put(number, addressees);
        return number;
    }

    /** Returns the hosts that have not answered in time, or when the connection ended. */
    synchronized Set<Address> await(long number, long timeoutMillis) throws InterruptedException {
        Set<Address> addressees = missing.getOrDefault(number, Set.of());
        long startNanos = System.nanoTime();
        long allowedNanos = TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        for (long leftNanos = allowedNanos;
                !addressees.isEmpty() && !closed && leftNanos > 0;
                leftNanos = allowedNanos - (System.nanoTime() - startNanos)) {
            TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
        }
        return Set.copyOf(addressees);
    }

    synchronized void forget(long number) {
        missing.remove(number);
    }

    synchronized void given(Address member, long number) {
        Set<Address> addressees = missing.get(number);
        if (addressees != null && addressees.remove(member) && addressees.isEmpty()) {
            notifyAll();
        }
    }

    /** A host that has left the view owes nothing. */
    public synchronized void viewChanged() {
        missing.values().forEach(addressees -> addressees.retainAll(hosts.get()));
        notifyAll();
    }

    public synchronized void close() {
        closed = true;
        notifyAll();
    }
}
