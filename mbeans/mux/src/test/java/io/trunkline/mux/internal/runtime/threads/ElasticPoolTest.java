package io.trunkline.mux.internal.runtime.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ElasticPoolTest {
    @Test
    void tasksThatFoundNoThreadRunOnceThereAreThreadsAgain() {
        var shortage = new AtomicBoolean(true);
        var done = new AtomicInteger();
        var pool = new ElasticPool(task -> new Thread(task) {
            @Override
            public synchronized void start() {
                if (shortage.get()) {
                    throw new OutOfMemoryError("unable to create native thread");
                }
                super.start();
            }
        });
        pool.execute(done::incrementAndGet);
        pool.execute(done::incrementAndGet);
        pool.startWaiting();
        assertThat(done).hasValue(0);

        shortage.set(false);
        pool.startWaiting();

        await().until(() -> done.get() == 2);
    }
}
