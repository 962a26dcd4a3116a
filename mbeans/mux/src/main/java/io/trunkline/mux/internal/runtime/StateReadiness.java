package io.trunkline.mux.internal.runtime;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Whether one connection of a service has its state, for those who wait for that. */
final class StateReadiness {
    private long generation;
    private boolean ready;
    private boolean suspended;
    private long suspensions;
    private boolean closed;
    private long failures;
    private String lastFailure = "";

    /** The service wants state again, which voids a release that has not taken effect yet. */
    synchronized void revoke() {
        generation++;
        ready = false;
    }

    synchronized long generation() {
        return generation;
    }

    synchronized void grant(long forGeneration) {
        if (forGeneration == generation && !closed) {
            ready = true;
            notifyAll();
        }
    }

    /** While suspended, the service is not ready although it may have its state. */
    synchronized void suspend() {
        suspended = true;
        suspensions++;
    }

    synchronized long suspensions() {
        return suspensions;
    }

    synchronized void reinstate(long afterSuspensions) {
        suspended &= afterSuspensions != suspensions;
        notifyAll();
    }

    synchronized void fail(String problem) {
        failures++;
        lastFailure = problem;
        notifyAll();
    }

    synchronized long failures() {
        return failures;
    }

    synchronized void close() {
        closed = true;
        ready = false;
        notifyAll();
    }

    synchronized boolean isReady() {
        return ready && !suspended;
    }

    synchronized boolean await(Duration timeout) throws InterruptedException {
        long startNanos = System.nanoTime();
        long leftNanos = TimeUnit.NANOSECONDS.convert(timeout);
        while (!isReady() && !closed && leftNanos > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
            leftNanos = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - startNanos);
        }
        return isReady();
    }

    /** Waits for readiness, or for a failure beyond the {@code known} ones, and returns what went wrong. */
    synchronized Optional<String> awaitOutcome(long known) throws InterruptedException {
        while (!ready && !closed && failures == known) {
            wait();
        }
        return failures != known
                ? Optional.of(lastFailure)
                : ready ? Optional.empty() : Optional.of("the channel was disconnected");
    }
}
