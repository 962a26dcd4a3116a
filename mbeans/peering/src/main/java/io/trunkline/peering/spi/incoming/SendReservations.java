package io.trunkline.peering.spi.incoming;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.link.HeapFootprint;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * This node's memory for other nodes' messages, from before they are sent until they have their outcomes. What a node sends
 * within its window is only charged. For anything else it asks, and is answered in turn. Any thread may call.
 */
final class SendReservations {
    private static final long MOST_WINDOW_BYTES = 16 << 20;
    private static final long RETRY_MILLIS = 20;

    /** What has had no outcome for this long waits in a full store, and keeps no other store's messages waiting. */
    private static final long TURN_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** Two routers can each fill their memory with messages for the other, and then neither frees any. */
    private static final long STARVATION_NANOS = TimeUnit.SECONDS.toNanos(10);

    private static final long CLAIM_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** The memory of one frame's messages. */
    private final class Reservation {
        final Account account;
        /** What was asked for, or 0 within the window. */
        final long bytes;

        long sinceNanos;
        OptionalLong starvedSinceNanos = OptionalLong.empty();
        long chargedBytes;
        int unanswered;

        Reservation(Account account, long bytes) {
            this.account = account;
            this.bytes = bytes;
        }

        Totals totals() {
            return bytes > shareBytes ? large : small;
        }

        void setCharge(long total) {
            if (total != chargedBytes) {
                memory.charge(total - chargedBytes);
                chargedBytes = total;
            }
        }
    }

    /** Of the granted reservations of one class of size. The classes take turns separately, so neither starves the other. */
    private static final class Totals {
        long bytes;
        long inTurnBytes;
    }

    private final MemoryBudget memory;
    private final LongSupplier clockMillis;
    private final DelayedExecutor timer;

    /** A store that has this much reserved gets no more, so a full one holds that and one message. */
    private final long shareBytes;
    /** The same for each class's reservations in their turn. The small ones get this much even from a spent budget. */
    private final long poolBytes;

    private final Set<Reservation> waiting = new LinkedHashSet<>();
    private final Set<Reservation> inTurn = new LinkedHashSet<>();
    private final Map<String, Long> bytesByStore = new HashMap<>();
    private final Totals small = new Totals();
    private final Totals large = new Totals();

    private @Nullable Reservation claimant;
    private long claimAtNanos;
    private long claimPauseNanos = CLAIM_NANOS;
    private long ownGrantAtNanos;
    private boolean reviewDue;
    private boolean retryDue;

    SendReservations(MemoryBudget memory, DelayedExecutor timer, LongSupplier clockMillis) {
        this.clockMillis = clockMillis;
        claimAtNanos = nowNanos();
        ownGrantAtNanos = claimAtNanos;
        this.memory = memory;
        this.timer = timer;
        shareBytes = memory.limitBytes() / 32;
        poolBytes = memory.limitBytes() / 16;
    }

    private long nowNanos() {
        return TimeUnit.MILLISECONDS.toNanos(clockMillis.getAsLong());
    }

    /** The largest message is the one that a listener of this node admits. */
    LinkFrame.SendLimits limitsFor(int peers) {
        return new LinkFrame.SendLimits(
                Math.min(MOST_WINDOW_BYTES, poolBytes / Math.max(1, peers)), memory.limitBytes() / 8 * 3);
    }

    /** One publisher's link. */
    final class Account {
        private final String store;
        /** Then its client is this node's own, which has charged the messages already. */
        private final boolean inProcess;

        private final Runnable granted;

        /** Runs, perhaps repeatedly, once the node has long had no memory for what the link has asked. */
        private final Runnable starved;

        private final Deque<Reservation> arrived = new ArrayDeque<>(2);

        private @Nullable Reservation asked;
        private boolean closed;

        Account(String store, boolean inProcess, Runnable granted, Runnable starved) {
            this.starved = starved;
            this.store = store;
            this.inProcess = inProcess;
            this.granted = granted;
        }

        void ask(long bytes) {
            synchronized (SendReservations.this) {
                if (asked != null || bytes <= 0 || bytes > memory.limitBytes()) {
                    throw new IllegalArgumentException("a link asks for " + bytes + " bytes of memory, or asks twice");
                }
                if (!closed) {
                    asked = new Reservation(this, bytes);
                    asked.sinceNanos = nowNanos();
                    waiting.add(asked);
                    reviewSoon();
                }
            }
        }

        /** The flag says that their destination charges for them. */
        void arrive(List<Message> messages, boolean charged) {
            long bytes = inProcess || charged ? 0 : HeapFootprint.nominal(messages) + HeapFootprint.padding(messages);
            synchronized (SendReservations.this) {
                if (!closed) {
                    Reservation reservation = asked == null ? new Reservation(this, 0) : asked;
                    asked = null;
                    reservation.unanswered = messages.size();
                    reservation.setCharge(bytes);
                    if (messages.isEmpty()) {
                        release(reservation);
                    } else {
                        arrived.add(reservation);
                    }
                }
            }
        }

