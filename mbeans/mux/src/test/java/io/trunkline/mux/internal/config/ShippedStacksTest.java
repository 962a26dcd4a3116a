package io.trunkline.mux.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jgroups.JChannel;
import org.jgroups.protocols.TP;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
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
    void udpFormsAGroupInANetworkOfItsOwn(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("output");
        assumeTrue(
                Files.isExecutable(Path.of("/bin/sh")) && inNewNetwork(output, "true") == 0,
                "no network namespace can be made here");

        int status = inNewNetwork(
                output,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.net.preferIPv4Stack=true",
                "-cp",
                System.getProperty("java.class.path"),
                UdpGroup.class.getName());

        assertThat(status).as(Files.readString(output)).isZero();
    }

    static final class UdpGroup {
        public static void main(String[] arguments) throws Exception {
            StackFile file = Fixtures.load(FILE, Map.of("trunkline.join.timeout", "300ms"));
            Fixtures.assertFormsAGroup(file.stacks().get("udp"), 7820, new int[] {7820, 7821}, 1 << 20);
        }
    }

    private static int inNewNetwork(Path output, String... command) throws Exception {
        List<String> line = new ArrayList<>(
                List.of("/bin/sh", "-c", "exec unshare -rn sh -c 'ip link set lo up && exec \"$@\"' - \"$@\"", "-"));
        line.addAll(List.of(command));
        Process process = new ProcessBuilder(line)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            return process.waitFor();
        } finally {
            process.destroyForcibly();
        }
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
