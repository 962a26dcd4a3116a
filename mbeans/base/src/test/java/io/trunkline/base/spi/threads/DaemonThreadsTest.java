package io.trunkline.base.spi.threads;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class DaemonThreadsTest {
    @Test
    void aThreadTakesNothingFromItsCreator() throws Exception {
        var inherited = new InheritableThreadLocal<String>();
        var seen = new CompletableFuture<String>();
        ClassLoader context = ClassLoader.getPlatformClassLoader();
        inherited.set("the creator's");
        Thread thread = DaemonThreads.named("trunkline-test", context).newThread(() -> seen.complete(inherited.get()));
        inherited.remove();

        assertThat(thread.getName()).isEqualTo("trunkline-test");
        assertThat(thread.isDaemon()).isTrue();
        assertThat(thread.getContextClassLoader()).isSameAs(context);
        thread.start();
        assertThat(seen.get(10, TimeUnit.SECONDS)).isNull();
    }

    @Test
    void theDeathOfAVitalThreadIsReported() throws Exception {
        var report = new CompletableFuture<String>();
        Thread.UncaughtExceptionHandler before =
                VitalThreads.respondWith((thread, failure) -> report.complete(thread.getName() + failure.getMessage()));
        try {
            DaemonThreads.vital("writer", getClass())
                    .newThread(() -> {
                        throw new IllegalStateException(" died");
                    })
                    .start();
            assertThat(report.get(10, TimeUnit.SECONDS)).isEqualTo("writer died");
        } finally {
            VitalThreads.respondWith(before);
        }
    }
}
