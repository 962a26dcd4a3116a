package io.trunkline.coordination.internal.lease;

import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.coordination.Lease;
import io.trunkline.coordination.SingletonService;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Claims a singleton's lease again and again, and keeps the service active while it holds it. The service runs on this one's thread. */
public final class SingletonCandidate {
    private static final System.Logger LOG = System.getLogger(SingletonCandidate.class.getName());
    private static final long RETRY_SECONDS = 5;
    private static final long CLOSE_SECONDS = 30;

    private final String name;
    private final LeaseSession session;
    private final SingletonService service;
    private final Thread thread;

    // Guarded by this, which is taken under the session's lock.
    private boolean closed;
    private boolean activating;
    private CompletableFuture<Void> turnOver = new CompletableFuture<>();

    private volatile @Nullable Lease active;
    private volatile String problem = "";

    /** The service gets the {@code loader} as its context. */
    public SingletonCandidate(
            String name, LeaseSession session, SingletonService service, @Nullable ClassLoader loader) {
        this.name = name;
        this.session = session;
        this.service = service;
        thread = DaemonThreads.named("trunkline-singleton-" + name, loader).newThread(this::run);
    }

    public void start() {
        thread.start();
    }

    public boolean isActive() {
        Lease lease = active;
        return lease != null && lease.isHeld();
    }

    public String problem() {
        return problem;
    }

    private void run() {
        for (CompletableFuture<Void> turn = nextTurn(); turn != null; turn = nextTurn()) {
            LeaseSession.Claim claim;
            try {
                claim = session.claim(name, false);
            } catch (IllegalStateException e) {
                problem = String.valueOf(e.getMessage());
                return;
            }
            CompletableFuture.anyOf(claim.granted, turn).join();
            boolean failed = !turn.isDone() && claim.granted.join() && !serve(claim, turn);
            // Only now may the leader pass the lease on, unless it has run out.
            claim.release().join();
            if (failed) {
                Optional.ofNullable(nextTurn())
                        .ifPresent(pause -> pause.completeOnTimeout(null, RETRY_SECONDS, TimeUnit.SECONDS)
                                .join());
            }
        }
    }

    /** Completes when the service must stop or may not begin. Null once this is closed. */
    private synchronized @Nullable CompletableFuture<Void> nextTurn() {
        turnOver = new CompletableFuture<>();
        return closed ? null : turnOver;
    }

    private synchronized void endTurn(CompletableFuture<Void> turn) {
        if (turn.complete(null) && activating) {
            thread.interrupt();
        }
    }

    /** Returns false if the turn is over. */
    private synchronized boolean setActivating(boolean now) {
        activating = now;
        Thread.interrupted();
        return !turnOver.isDone();
    }

    /** Returns false if the service could not be activated. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private boolean serve(LeaseSession.Claim claim, CompletableFuture<Void> turn) {
        CompletableFuture.anyOf(claim.loss, claim.stepDown).thenRun(() -> endTurn(turn));
        if (!setActivating(true) || !claim.isHeld()) {
            setActivating(false);
            return true;
        }
        active = claim;
        boolean activated = attempt("activation", () -> service.activate(claim));
        boolean wanted = setActivating(false);
        if (activated) {
            problem = "";
            LOG.log(
                    Level.INFO,
                    () -> "the singleton '" + name + "' is active on this node, with token " + claim.token());
            turn.join();
        }
        attempt("deactivation", service::deactivate);
        active = null;
        LOG.log(Level.INFO, () -> "the singleton '" + name + "' is no longer active on this node");
        return activated || !wanted;
    }

    private interface ServiceStep {
        void run() throws Exception;
    }

    private boolean attempt(String what, ServiceStep step) {
        try {
            step.run();
            return true;
        } catch (Exception | Error e) {
            problem = "its " + what + " failed: " + e;
            LOG.log(Level.ERROR, "the " + what + " of the singleton '" + name + "' failed: " + e, e);
            return false;
        }
    }

    /** Waits for the deactivation. If that hangs, the node keeps the lease, since the service may still be at work. */
    public void close() {
        synchronized (this) {
            closed = true;
            activating &= !Thread.currentThread().equals(thread);
            endTurn(turnOver);
        }
        if (Thread.currentThread().equals(thread)) {
            return;
        }
        try {
            TimeUnit.SECONDS.timedJoin(thread, CLOSE_SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (thread.isAlive()) {
            LOG.log(
                    Level.WARNING,
                    () -> "the singleton '" + name
                            + "' has not finished its deactivation, and no other node takes over until it has");
        }
    }
}
