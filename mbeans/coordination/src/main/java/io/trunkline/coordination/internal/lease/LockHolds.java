package io.trunkline.coordination.internal.lease;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Which of a node's threads hold which locks, and what one application has claimed. Any thread may call. */
public final class LockHolds {
    record HoldKey(String name, Thread thread) {}

    /** Only its thread counts. */
    static final class Hold {
        final LeaseSession.Claim claim;
        int count = 1;

        /** Whether a nested lock has failed because it is lost. */
        boolean refusedOnce;

        Hold(LeaseSession.Claim claim) {
            this.claim = claim;
        }
    }

    /** Shared by all applications, so that a thread that passes from one to another does not wait for itself. */
    private final Map<HoldKey, Hold> holds;

    private final LeaseSession session;
    private final Map<LeaseSession.Claim, HoldKey> own = new HashMap<>();
    private volatile boolean closed;

    /** The holds of the node itself, from which those of its applications are made. */
    public LockHolds(LeaseSession session) {
        this(session, new ConcurrentHashMap<>());
    }

    private LockHolds(LeaseSession session, Map<HoldKey, Hold> holds) {
        this.session = session;
        this.holds = holds;
    }

    public LockHolds forApplication() {
        return new LockHolds(session, holds);
    }

    private static HoldKey key(String name) {
        return new HoldKey(name, Thread.currentThread());
    }

    /** The calling thread's. */
    @Nullable
    Hold find(String name) {
        return holds.get(key(name));
    }

    boolean isClosed() {
        return closed;
    }

    synchronized LeaseSession.Claim claim(String name, boolean onlyIfFree) {
        requireOpen(name);
        LeaseSession.Claim claim = session.claim(name, onlyIfFree);
        own.put(claim, key(name));
        return claim;
    }

    void requireOpen(String name) {
        if (closed) {
            throw new IllegalStateException(
                    "the lock '" + name + "' is closed, because its application was undeployed");
        }
    }

    synchronized void hold(String name, LeaseSession.Claim claim) {
        requireOpen(name);
        holds.put(key(name), new Hold(claim));
    }

    /** Ends the calling thread's claim. */
    synchronized void release(String name, LeaseSession.Claim claim) {
        own.remove(claim);
        holds.remove(key(name));
        claim.releaseQuietly();
    }

    /** Releases all that the application holds or waits for. */
    public synchronized CompletableFuture<Void> close() {
        closed = true;
        List<CompletableFuture<Void>> released = new ArrayList<>();
        own.forEach((claim, key) -> {
            holds.computeIfPresent(key, (unused, hold) -> hold.claim.equals(claim) ? null : hold);
            boolean wasHeld = claim.isHeld();
            released.add(claim.release());
            if (wasHeld) {
                claim.loss.complete("its application was undeployed");
            }
        });
        own.clear();
        return CompletableFuture.allOf(released.toArray(CompletableFuture<?>[]::new));
    }
}
