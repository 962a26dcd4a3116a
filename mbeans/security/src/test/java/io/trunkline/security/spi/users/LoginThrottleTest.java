package io.trunkline.security.spi.users;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoginThrottleTest {
    private record Task(long dueMillis, long order, Runnable work) {}

    private final PriorityQueue<Task> tasks =
            new PriorityQueue<>(Comparator.comparingLong(Task::dueMillis).thenComparingLong(Task::order));
    private long now;
    private long order;
    private int checks;
    private final LoginThrottle throttle = new LoginThrottle(new LoginThrottle.Timer() {
        @Override
        public long nowMillis() {
            return now;
        }

        @Override
        public void after(long millis, Runnable task) {
            tasks.add(new Task(now + millis, order++, task));
        }
    });

    private CompletableFuture<Boolean> attempt(String name, String host, boolean right) {
        var answer = new CompletableFuture<Boolean>();
        throttle.submit(
                name,
                host,
                () -> {
                    checks++;
                    return CompletableFuture.completedFuture(right);
                },
                answer);
        return answer;
    }

    private long millisUntil(CompletableFuture<Boolean> answer) {
        long start = now;
        while (!answer.isDone()) {
            Task next = tasks.remove();
            now = Math.max(now, next.dueMillis());
            next.work().run();
        }
        return now - start;
    }

    private List<Long> guess(int times) {
        return IntStream.range(0, times)
                .mapToObj(i -> millisUntil(attempt("ann", "a", false)))
                .toList();
    }

    @Test
    void pausesGrowToALimitOutlastASuccessAndAreForgottenInTime() {
        assertThat(guess(8)).containsExactly(0L, 0L, 0L, 250L, 500L, 1_000L, 2_000L, 2_000L);
        assertThat(millisUntil(attempt("ann", "a", true))).isZero();
        assertThat(guess(1)).containsExactly(2_000L);

        now += LoginThrottle.FORGET_MILLIS;
        assertThat(guess(4)).containsExactly(0L, 0L, 0L, 250L);
    }

    @Test
    void guesserDelaysOnlyItsOwnNameAtItsOwnHostAndLocksNobodyOut() {
        guess(10);
        CompletableFuture<Boolean> wrong = attempt("ann", "a", false);
        CompletableFuture<Boolean> right = attempt("ann", "a", true);

        assertThat(millisUntil(attempt("bob", "a", true))).isZero();
        assertThat(millisUntil(attempt("ann", "b", true))).isZero();
        assertThat(millisUntil(right)).isEqualTo(LoginThrottle.LONGEST_PAUSE_MILLIS);
        assertThat(right).isCompletedWithValue(true);
        assertThat(wrong).isCompletedWithValue(false);
    }

    @Test
    void guessesMadeAtOnceAreNoFaster() {
        List<CompletableFuture<Boolean>> answers = IntStream.range(0, 2 * LoginThrottle.MOST_WAITING_PER_LINE)
                .mapToObj(i -> attempt("ann", "a", false))
                .toList();
        assertThat(answers.stream().filter(CompletableFuture::isCompletedExceptionally))
                .hasSize(LoginThrottle.MOST_WAITING_PER_LINE - 1);

        answers.forEach(this::millisUntil);
        assertThat(checks).isEqualTo(10);
    }

    @Test
    void poolOfRightLoginsIsNotDelayed() {
        List<CompletableFuture<Boolean>> answers =
                IntStream.range(0, 500).mapToObj(i -> attempt("ann", "a", true)).toList();

        assertThat(millisUntil(answers.get(499))).isZero();
        assertThat(answers).allSatisfy(answer -> assertThat(answer).isCompletedWithValue(true));
    }

    @Test
    void floodOfNamesIsBoundedAndLetsOthersIn() {
        List<CompletableFuture<Boolean>> seconds = new ArrayList<>();
        for (int i = 0; i < 2 * LoginThrottle.MOST_LINES; i++) {
            assertThat(attempt("name" + i, "a", false)).isNotDone();
            seconds.add(attempt("name" + i, "a", false));
        }

        assertThat(throttle.lineCount()).isEqualTo(LoginThrottle.MOST_LINES);
        assertThat(seconds.stream().filter(it -> !it.isDone()).count()).isEqualTo(LoginThrottle.MOST_WAITING);
        CompletableFuture<Boolean> ann = attempt("ann", "a", true);
        assertThat(millisUntil(ann)).isZero();
        assertThat(ann).isCompletedWithValue(true);
    }

    @Test
    void checkThatCannotBeMadeFreesTheLine() {
        var answer = new CompletableFuture<Boolean>();
        throttle.submit(
                "ann",
                "a",
                () -> {
                    throw new RejectedExecutionException();
                },
                answer);
        CompletableFuture<Boolean> next = attempt("ann", "a", true);

        millisUntil(next);
        assertThat(answer).isCompletedExceptionally();
        assertThat(next).isCompletedWithValue(true);
    }
}
