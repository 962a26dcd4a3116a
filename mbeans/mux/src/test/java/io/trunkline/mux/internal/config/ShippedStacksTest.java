package io.trunkline.mux.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.jgroups.JChannel;
import org.jgroups.protocols.TP;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stacks on Trunkline's own transport are left to that module's tests, since this one cannot load its classes. */
class ShippedStacksTest {
    private static final Path FILE = Path.of("../../conf/stacks.xml");

    @TempDir
    Path folder;

    private Path stockStacks() throws IOException {
        String text = Pattern.compile("(?s)<stack\\s.*?</stack>")
                .matcher(Files.readString(FILE))
                .replaceAll(stack -> stack.group().contains("<io.trunkline.") ? "" : "$0");
        return Files.writeString(folder.resolve("stacks.xml"), text);
    }

    @Test
    void needNoTranslation() throws IOException {
        StackFile file = Fixtures.load(stockStacks(), Map.of());

        assertThat(file.stacks()).containsKeys("tcp-nio", "udp");
        assertThat(file.translations()).isEmpty();
        assertThat(new ActiveConfiguration("", Fixtures.LOADER).file().translations())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"tcp, 7800, trunkline.seeds", "tcp-nio, 7810, trunkline.nio.seeds"})
    void carryTheLargestMessage(String stack, int port, String seeds) throws Exception {
        int[] ports = Fixtures.twoFreePorts();
        Path source = stack.equals("tcp")
                ? Files.writeString(folder.resolve("built-in.xml"), Fixtures.sample("built-in-stacks.xml"))
                : stockStacks();
        StackFile file = Fixtures.load(source, Map.of(seeds, Fixtures.seeds(ports), "trunkline.join.timeout", "300ms"));

        Fixtures.assertFormsAGroup(file.stacks().get(stack), port, ports, 16 << 20);
    }

    @Test
    void udpFormsAGroupInANetworkOfItsOwn() throws Exception {
        OwnNetwork.run(folder, UdpGroup.class, stockStacks().toString());
    }

    static final class UdpGroup {
        public static void main(String[] arguments) throws Exception {
            StackFile file = Fixtures.load(Path.of(arguments[0]), Map.of("trunkline.join.timeout", "300ms"));
            Fixtures.assertFormsAGroup(file.stacks().get("udp"), 7820, new int[] {7820, 7821}, 1 << 20);
        }
    }

    @Test
    void theBuiltInStackIsOnLoopbackWithoutDiagnostics() throws Exception {
        StackDefinition tcp =
                new ActiveConfiguration("", Fixtures.LOADER).file().stacks().get("tcp");
        try (JChannel channel = tcp.newChannel(100)) {
            TP transport = channel.getProtocolStack().getTransport();

            assertThat(transport.getBindAddress().isLoopbackAddress()).isTrue();
            assertThat(transport.getBindPort()).isEqualTo(7900);
            assertThat(transport.getDiagnosticsHandler().isEnabled()).isFalse();
        }
        assertThatThrownBy(() -> tcp.newChannel(60_000)).hasMessageContaining("7800 plus the offset 60000");
    }
}