        /** The next messages have their outcomes. */
        void answer(int count) {
            synchronized (SendReservations.this) {
                for (int left = count; left > 0 && !closed; ) {
                    Reservation first = arrived.element();
                    int answered = Math.min(left, first.unanswered);
                    left -= answered;
                    first.unanswered -= answered;
                    if (first.unanswered == 0) {
                        release(arrived.remove());
                    }
                }
            }
        }

        void close() {
            synchronized (SendReservations.this) {
                closed = true;
                arrived.forEach(SendReservations.this::release);
                arrived.clear();
                if (asked != null) {
                    release(asked);
                    asked = null;
                }
            }
        }
    }

    private void release(Reservation reservation) {
        reservation.setCharge(0);
        claimant = reservation.equals(claimant) ? null : claimant;
        if (reservation.bytes > 0 && !waiting.remove(reservation)) {
            count(reservation, -reservation.bytes);
            reservation.totals().inTurnBytes -= inTurn.remove(reservation) ? reservation.bytes : 0;
            reviewSoon();
        }
    }

    private void count(Reservation reservation, long bytes) {
        reservation.totals().bytes += bytes;
        bytesByStore.merge(
                reservation.account.store, bytes, (before, more) -> before + more == 0 ? null : before + more);
    }

    private void reviewSoon() {
        if (!reviewDue && !waiting.isEmpty()) {
            reviewDue = true;
            timer.schedule(0, () -> review(() -> reviewDue = false));
        }
    }

    /** Grants what it can, the oldest first. Others free memory without a word, so it looks again while any wait. */
    private synchronized void review(Runnable first) {
        first.run();
        long nowNanos = nowNanos();
        endTurns(nowNanos);
        endFutileClaim(nowNanos);
        for (Iterator<Reservation> each = waiting.iterator(); each.hasNext(); ) {
            Reservation next = each.next();
            if (bytesByStore.getOrDefault(next.account.store, 0L) >= shareBytes
                    || next.totals().inTurnBytes >= poolBytes) {
                next.starvedSinceNanos = OptionalLong.empty();
            } else if (takeMemory(next, nowNanos)) {
                each.remove();
                grant(next, nowNanos);
            }
        }
        if (!retryDue && !waiting.isEmpty()) {
            retryDue = true;
            timer.schedule(RETRY_MILLIS, () -> review(() -> retryDue = false));
        }
    }

    private void endTurns(long nowNanos) {
        for (Iterator<Reservation> each = inTurn.iterator(); each.hasNext(); ) {
            Reservation oldest = each.next();
            if (nowNanos - oldest.sinceNanos < TURN_NANOS) {
                return;
            }
            each.remove();
            oldest.totals().inTurnBytes -= oldest.bytes;
        }
    }

    private void grant(Reservation reservation, long nowNanos) {
        reservation.sinceNanos = nowNanos;
        inTurn.add(reservation);
        reservation.totals().inTurnBytes += reservation.bytes;
        count(reservation, reservation.bytes);
        ownGrantAtNanos = reservation.account.inProcess ? nowNanos : ownGrantAtNanos;
        reservation.account.granted.run();
    }

    private boolean takeMemory(Reservation reservation, long nowNanos) {
        if (reservation.account.inProcess) {
            return true;
        }
        if (reservation.equals(claimant)) {
            if (memory.usedBytes() > memory.limitBytes()) {
                return false;
            }
            claimant = null;
            claimPauseNanos = CLAIM_NANOS;
            claimAtNanos = nowNanos;
            return true;
        }
        if (reservation.totals().equals(small) && small.bytes < poolBytes) {
            reservation.setCharge(reservation.bytes);
            return true;
        }
        if (memory.tryCharge(reservation.bytes)) {
            reservation.chargedBytes = reservation.bytes;
            return true;
        }
        claimIfOvertaken(reservation, nowNanos);
        reservation.starvedSinceNanos = OptionalLong.of(reservation.starvedSinceNanos.orElse(nowNanos));
        if (nowNanos - reservation.starvedSinceNanos.getAsLong() > STARVATION_NANOS) {
            reservation.account.starved.run();
        }
        return false;
    }

    /**
     * This node's own clients take memory a frame at a time, so they could keep a large reservation out for ever. One that
     * they have overtaken is charged beyond the limit, which stops them until enough has been freed.
     */
    private void claimIfOvertaken(Reservation reservation, long nowNanos) {
        if (claimant == null
                && nowNanos - claimAtNanos >= 0
                && ownGrantAtNanos - reservation.sinceNanos > CLAIM_NANOS / 2) {
            claimant = reservation;
            claimAtNanos = nowNanos;
            reservation.setCharge(reservation.bytes);
        }
    }

    /** What holds the memory may be unable to go on without more, such as half of a large message. */
    private void endFutileClaim(long nowNanos) {
        if (claimant != null && nowNanos - claimAtNanos > CLAIM_NANOS) {
            claimant.setCharge(0);
            claimant = null;
            claimPauseNanos = Math.min(2 * claimPauseNanos, 30 * CLAIM_NANOS);
            claimAtNanos = nowNanos + claimPauseNanos;
        }
    }
}
