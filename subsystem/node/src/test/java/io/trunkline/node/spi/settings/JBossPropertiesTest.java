package io.trunkline.node.spi.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.home.Installation;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JBossPropertiesTest {
    @Test
    void theyDescribeTheNodeUnlessTheUserHasSetThem(@TempDir Path temp) throws IOException {
        var home = new Home(temp.resolve("a home"));
        var properties = new Properties();
        properties.setProperty(NodeSettings.NAME, "A");
        properties.setProperty(NodeSettings.BIND, "127.0.0.9");
        properties.setProperty(NodeSettings.PORT_OFFSET, "3");
        properties.setProperty("jboss.server.log.dir", "elsewhere");

        JBossProperties.publishTo(properties, NodeOptions.from(properties), home, new Installation(temp));

        assertThat(properties)
                .containsEntry("jboss.bind.address", "127.0.0.9")
                .containsEntry("jboss.node.name", "A")
                .containsEntry("jboss.partition.name", "DefaultPartition")
                .containsEntry("jboss.socket.binding.port-offset", "3")
                .containsEntry("jboss.home.dir", temp.toString())
                .containsEntry(
                        "jboss.server.data.dir", temp.resolve("a home/data").toString())
                .containsEntry("jboss.server.log.dir", "elsewhere");
        assertThat(Path.of(URI.create(properties.getProperty("jboss.server.config.url") + "stacks.xml")))
                .isEqualTo(home.stacks());
    }
}
