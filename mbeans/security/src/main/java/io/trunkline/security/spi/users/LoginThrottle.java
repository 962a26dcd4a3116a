package io.trunkline.security.spi.users;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Queues logins by name and host, checks one of each queue at a time, and pauses the queue after a failure. So guessing is
 * slow, and slows neither other users at that host nor that user elsewhere. The right password waits its turn like any
 * other: if it passed at once, a guesser would not have to wait for the refusals. All of loopback, or of an IPv6 /64,
 * counts as one host. With too many queues, the least recently used is forgotten. Only the timer's thread uses it.
 */
final class LoginThrottle {
    static final int FREE_FAILURES = 3;
    static final long FIRST_PAUSE_MILLIS = 250;
    static final long LONGEST_PAUSE_MILLIS = 2_000;
    static final long FORGET_MILLIS = 60_000;
    /** A listener gives a handshake 10 s by default. */
    static final long LONGEST_WAIT_MILLIS = 8_000;

    static final int MOST_LINES = 10_000;
    static final int MOST_WAITING_PER_LINE = 1_000;
    static final int MOST_WAITING = 4_000;

    /** A clock, and the one thread that does the throttle's work. */
    interface Timer {
        long nowMillis();

        void after(long millis, Runnable task);
    }

    private record Key(String name, String host) {}

    private record Attempt(
            Supplier<CompletableFuture<Boolean>> check, CompletableFuture<Boolean> answer, long cameMillis) {}

    private final Timer timer;
    private final Map<Key, Line> lines = new LinkedHashMap<>(16, 0.75f, true);
    private int waiting;

    LoginThrottle(Timer timer) {
        this.timer = timer;
    }

    /** The answer is the check's, or fails with a {@link RejectedExecutionException} if that was never made. */
    void submit(
            String name, String host, Supplier<CompletableFuture<Boolean>> check, CompletableFuture<Boolean> answer) {
        Line line = lines.computeIfAbsent(new Key(name, host), unused -> new Line());
        if (lines.size() > MOST_LINES) {
            Iterator<Line> leastRecent = lines.values().iterator();
            leastRecent.next().turnAllAway();
            leastRecent.remove();
        }
        line.add(new Attempt(check, answer, timer.nowMillis()));
    }

    int lineCount() {
        return lines.size();
    }

    private static void turnAway(Attempt attempt) {
        attempt.answer.completeExceptionally(new RejectedExecutionException("too many logins are waiting; try again"));
    }

    private final class Line {
        private final Deque<Attempt> attempts = new ArrayDeque<>(0);
        private boolean busy;
        private long pauseMillis;
        private int failures;
        private long lastFailureMillis;

        void add(Attempt attempt) {
            if (busy && (attempts.size() >= MOST_WAITING_PER_LINE || waiting >= MOST_WAITING)) {
                turnAway(attempt);
                return;
            }
            attempts.add(attempt);
            waiting++;
            advance();
        }

        @SuppressWarnings("FutureReturnValueIgnored") // a failed check comes to checked() as null
        private void advance() {
            while (!busy && !attempts.isEmpty()) {
                Attempt next = attempts.remove();
                waiting--;
                if (timer.nowMillis() - next.cameMillis > LONGEST_WAIT_MILLIS) {
                    turnAway(next);
                } else {
                    busy = true;
                    CompletableFuture.completedFuture(next.check)
                            .thenCompose(Supplier::get)
                            .whenComplete((right, failure) -> timer.after(0, () -> checked(next, right)));
                }
            }
        }

        /** A refusal is held back for the pause, so that a client which retries at once is behind those who wait. */
        private void checked(Attempt attempt, @Nullable Boolean right) {
            timer.after(right == null || right ? 0 : countFailure(), () -> {
                if (right == null) {
                    turnAway(attempt);
                } else {
                    attempt.answer.complete(right);
                }
                busy = false;
                advance();
            });
        }

        /** Only time clears failures. If a success did, a busy application would shelter a guesser at its host. */
        private long countFailure() {
            long nowMillis = timer.nowMillis();
            if (nowMillis - lastFailureMillis > FORGET_MILLIS) {
                failures = 0;
                pauseMillis = 0;
            }
            lastFailureMillis = nowMillis;
            if (failures < FREE_FAILURES) {
                failures++;
            } else {
                pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, Math.max(FIRST_PAUSE_MILLIS, 2 * pauseMillis));
            }
            return pauseMillis;
        }

        void turnAllAway() {
            waiting -= attempts.size();
            attempts.forEach(LoginThrottle::turnAway);
            attempts.clear();
        }
    }
}
