package io.trunkline.coordination.internal.lease;

import static java.util.Objects.requireNonNull;

import io.trunkline.coordination.FencedLock;
import io.trunkline.coordination.Lease;
import io.trunkline.coordination.LockLostException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Condition;
import java.util.function.LongConsumer;

/** A lock on a lease. Each thread that waits has a claim of its own, so the leader's queue is fair to threads. */
public final class LeasedLock implements FencedLock {
    /** A free lock is not missed just because the time to try is shorter than the way to the leader. */
    private static final long LEAST_ANSWER_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final String name;
    private final LockHolds holds;
    private final Duration timeout;
    private final Executor callbacks;
    private volatile LongConsumer lostCallback = unused -> {};

    public LeasedLock(String name, LockHolds holds, Duration timeout, Executor callbacks) {
        this.name = name;
        this.holds = holds;
        this.timeout = timeout;
        this.callbacks = callbacks;
    }

    @Override
    public void lock() {
        while (!reenter()) {
            LeaseSession.Claim claim = holds.claim(name, false);
            claim.granted.join();
            if (finish(claim)) {
                return;
            }
        }
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        boolean locked;
        do {
            locked = tryLock(1, TimeUnit.DAYS);
        } while (!locked);
    }

    @Override
    public boolean tryLock() {
        if (reenter()) {
            return true;
        }
        LeaseSession.Claim claim = holds.claim(name, true);
        claim.granted
                .copy()
                .completeOnTimeout(false, timeout.toNanos(), TimeUnit.NANOSECONDS)
                .join();
        return finish(claim);
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        if (reenter()) {
            return true;
        }
        LeaseSession.Claim claim = holds.claim(name, time <= 0);
        try {
            long nanos = Math.max(0, unit.toNanos(time));
            await(claim.granted, nanos);
            await(claim.answered, LEAST_ANSWER_NANOS - nanos);
        } catch (InterruptedException e) {
            holds.release(name, claim);
            throw e;
        }
        return finish(claim);
    }

    private static void await(Future<?> future, long nanos) throws InterruptedException {
        try {
            future.get(nanos, TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException expected) {
            // The caller looks at the claim itself.
        }
    }

    private boolean reenter() {
        LockHolds.Hold hold = holds.find(name);
        if (hold == null) {
            return false;
        }
        if (hold.claim.isHeld()) {
            hold.count++;
            return true;
        }
        if (!hold.refusedOnce) {
            hold.refusedOnce = true;
            throw lost(hold);
        }
        // The thread has heard of the loss, and has not unlocked. It must not be shut out for ever.
        holds.release(name, hold.claim);
        return false;
    }

    /** Takes the lock if the claim is granted by now, and otherwise withdraws the claim. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private boolean finish(LeaseSession.Claim claim) {
        if (!claim.granted.getNow(false)) {
            holds.release(name, claim);
            holds.requireOpen(name);
            return false;
        }
        holds.hold(name, claim);
        claim.loss.thenRun(() -> {
            claim.releaseQuietly();
            callbacks.execute(() -> lostCallback.accept(claim.token()));
        });
        return true;
    }

    /** It does not wait. Before the leader denies a {@code tryLock()}, it asks whether a release is on its way. */
    @Override
    public void unlock() {
        LockHolds.Hold hold = requireHold();
        boolean held = hold.claim.isHeld();
        if (--hold.count == 0) {
            holds.release(name, hold.claim);
        }
        if (!held) {
            throw lost(hold);
        }
    }

    private LockLostException lost(LockHolds.Hold hold) {
        return new LockLostException("the lock '" + name + "' with token " + hold.claim.token() + " was lost, because "
                + hold.claim.loss.getNow("it was released"));
    }

    private LockHolds.Hold requireHold() {
        LockHolds.Hold hold = holds.find(name);
        if (hold != null) {
            return hold;
        }
        throw holds.isClosed()
                ? new LockLostException("the lock '" + name + "' was released, because its application was undeployed")
                : new IllegalMonitorStateException(
                        "the thread '" + Thread.currentThread().getName() + "' has not locked the lock '" + name
                                + "'; only the thread that locks it can use or unlock it");
    }

    @Override
    public Lease lease() {
        return requireHold().claim;
    }

    @Override
    public boolean isHeld() {
        LockHolds.Hold hold = holds.find(name);
        return hold != null && hold.claim.isHeld();
    }

    @Override
    public void onLost(LongConsumer callback) {
        lostCallback = requireNonNull(callback, "callback");
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("the lock '" + name + "' spans the cluster, and has no conditions");
    }

    @Override
    public String toString() {
        return "lock '" + name + "'";
    }
}
