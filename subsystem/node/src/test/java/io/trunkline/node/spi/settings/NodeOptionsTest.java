package io.trunkline.node.spi.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.trunkline.messaging.spi.runtime.NodeSettings;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeOptionsTest {
    @Test
    void defaultsAreLoopbackAndLeaveSeedsAndClusterToTheStackFile() {
        assertThat(published(NodeSettings.PORT_OFFSET, "2"))
                .containsEntry(NodeSettings.NAME, "node-7802")
                .containsEntry(NodeSettings.BIND, "127.0.0.1")
                .containsEntry(NodeOptions.ROLE, "CORE")
                .doesNotContainKeys(NodeOptions.SEEDS, NodeOptions.CLUSTER);
    }

    @Test
    void seedsAreRewrittenForJGroups() {
        assertThat(published(NodeOptions.SEEDS, "one.example:7800, [::1]:7801,10.0.0.3[7802]"))
                .containsEntry(NodeOptions.SEEDS, "one.example[7800],::1[7801],10.0.0.3[7802]")
                .containsEntry("trunkline.nio.seeds", "one.example[7810],::1[7811],10.0.0.3[7812]");
    }

    @ParameterizedTest
    @CsvSource({"250,250", "250ms,250", "1.5s,1500", "' 2 m ',120000"})
    void discoveryTimeoutIsPublishedInMilliseconds(String given, String millis) {
        assertThat(published(NodeOptions.DISCOVERY_TIMEOUT, given))
                .containsEntry(NodeOptions.DISCOVERY_TIMEOUT, millis);
    }

    @Test
    void votersArePublishedWithoutSpaces() {
        assertThat(published(NodeSettings.VOTERS, "A, node two ,C")).containsEntry(NodeSettings.VOTERS, "A,node two,C");
    }

    @ParameterizedTest
    @CsvSource({"trunkline.role, spectator, role core", "trunkline.mesh.stack, '', trunkline.mesh.stack"})
    void votersAreRefusedWhereTheyCouldNotBeFound(String property, String value, String mention) {
        Properties properties = published(NodeSettings.VOTERS, "A,B,C");
        properties.setProperty(property, value);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NodeOptions.from(properties))
                .withMessageContaining(mention);
    }

    @Test
    void wildcardIsNeverAdvertised() {
        assertThat(published(NodeSettings.BIND, "0.0.0.0").get(NodeSettings.BIND))
                .isNotEqualTo("0.0.0.0");
    }

    @ParameterizedTest
    @CsvSource({
        "trunkline.seeds, host, --seeds",
        "trunkline.seeds, host:0, --seeds",
        "trunkline.seeds, host:65536, --seeds",
        "trunkline.seeds, 'a:1,', --seeds",
        "trunkline.port.offset, -1, --port-offset",
        "trunkline.port.offset, 55537, --port-offset",
        "trunkline.port.offset, 99999999999, --port-offset",
        "trunkline.discovery.timeout, 0, --discovery-timeout",
        "trunkline.discovery.timeout, 11m, --discovery-timeout",
        "trunkline.discovery.timeout, soon, --discovery-timeout",
        "trunkline.role, boss, --role",
        "trunkline.voters, '', --voters",
        "trunkline.voters, 'A,,B', --voters",
        "trunkline.voters, 'A,B, A', --voters names 'A' twice",
        "trunkline.voters, 'A,B\tC', --voters",
        "trunkline.node.name, ' ', --name",
        "trunkline.cluster.name, 'a\tb', --cluster"
    })
    void badValueNamesItsOption(String property, String value, String option) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> published(property, value))
                .withMessageStartingWith(option);
    }

    private static Properties published(String property, String value) {
        var properties = new Properties();
        properties.setProperty(property, value);
        NodeOptions.from(properties).publishTo(properties);
        return properties;
    }
}
