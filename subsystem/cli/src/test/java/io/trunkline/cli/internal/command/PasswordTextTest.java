package io.trunkline.cli.internal.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PasswordTextTest {
    private static String read(byte[] bytes) throws Exception {
        return PasswordText.read(new ByteArrayInputStream(bytes), "the file");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void marksAndLineEndsAreNoPartOfItButSpacesAre(String charset) throws Exception {
        for (String end : List.of("", "\n", "\r\n", "\r", "\r\n\r\n")) {
            assertThat(read(("\uFEFF caf\u00e9 " + end).getBytes(Charset.forName(charset))))
                    .isEqualTo(" caf\u00e9 ");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n", "secret\nmore\n"})
    void anythingElseIsRefusedWithoutBeingShown(String latin1) {
        assertThatThrownBy(() -> read(latin1.getBytes(Charset.forName("ISO-8859-1"))))
                .hasMessageContainingAll("the file", "one line")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ISO-8859-1", "UTF-16LE", "UTF-16BE"})
    void anotherEncodingIsNamedWithoutShowingThePassword(String charset) {
        assertThatThrownBy(() -> read("secret\u00e9".getBytes(Charset.forName(charset))))
                .hasMessageContainingAll("the file:1: this is not UTF-8 text", "save it as UTF-8")
                .hasMessageNotContaining("secret");
    }
}
