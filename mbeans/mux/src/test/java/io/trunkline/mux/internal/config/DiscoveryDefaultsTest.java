package io.trunkline.mux.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jgroups.JChannel;
import org.jgroups.protocols.DROP;
import org.jgroups.protocols.TCPPING;
import org.jgroups.protocols.TP;
import org.jgroups.stack.ProtocolStack;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiscoveryDefaultsTest {
    @TempDir
    Path temp;

    @Test
    void aJoinerWhoseFirstRequestIsLostFindsTheGroup() throws Exception {
        int[] ports = Fixtures.twoFreePorts();
        StackDefinition stack = stack("initial_hosts='127.0.0.1[%d]' port_range='0'".formatted(ports[0]));
        var lost = new AtomicBoolean();
        try (JChannel a = stack.newChannel(ports[0] - 7800);
                JChannel b = stack.newChannel(ports[1] - 7800)) {
            a.connect("s");
            DROP first = new DROP().addDownFilter(message -> lost.compareAndSet(false, true));
            b.getProtocolStack().insertProtocol(first, ProtocolStack.Position.ABOVE, TP.class);

            b.connect("s");

            assertThat(lost).isTrue();
            assertThat(b.getView().getMembers()).containsExactly(a.getAddress(), b.getAddress());
        }
    }

    @Test
    void theFileOverridesTheDefault() throws Exception {
        try (JChannel channel =
                stack("initial_hosts='127.0.0.1[7800]' num_discovery_runs='1'").newChannel(0)) {
            TCPPING discovery = channel.getProtocolStack().findProtocol(TCPPING.class);
            assertThat(discovery.numDiscoveryRuns()).isOne();
        }
    }

    private StackDefinition stack(String discoveryAttributes) throws Exception {
        String config = Fixtures.config("", "").replace("initial_hosts=\"127.0.0.1[7800]\"", discoveryAttributes);
        Path file = Files.writeString(temp.resolve("stacks.xml"), Fixtures.stacks("s", config));
        return Fixtures.load(file, Map.of()).stacks().get("s");
    }
}
