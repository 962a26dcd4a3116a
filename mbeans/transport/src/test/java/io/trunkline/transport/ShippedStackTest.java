package io.trunkline.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ShippedStackTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Test
    void theDefaultStackCarriesTheMultiplexersLargestMessage() throws Exception {
        String file = Files.readString(Path.of("../../conf/stacks.xml"));
        String tcp = file.substring(file.indexOf("<config>", file.indexOf("name=\"tcp\"")), file.indexOf("</stack>"));
        int[] ports = cluster.ports(2);
        List<Member> group = new ArrayList<>();
        for (int port : ports) {
            cluster.edit = unused -> tcp.replace(
                            "bind_port=\"7800\"", "diag.enabled=\"false\" bind_port=\"" + port + "\"")
                    .replaceAll("initial_hosts=\"[^\"]*\"", "initial_hosts=\"127.0.0.1[" + ports[0] + "]\"")
                    .replace(
                            "<io.trunkline.transport.SeedDiscovery", "<DISCARD/><io.trunkline.transport.SeedDiscovery");
            group.add(cluster.create(port, "").connect());
        }
        Cluster.awaitOneView(group);
        group.get(0).send(null, 0, 16 << 20);

        group.get(1).awaitNumbers(group.get(0), 1);
        assertThat(group.get(0).peer(ports[1]).failures()).isZero();
    }
}
