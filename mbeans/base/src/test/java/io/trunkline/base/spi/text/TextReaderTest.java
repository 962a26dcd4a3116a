package io.trunkline.base.spi.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.charset.Charset;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextReaderTest {
    private final StringBuilder text = new StringBuilder();

    private void readAll(byte[] bytes) throws IOException {
        var reader = new TextReader(new ByteArrayInputStream(bytes), "input");
        for (int next = reader.read(); next >= 0; next = reader.read()) {
            text.append((char) next);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void onlyTheFirstMarkIsDropped(String charset) throws IOException {
        // The pair ends in the surrogate that marks malformed bytes.
        String written = "\uFEFF\uFFFD\uD83D\uDC00\n".repeat(5_000);

        readAll(("\uFEFF" + written).getBytes(Charset.forName(charset)));

        assertThat(text).hasToString(written);
    }

    @ParameterizedTest
    @CsvSource({
        "61620aff63, this is not UTF-8 text;",
        "61620ac3, this is not UTF-8 text;",
        "61620aedb080, this is not UTF-8 text;",
        "61620a00, this is not UTF-8 text: it has a NUL",
        "fffe610062000a0063, this is not UTF-16LE text;",
        "feff00610062000ad83d0063, this is not UTF-16BE text;",
        "feff00610062000adc00, this is not UTF-16BE text;"
    })
    void allBeforeAMistakeIsRead(String hex, String problem) {
        assertThatThrownBy(() -> readAll(HexFormat.of().parseHex(hex))).hasMessageStartingWith("input:2: " + problem);
        assertThat(text).hasToString("ab\n");
    }

    @Test
    void aFirstCharacterDoesNotWaitForASecond() throws IOException {
        try (var keyboard = new PipedOutputStream()) {
            var reader = new TextReader(new PipedInputStream(keyboard), "input");
            keyboard.write('\n');

            assertThat(reader.read()).isEqualTo('\n');
            assertThat(reader.isReady()).isFalse();
        }
    }
}
