package io.trunkline.mux.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.base.spi.xml.PropertyExpander;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jgroups.BytesMessage;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.Receiver;

final class Fixtures {
    static final ClassLoader LOADER = Fixtures.class.getClassLoader();

    private Fixtures() {}

    static StackFile load(Path file, Map<String, String> properties) {
        return StackFiles.load(file.toString(), LOADER, new PropertyExpander(properties::get, name -> null));
    }

    /** A modern stack with one protocol a line: the transport on line 2, and the given protocols from line 4. */
    static String config(String transportAttributes, String protocols) {
        return """
        <config>
        <TCP bind_addr="127.0.0.1" bind_port="7800" %s/>
        <TCPPING initial_hosts="127.0.0.1[7800]"/>
        %s
        <pbcast.NAKACK2/>
        <UNICAST3/>
        <pbcast.STABLE/>
        <pbcast.GMS/>
        </config>
        """.formatted(transportAttributes, protocols);
    }

    static String stacks(String... namesAndConfigs) {
        StringBuilder file = new StringBuilder("<protocol_stacks>");
        for (int i = 0; i < namesAndConfigs.length; i += 2) {
            file.append("<stack name='" + namesAndConfigs[i] + "'>" + namesAndConfigs[i + 1] + "</stack>");
        }
        return file + "</protocol_stacks>";
    }

    static String sample(String name) throws IOException {
        try (InputStream in = Fixtures.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
    }

    static int[] twoFreePorts() throws IOException {
        try (ServerSocket first = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                ServerSocket second = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return new int[] {first.getLocalPort(), second.getLocalPort()};
        }
    }

    static String seeds(int[] ports) {
        return "127.0.0.1[" + ports[0] + "],127.0.0.1[" + ports[1] + "]";
    }

    /** Starts two members on the given ports, and passes a message of the given size between them. */
    static void assertFormsAGroup(StackDefinition stack, int basePort, int[] ports, int bytes) throws Exception {
        BlockingQueue<Integer> lengths = new LinkedBlockingQueue<>();
        try (JChannel a = stack.newChannel(ports[0] - basePort);
                JChannel b = stack.newChannel(ports[1] - basePort)) {
            b.setReceiver(new Receiver() {
                @Override
                public void receive(Message message) {
                    lengths.add(message.getLength());
                }
            });
            a.connect(stack.name());
            b.connect(stack.name());
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> a.getView().size() == 2 && b.getView().size() == 2);
            a.send(new BytesMessage(null, new byte[bytes]));
            assertThat(lengths.poll(30, TimeUnit.SECONDS)).isEqualTo(bytes);
        }
    }
}
