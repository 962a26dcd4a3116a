package io.trunkline.kernel;

import io.trunkline.mux.JChannelFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/** Stack files on free loopback ports, and descriptors of factories that use them. */
final class Stacks {
    static final String FACTORY = "jgroups.mux:name=Multiplexer";

    private Stacks() {}

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** Writes the node's factory descriptor, for a stack {@code tcp} that listens on a port and looks for a seed. */
    static void writeFactory(TestNode node, String nodeName, int port, int seed) throws IOException {
        Path stacks = Files.writeString(
                node.home.resolve("stacks.xml"), """
                <protocol_stacks><stack name="tcp"><config>
                  <TCP bind_addr="127.0.0.1" bind_port="%d" port_range="0" diag.enabled="false"/>
                  <TCPPING initial_hosts="127.0.0.1[%d]" port_range="0"/>
                  <pbcast.NAKACK2 use_mcast_xmit="false"/>
                  <UNICAST3/>
                  <pbcast.STABLE/>
                  <pbcast.GMS join_timeout="%d" print_local_addr="false"/>
                  <FRAG4/>
                </config></stack></protocol_stacks>
                """.formatted(port, seed, port == seed ? 100 : 10_000));
        node.write(
                "mux-service.xml",
                TestNode.mbean(
                        JChannelFactory.class.getName(),
                        FACTORY,
                        TestNode.attribute("MultiplexerConfig", stacks),
                        TestNode.attribute("NodeName", nodeName),
                        // So long that a flush which waits for it fails its test.
                        TestNode.attribute("RegistrationTimeoutMillis", 600_000)));
    }

    /** The same for a node on its own; returns its port. */
    static int writeFactory(TestNode node) throws IOException {
        int port = freePort();
        writeFactory(node, "A", port, port);
        return port;
    }
}
