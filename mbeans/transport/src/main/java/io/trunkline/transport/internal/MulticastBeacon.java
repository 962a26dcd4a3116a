package io.trunkline.transport.internal;

import io.trunkline.base.spi.threads.DaemonThreads;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.MulticastSocket;
import java.net.NetworkInterface;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jgroups.PhysicalAddress;
import org.jgroups.stack.IpAddress;

/**
 * Finds addresses to try by IP multicast. A datagram is {@code TRNB}, a version, whether it asks for answers, the
 * sender's port and a hash of the group's name. It proves nothing, and can only have its source address dialled.
 */
public final class MulticastBeacon {
    private static final int MAGIC = 0x54524E42;
    private static final byte VERSION = 1;
    private static final int BYTES = 12;
    private static final int MAX_ADDRESSES = 256;
    private static final long MEMORY_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long ANSWER_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final InetSocketAddress target;
    private final int groupHash;
    private final int ownPort;
    private final QuietLog problems;
    private final DatagramSocket out;
    private final MulticastSocket in;
    private final Map<PhysicalAddress, Long> heardAtNanos = new ConcurrentHashMap<>();

    public MulticastBeacon(InetSocketAddress target, int ttl, InetSocketAddress own, String group, QuietLog problems)
            throws IOException {
        this.target = target;
        this.problems = problems;
        groupHash = group.hashCode();
        ownPort = own.getPort();
        NetworkInterface card = NetworkInterface.getByInetAddress(own.getAddress());
        out = new DatagramSocket(0, own.getAddress());
        in = new MulticastSocket(null);
        try {
            if (card != null) {
                out.setOption(StandardSocketOptions.IP_MULTICAST_IF, card);
            }
            out.setOption(StandardSocketOptions.IP_MULTICAST_TTL, ttl);
            // Bound to the group, a socket takes no unicast. Windows cannot do that.
            boolean windows = System.getProperty("os.name", "").startsWith("Windows");
            in.bind(windows ? new InetSocketAddress(target.getPort()) : target);
            in.joinGroup(target, card);
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    public void start() {
        DaemonThreads.named("trunkline-transport-beacon", MulticastBeacon.class)
                .newThread(this::listen)
                .start();
    }

    /** Asks who is there, and returns those heard lately. The answers show in a later call. */
    public Set<PhysicalAddress> ask() {
        send(true);
        long nowNanos = System.nanoTime();
        heardAtNanos.values().removeIf(then -> nowNanos - then > MEMORY_NANOS);
        return Set.copyOf(heardAtNanos.keySet());
    }

    private void send(boolean asking) {
        var bytes = ByteBuffer.allocate(BYTES).putInt(MAGIC).put(VERSION).put((byte) (asking ? 1 : 0));
        bytes.putShort((short) ownPort).putInt(groupHash);
        try {
            out.send(new DatagramPacket(bytes.array(), BYTES, target));
        } catch (IOException e) {
            warn(e);
        }
    }

    private void listen() {
        long nextAnswerNanos = System.nanoTime();
        while (!in.isClosed()) {
            var packet = new DatagramPacket(new byte[BYTES + 1], BYTES + 1);
            try {
                in.receive(packet);
            } catch (IOException e) {
                warn(e);
                continue;
            }
            if (noteAsker(packet) && System.nanoTime() - nextAnswerNanos >= 0) {
                nextAnswerNanos = System.nanoTime() + ANSWER_GAP_NANOS;
                send(false);
            }
        }
    }

    private boolean noteAsker(DatagramPacket packet) {
        var bytes = ByteBuffer.wrap(packet.getData());
        InetAddress host = packet.getAddress();
        if (packet.getLength() != BYTES || bytes.getInt() != MAGIC || bytes.get() != VERSION) {
            problems.warn(
                    host, () -> "ignoring other traffic from %s to %s; a member on plain UDP cannot join this stack"
                            .formatted(host.getHostAddress(), target));
            return false;
        }
        boolean asking = bytes.get() != 0;
        int port = Short.toUnsignedInt(bytes.getShort());
        if (bytes.getInt() != groupHash || (port == ownPort && packet.getPort() == out.getLocalPort())) {
            return false;
        }
        var address = new IpAddress(host, port);
        if (heardAtNanos.size() < MAX_ADDRESSES || heardAtNanos.containsKey(address)) {
            heardAtNanos.put(address, System.nanoTime());
        }
        return asking;
    }

    private void warn(IOException failure) {
        if (!out.isClosed()) {
            problems.warn(target, () -> "multicast to " + target + " fails: " + OutgoingConnection.describe(failure));
        }
    }

    public void close() {
        out.close();
        in.close();
    }
}
