package io.trunkline.base.spi.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LogThrottleTest {
    private final LogThrottle throttle = new LogThrottle(Duration.ofSeconds(10), 2);

    @Test
    void aSubjectIsAdmittedAtOnceAndThenOnceInAnInterval() {
        assertThat(throttle.isDue("a", -5_000)).isTrue();
        assertThat(throttle.admits("a", -5_000)).isTrue();
        assertThat(throttle.admits("a", 4_999)).isFalse();
        assertThat(throttle.admits("b", 4_999)).isTrue();
        assertThat(throttle.admits("a", 5_000)).isTrue();
        assertThat(throttle.isDue("a", 14_999)).isFalse();
    }

    @Test
    void furtherSubjectsWaitUntilAnIntervalEnds() {
        assertThat(throttle.admits("a", 0)).isTrue();
        assertThat(throttle.admits("b", 1)).isTrue();
        assertThat(throttle.admits("c", 9_999)).isFalse();
        assertThat(throttle.admits("c", 10_000)).isTrue();
        assertThat(throttle.admits("a", 10_000)).isFalse();
    }
}
