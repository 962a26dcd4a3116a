package io.trunkline.management.spi.health;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.base.spi.threads.ThreadHeartbeat;
import io.trunkline.management.internal.http.HealthPage;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.management.MBeanServerFactory;
import org.junit.jupiter.api.Test;

class StuckThreadTest {
    private static List<HealthPage> pagesAfter(long seconds) {
        var node = new NodeReadiness(
                MBeanServerFactory.newMBeanServer(),
                () -> NodeHealth.UP,
                () -> System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds));
        return List.of(HealthPage.live(node), HealthPage.ready(node), HealthPage.overall(node));
    }

    @Test
    void everyHealthPageFailsAndNamesAThreadThatHasStoppedBeating() {
        try (ThreadHeartbeat heartbeat = ThreadHeartbeat.ofCurrentThread()) {
            heartbeat.beat();
            assertThat(pagesAfter(1)).allMatch(page -> page.code() == 200);
            assertThat(pagesAfter(11)).allSatisfy(page -> {
                assertThat(page.code()).isEqualTo(503);
                assertThat(page.json())
                        .contains("DOWN", "'" + Thread.currentThread().getName() + "' has been stuck");
            });
        }
        assertThat(pagesAfter(11)).allMatch(page -> page.code() == 200);
    }
}
