package io.trunkline.base.spi.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({
        "MILLIS, 500, 500",
        "MILLIS, 0, 0",
        "MILLIS, 300ms, 300",
        "MILLIS, ' 10 S ', 10000",
        "MILLIS, 1.5m, 90000",
        "MILLIS, 2h, 7200000",
        "MILLIS, 7d, 604800000",
        "MILLIS, 0.1ms, 1",
        "MILLIS, 9223372036854775807, 9223372036854775807",
        "BYTES, 4096, 4096",
        "BYTES, 12B, 12",
        "BYTES, 64k, 65536",
        "BYTES, 64KB, 65536",
        "BYTES, 64 KiB, 65536",
        "BYTES, 1.5GB, 1610612736",
        "BYTES, 1TB, 1099511627776",
        "DECIMAL, 64K, 64000",
        "DECIMAL, 64kb, 64000",
        "DECIMAL, 64KiB, 65536",
        "DECIMAL, 4M, 4000000",
        "DECIMAL, 1GiB, 1073741824"
    })
    void readsAnAmount(Units units, String text, long expected) {
        assertThat(units.parse(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "soon", "s", "-1s", "1.000", "1,5s", "1e3", "5 minutes", "1h30m", "64KB"})
    void nonsenseIsToldWhatToWrite(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Units.MILLIS.parse(text))
                .withMessage("write it like 500ms, 10s, 5m, 2h or 7d");
    }

    @Test
    void anOverflowIsToldTheLimit() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Units.BYTES.parse("8388608TB"))
                .withMessage("write at most 9223372036854775807 bytes");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse("99999999999999999d"))
                .withMessage("write at most 9223372036854775807ms");
    }

    @Test
    void anExactAmountKeepsItsSignAndFraction() {
        assertThat(Units.DECIMAL.exact("-1").orElseThrow()).isEqualByComparingTo("-1");
        assertThat(Units.DECIMAL.exact(".4").orElseThrow()).isEqualByComparingTo("0.4");
        assertThat(Units.DECIMAL.exact("300ms")).isEmpty();
    }

    @Test
    void aDurationHasAUnitOrIsIso8601() {
        assertThat(Durations.parse("5m")).isEqualTo(Duration.ofMinutes(5));
        assertThat(Durations.parse("PT0.3S")).isEqualTo(Duration.ofMillis(300));
        assertThatIllegalArgumentException().isThrownBy(() -> Durations.parse("30"));
        assertThatIllegalArgumentException().isThrownBy(() -> Durations.parse("P"));
    }

    @ParameterizedTest
    @CsvSource({"0, 0ms", "1500, 1500ms", "90000, 90s", "3600000, 1h", "172800000, 2d"})
    void aDurationIsWrittenInTheLargestUnitThatLosesNothing(long millis, String text) {
        assertThat(Durations.format(millis)).isEqualTo(text);
    }
}
