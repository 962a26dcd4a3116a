package io.trunkline.messaging.spi.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.base.spi.threads.ThreadHeartbeat;
import io.trunkline.base.spi.threads.VitalThreads;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LanesTest {
    private final List<Throwable> fatal = new CopyOnWriteArrayList<>();
    private final Thread.UncaughtExceptionHandler usual =
            VitalThreads.respondWith((thread, failure) -> fatal.add(failure));
    private final Lanes lanes = new Lanes(1);

    @AfterEach
    void close() {
        lanes.close();
        VitalThreads.respondWith(usual);
    }

    @Test
    void anErrorIsFatalWhateverKindOfTaskMeetsIt() {
        Runnable task = () -> {
            throw new OutOfMemoryError("Java heap space");
        };
        lanes.next().execute(task);
        lanes.next().schedule(task, 1, MILLISECONDS);
        lanes.group().scheduleWithFixedDelay(task, 1, 600_000, MILLISECONDS);
        lanes.next().scheduleAtFixedRate(task, 1, 600_000, MILLISECONDS);

        await().untilAsserted(() -> assertThat(fatal).hasSize(4).hasOnlyElementsOfType(OutOfMemoryError.class));
    }

    @Test
    void aPeriodicTaskOutlivesAnExceptionAndAStackOverflow() {
        var runs = new AtomicInteger();
        lanes.next()
                .scheduleWithFixedDelay(
                        () -> {
                            switch (runs.incrementAndGet()) {
                                case 1 -> throw new IllegalStateException("a bug");
                                case 2 -> throw new StackOverflowError();
                                default -> {}
                            }
                        },
                        0,
                        1,
                        MILLISECONDS);

        await().until(() -> runs.get() > 2);
        assertThat(fatal).isEmpty();
    }

    @Test
    void anIdleLaneStillTakesSteps() {
        long before = lanes.steps().get(0);

        // Its start accounts for three at most.
        await().until(() -> lanes.steps().get(0) > before + 3);
    }

    @Test
    void aLaneBeatsWhileIdleAndIsForgottenOnceClosed() throws Exception {
        String name =
                lanes.next().submit(() -> Thread.currentThread().getName()).get();
        long later = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(10_500);

        assertThat(ThreadHeartbeat.problems(later + TimeUnit.MINUTES.toNanos(5)))
                .anyMatch(it -> it.contains(name));
        await().until(() -> ThreadHeartbeat.problems(later).stream().noneMatch(it -> it.contains(name)));
        lanes.close();
        assertThat(ThreadHeartbeat.problems(later + TimeUnit.MINUTES.toNanos(5)))
                .noneMatch(it -> it.contains(name));
    }
}
