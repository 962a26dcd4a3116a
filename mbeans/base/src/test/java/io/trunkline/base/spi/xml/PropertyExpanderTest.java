package io.trunkline.base.spi.xml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PropertyExpanderTest {
    private final PropertyExpander expander =
            new PropertyExpander(Map.of("p", "1", "q", "2", "loop", "${loop}")::get, Map.of("X", "x")::get);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ${p}                       | 1
            ${p:9}                     | 1
            ${none:9}                  | 9
            ${none, q,p:9}             | 2
            ${env.X}${X}               | xx
            ${env.Y:y}                 | y
            a${none:}b                 | ab
            ${none:h[1],h[2]}          | h[1],h[2]
            ${none:http://h:80/}       | http://h:80/
            ${none:::1}                | ::1
            ${none:${other:${q}}}      | 2
            ${p:${none}}               | 1
            d:site=${none:north},n=${p}| d:site=north,n=1
            ${loop}                    | ${loop}
            $${p} costs $5             | ${p} costs $5
            """)
    void expands(String text, String expected) {
        assertThat(expander.expand(text)).isEqualTo(expected);
    }

    @Test
    void knowsTheSeparators() {
        assertThat(expander.expand("a${/}b${:}c")).isEqualTo("a" + File.separator + "b" + File.pathSeparator + "c");
    }

    @Test
    void namesEveryUnresolvedProperty() {
        assertThatThrownBy(() -> expander.expand("${shop.host}:${env.PORT}"))
                .hasMessageContainingAll("'shop.host' is not set", "-Dshop.host=", "export PORT");
    }

    @Test
    void refusesMalformedExpressions() {
        assertThatThrownBy(() -> expander.expand("${p")).hasMessageContaining("no closing");
        assertThatThrownBy(() -> expander.expand("${}")).hasMessageContaining("names no property");
        assertThatThrownBy(() -> expander.expand("${n:".repeat(9000) + "}".repeat(9000)))
                .hasMessageContaining("nested");
    }
}
