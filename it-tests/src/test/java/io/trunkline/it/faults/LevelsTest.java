package io.trunkline.it.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Gives {@link Levels} series that leak and series that do not. Each has as many readings as a soak of half an hour.
 */
class LevelsTest {
    private static final int READINGS = 72;
    private static final long MIB = 1 << 20;

    @ParameterizedTest
    @EnumSource
    void steadyLeakIsFound(Gauge gauge) {
        assertThat(rising(gauge, step -> step * (1 + gauge.peakMargin / 20))).containsExactly(gauge);
    }

    @ParameterizedTest
    @EnumSource
    void growthWhileWarmingUpIsNoLeak(Gauge gauge) {
        assertThat(rising(gauge, step -> Math.min(step, READINGS / 3) * gauge.peakMargin))
                .isEmpty();
    }

    @Test
    void oneThreadLostInEachTurnIsFoundThoughPoolsSwingByMore() {
        int turn = SoakFault.values().length;

        assertThat(rising(Gauge.THREADS, step -> 60 + step / turn + step % 2 * 20))
                .containsExactly(Gauge.THREADS);
    }

    @Test
    void leakThatOnlyTheLeaderHasIsFound() {
        assertThat(rising(Gauge.HEAP_BYTES, step -> 40 * MIB + step % 2 * step * MIB / 2))
                .containsExactly(Gauge.HEAP_BYTES);
    }

    @Test
    void sawtoothIsLevelUntilASegmentStays() {
        IntToLongFunction sawtooth = step -> step % 7 * 5 * MIB;

        assertThat(rising(Gauge.DISK_BYTES, sawtooth)).isEmpty();
        assertThat(rising(Gauge.DISK_BYTES, step -> sawtooth.applyAsLong(step) + (step > 55 ? 32 * MIB : 0)))
                .containsExactly(Gauge.DISK_BYTES);
    }

    @Test
    void noReadingsGiveNoVerdict() {
        assertThatThrownBy(new Levels()::trends).hasMessage("0 readings of HEAP_BYTES show no trend");
    }

    private static List<Gauge> rising(Gauge varied, IntToLongFunction series) {
        var levels = new Levels();
        for (int step = 0; step < READINGS; step++) {
            for (Gauge gauge : Gauge.values()) {
                levels.add(Map.of(gauge, gauge == varied ? series.applyAsLong(step) : 100));
            }
        }
        return levels.trends().stream()
                .filter(Levels.Trend::rises)
                .map(Levels.Trend::gauge)
                .toList();
    }
}
