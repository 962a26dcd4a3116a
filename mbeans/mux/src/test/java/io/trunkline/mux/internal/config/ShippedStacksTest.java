package io.trunkline.mux.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.jgroups.JChannel;
import org.jgroups.protocols.TP;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShippedStacksTest {
    private static final Path FILE = Path.of("../../conf/stacks.xml");

    @Test
    void needNoTranslation() {
        StackFile file = Fixtures.load(FILE, Map.of());

        assertThat(file.stacks().keySet()).containsExactly("tcp", "tcp-nio", "udp");
        assertThat(file.translations()).isEmpty();
        assertThat(StackFiles.builtIn().translations()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"tcp, 7800, trunkline.seeds", "tcp-nio, 7810, trunkline.nio.seeds"})
    void carryTheLargestMessage(String stack, int port, String seeds) throws Exception {
        int[] ports = Fixtures.twoFreePorts();
        StackFile file = Fixtures.load(FILE, Map.of(seeds, Fixtures.seeds(ports), "trunkline.join.timeout", "300ms"));

        Fixtures.assertFormsAGroup(file.stacks().get(stack), port, ports, 16 << 20);
    }

    @Test
    void theBuiltInStackIsOnLoopbackWithoutDiagnostics() throws Exception {
        StackDefinition tcp = StackFiles.builtIn().stacks().get("tcp");
        try (JChannel channel = tcp.newChannel(100)) {
            TP transport = channel.getProtocolStack().getTransport();

            assertThat(transport.getBindAddress().isLoopbackAddress()).isTrue();
            assertThat(transport.getBindPort()).isEqualTo(7900);
            assertThat(transport.getDiagnosticsHandler().isEnabled()).isFalse();
        }
        assertThatThrownBy(() -> tcp.newChannel(60_000)).hasMessageContaining("7800 plus the offset 60000");
    }
}
