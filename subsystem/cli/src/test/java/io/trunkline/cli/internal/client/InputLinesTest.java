package io.trunkline.cli.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputLinesTest {
    private static InputLines lines(String text, String charset, boolean asBytes) {
        return new InputLines(new ByteArrayInputStream(text.getBytes(Charset.forName(charset))), asBytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void everyMarkedEncodingGivesTheSameLines(String charset) throws Exception {
        // In UTF-16, the third line has the bytes of a line feed across two characters.
        String third = "\uFEFF\u0100\u0a05\u0100";
        InputLines lines = lines("\uFEFFcaf\u00e9\r\n\n" + third + "\nlast", charset, false);

        for (String expected : List.of("caf\u00e9", "", third, "last")) {
            assertThat(lines.next()).isEqualTo(expected);
        }
        assertThat(lines.next()).isNull();
    }

    @Test
    void latin1IsRefusedAtItsLine() throws Exception {
        InputLines lines = lines("one\ncaf\u00e9\n", "ISO-8859-1", false);

        assertThat(lines.next()).isEqualTo("one");
        assertThatThrownBy(lines::next).hasMessageContainingAll("line 2", "not UTF-8", "--bytes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
    void utf16WithoutAMarkIsRefusedAtOnce(String charset) {
        assertThatThrownBy(lines("one\n", charset, false)::next).hasMessageContainingAll("line 1", "UTF-16");
    }

    @Test
    void bytesLoseOnlyTheirLineFeed() throws Exception {
        InputLines lines = lines("\u00ff\u00fe\0\r\n\na", "ISO-8859-1", true);

        assertThat(lines.next()).isEqualTo(new byte[] {-1, -2, 0, '\r'});
        assertThat(lines.next()).isEqualTo(new byte[0]);
        assertThat(lines.next()).isEqualTo(new byte[] {'a'});
        assertThat(lines.next()).isNull();
    }
}
