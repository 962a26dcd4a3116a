package io.trunkline.base.spi.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class SerialExecutorTest {
    private final List<Runnable> pool = new ArrayList<>();
    private final List<Object> seen = new ArrayList<>();

    @Test
    void tasksRunInOrderOnOneThreadWhichIsThenGivenBack() {
        var serial = new SerialExecutor(pool::add);
        serial.execute(() -> serial.execute(() -> seen.add("last")));
        serial.execute(() -> seen.add(serial.isCurrentThread()));
        assertThat(pool).hasSize(1);

        pool.remove(0).run();
        assertThat(seen).containsExactly(true, "last");
        assertThat(serial.isCurrentThread()).isFalse();
        assertThat(pool).isEmpty();

        serial.execute(() -> {});
        assertThat(pool).hasSize(1);
    }

    @Test
    void neitherAFailureNorAnInterruptReachesTheNextTask() {
        var serial = new SerialExecutor(pool::add);
        serial.execute(() -> {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("on purpose");
        });
        serial.execute(() -> seen.add(Thread.currentThread().isInterrupted()));

        pool.get(0).run();
        assertThat(seen).containsExactly(false);
    }

    @Test
    void theWidthBoundsTheThreads() {
        var wide = new SerialExecutor(pool::add, 2);
        List.of(1, 2, 3).forEach(number -> wide.execute(() -> seen.add(number)));
        assertThat(pool).hasSize(2);

        pool.forEach(Runnable::run);
        assertThat(seen).containsExactly(1, 2, 3);
    }

    @Test
    void itGoesOnAfterThePoolHasRefused() {
        var serial = new SerialExecutor(drain -> {
            pool.add(drain);
            if (pool.size() == 1) {
                throw new RejectedExecutionException();
            }
        });
        assertThatThrownBy(() -> serial.execute(() -> seen.add(1))).isInstanceOf(RejectedExecutionException.class);
        serial.execute(() -> seen.add(2));

        pool.get(1).run();
        assertThat(seen).containsExactly(1, 2);
    }
}
