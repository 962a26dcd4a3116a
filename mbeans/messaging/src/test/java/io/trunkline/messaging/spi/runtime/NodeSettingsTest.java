package io.trunkline.messaging.spi.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeSettingsTest {
    private final Properties properties = new Properties();

    @Test
    void withoutPropertiesItIsLoopbackAndHasAcceptedNoAddress() {
        NodeSettings settings = NodeSettings.from(properties);

        assertThat(settings.host()).isEqualTo("127.0.0.1");
        assertThat(settings.isBoundTo("127.0.0.1")).isFalse();
        assertThat(settings.port(5672)).isEqualTo(5672);
        assertThat(settings.insecure()).isFalse();
        assertThat(settings.voters()).isEmpty();
    }

    @Test
    void aLaterChangeOfThePropertiesChangesNothing() {
        properties.setProperty(NodeSettings.BIND, "127.0.0.2");
        properties.setProperty(NodeSettings.PORT_OFFSET, "3");
        properties.setProperty(NodeSettings.VOTERS, "B, A");
        NodeSettings settings = NodeSettings.from(properties);
        properties.clear();

        assertThat(settings.isBoundTo("127.0.0.2")).isTrue();
        assertThat(settings.port(5672)).isEqualTo(5675);
        assertThat(settings.voters()).containsExactly("B", "A");
    }

    @ParameterizedTest
    @CsvSource({
        "trunkline.node.name, ' '",
        "trunkline.port.offset, one",
        "trunkline.port.offset, 55537",
        "trunkline.voters, 'A,,B'",
        "trunkline.voters, 'A,A'"
    })
    void aWrongValueNamesItsProperty(String property, String value) {
        properties.setProperty(property, value);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> NodeSettings.from(properties))
                .withMessageStartingWith(property);
    }
}
