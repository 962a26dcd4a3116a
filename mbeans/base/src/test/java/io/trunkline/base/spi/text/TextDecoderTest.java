package io.trunkline.base.spi.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextDecoderTest {
    private static final String TEXT = "one\r\ncaf\u00e9 \uD83D\uDE00\n";

    private static String decode(String text, String charset) throws EncodingException {
        return TextDecoder.decode(text.getBytes(Charset.forName(charset)), "f.txt");
    }

    @Test
    void withoutAMarkItIsUtf8() throws Exception {
        assertThat(decode(TEXT, "UTF-8")).isEqualTo(TEXT);
        assertThat(decode("", "UTF-8")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aMarkChoosesTheEncodingAndIsDropped(String charset) throws Exception {
        assertThat(decode("\uFEFF" + TEXT, charset)).isEqualTo(TEXT);
    }

    @Test
    void latin1IsRefusedAtItsLine() {
        assertThatThrownBy(() -> decode("one\r\n\u00e9\n", "ISO-8859-1"))
                .hasMessage("f.txt:2: this is not UTF-8 text; save it as UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16LE", "UTF-16BE", "UTF-32BE", "X-UTF-32LE-BOM"})
    void textWithNulsBetweenItsLettersIsRefused(String charset) {
        assertThatThrownBy(() -> decode(TEXT, charset))
                .hasMessageStartingWith("f.txt:1: ")
                .hasMessageEndingWith("UTF-16 without a byte order mark and UTF-32 do; save it as UTF-8");
    }

    @Test
    void aCharacterThatIsCutShortIsRefused() {
        assertThatThrownBy(() -> TextDecoder.decode(new byte[] {-1, -2, 'a', 0, 'b'}, "f.txt"))
                .hasMessageContaining("not UTF-16LE text");
        assertThatThrownBy(() -> TextDecoder.decode(new byte[] {'a', (byte) 0xC3}, UTF_8, "f.txt"))
                .hasMessageContaining("not UTF-8 text");
    }
}
