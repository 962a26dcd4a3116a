package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.kernel.spi.BeanFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * One run of an application's code, under a deadline. Each has a thread of its own, so that a hung one holds up no
 * other, and no thread-local outlives the application.
 */
public final class LifecycleCall {
    /** What is run. */
    @FunctionalInterface
    public interface Task {
        void run() throws Exception;
    }

    private final EventLoop loop;
    private final String step;
    private final Thread thread;
    private final Runnable onGivingUp;
    private final Consumer<Optional<BeanFailure>> onEnd;
    private final List<Runnable> deadlines = new ArrayList<>();
    private boolean ended;

    /** Both callbacks run on the loop; {@code onEnd} runs exactly once. */
    LifecycleCall(
            EventLoop loop,
            String step,
            String subject,
            Task task,
            Runnable onGivingUp,
            Consumer<Optional<BeanFailure>> onEnd) {
        this.loop = loop;
        this.step = step;
        this.onGivingUp = onGivingUp;
        this.onEnd = onEnd;
        this.thread = DaemonThreads.create(
                () -> new CallThread("trunkline-" + step + " " + subject, () -> run(task)),
                LifecycleCall.class.getClassLoader());
    }

    /** Whether the kernel is waiting for the current thread, which therefore must not wait for the kernel. */
    public static boolean isCurrentThread() {
        return Thread.currentThread() instanceof CallThread;
    }

    void start(Duration timeout) {
        giveUpAfter(timeout);
        try {
            thread.start();
        } catch (OutOfMemoryError noThread) {
            loop.post(() -> end(Optional.of(new BeanFailure(step, noThread))));
        }
    }

    /** Adds a deadline; the earliest counts. */
    void giveUpAfter(Duration patience) {
        deadlines.add(loop.postAfter(patience, () -> {
            TimeoutException hung = new TimeoutException(
                    "it did not return within %s ms, and was interrupted%s".formatted(patience.toMillis(), position()));
            hung.setStackTrace(thread.getStackTrace());
            onGivingUp.run();
            thread.interrupt();
            end(Optional.of(new BeanFailure(step, hung)));
        }));
    }

    private void run(Task task) {
        Optional<BeanFailure> failure = attempt(task);
        loop.post(() -> end(failure));
    }

    private Optional<BeanFailure> attempt(Task task) {
        try {
            task.run();
            return Optional.empty();
        } catch (BeanFailure e) {
            return Optional.of(e);
        } catch (Exception | Error e) {
            return Optional.of(new BeanFailure(step, e));
        }
    }

    private void end(Optional<BeanFailure> failure) {
        if (!ended) {
            ended = true;
            deadlines.forEach(Runnable::run);
            onEnd.accept(failure);
        }
    }

    /** The innermost frame outside the JDK. */
    private String position() {
        return Arrays.stream(thread.getStackTrace())
                .filter(frame -> !frame.getClassName().matches("(java|jdk|sun)\\..*"))
                .findFirst()
                .map(frame -> " at " + frame)
                .orElse("");
    }

    private static final class CallThread extends Thread {
        CallThread(String name, Runnable task) {
            super(null, task, name, 0, false);
        }
    }
}
