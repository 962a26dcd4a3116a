package io.trunkline.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.DoubleStream;
import org.jgroups.BytesMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScoringTest {
    @ParameterizedTest
    @ValueSource(strings = {"023", "0112", "102"})
    void aLostRepeatedOrReorderedMessageFailsTheRound(String numbers) {
        var tally = new Tally();
        numbers.chars().forEach(digit -> tally.receive(new BytesMessage(null, Tally.payload(1, digit - '0', 100))));

        assertThatThrownBy(() -> tally.await(1, 3)).hasMessageContaining("was due");
    }

    @Test
    void theMedianIsTheMiddleRoundOrBetweenTheTwo() {
        var series = new Series();
        DoubleStream.of(90, 1, 4).forEach(series::add);
        assertThat(series.median()).isEqualTo(4);

        series.add(2);
        assertThat(series.median()).isEqualTo(3);
    }

    @Test
    void aMissFailsTheRunAndASkipDoesNot() {
        var text = new StringWriter();
        var report = new Report(new PrintWriter(text));
        report.begin("Work");
        report.skipped("no namespace");
        assertThat(report.finish()).isTrue();

        report.verdict("At least 1.5x", "1.40x", false);
        assertThat(report.finish()).isFalse();
        assertThat(text.toString()).contains("| Work | At least 1.5x | 1.40x | MISSED |");
    }
}
