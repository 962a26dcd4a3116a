package io.trunkline.cli.internal.local;

import io.trunkline.node.spi.settings.NodeOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Finds port offsets at which a node's ports are free, and never hands out a port twice. */
final class PortOffsets {
    private static final List<Integer> PORTS = List.of(
            NodeOptions.AMQP_PORT,
            NodeOptions.STACK_PORT,
            NodeOptions.ROUTER_PORT,
            NodeOptions.REPLICATION_PORT,
            NodeOptions.HTTP_PORT,
            NodeOptions.JMX_PORT);

    /** Clear of nodes that people start by hand, and below the ports that systems give to outgoing connections. */
    private static final int LOWEST = 4_000;

    private static final int HIGHEST = 22_000;
    private static final int ATTEMPTS = 200;
    private static final Set<Integer> GIVEN = new HashSet<>();

    private PortOffsets() {}

    static synchronized int next() throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            int offset = ThreadLocalRandom.current().nextInt(LOWEST, HIGHEST);
            List<Integer> ports = PORTS.stream().map(port -> port + offset).toList();
            if (ports.stream().allMatch(port -> !GIVEN.contains(port) && isFree(port))) {
                GIVEN.addAll(ports);
                return offset;
            }
        }
        throw new IOException("found no free ports on loopback in " + ATTEMPTS + " attempts");
    }

    private static boolean isFree(int port) {
        try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }
}
