package io.trunkline.kernel.internal.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.logging.Logger;
import javax.management.MBeanServerFactory;
import org.junit.jupiter.api.Test;

class ClassLoaderLeaksTest {
    @Test
    void theJdksTimerLosesTheLoaderWithoutAWarning() throws Exception {
        ClassLoader application = new ClassLoader("application", null) {};
        List<String> warnings = new CopyOnWriteArrayList<>();
        Logger log = Logger.getLogger("io.trunkline.kernel");
        log.setFilter(entry -> !warnings.add(entry.getMessage()));
        ExecutorService own = Executors.newSingleThreadExecutor(task -> new Thread(task, "own"));
        ExecutorService namesake =
                Executors.newSingleThreadExecutor(task -> new Thread(task, "CompletableFutureDelayScheduler"));
        try {
            List<Thread> threads = List.of(threadOf(own), threadOf(namesake));
            threads.forEach(thread -> thread.setContextClassLoader(application));

            new ClassLoaderLeaks("app.sar", application).remove(MBeanServerFactory.newMBeanServer());

            assertThat(threads).noneMatch(thread -> thread.getContextClassLoader() == application);
            assertThat(warnings).singleElement().asString().contains("app.sar left the thread 'own' alive");
        } finally {
            log.setFilter(null);
            own.shutdown();
            namesake.shutdown();
        }
    }

    private static Thread threadOf(ExecutorService executor) {
        return CompletableFuture.supplyAsync(Thread::currentThread, executor).join();
    }
}
