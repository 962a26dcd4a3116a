package io.trunkline.mux.internal.runtime.stack;

import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jgroups.Address;
import org.jgroups.JChannel;
import org.jgroups.protocols.TP;
import org.jgroups.stack.IpAddress;

/** Finds out whether a missing host's process has ended, which is so if its port refuses connections. */
final class HostProbes {
    private static final int CONNECT_MILLIS = 1_000;

    private final JChannel channel;
    private final BiConsumer<Address, Boolean> outcome;
    private final Set<Address> running = ConcurrentHashMap.newKeySet();

    HostProbes(JChannel channel, BiConsumer<Address, Boolean> outcome) {
        this.channel = channel;
        this.outcome = outcome;
    }

    /** A transport that can multicast listens on no TCP port. */
    String locate(Address member) {
        TP transport = channel.getProtocolStack().getTransport();
        return !transport.supportsMulticasting()
                        && transport.getPhysicalAddressFromCache(member) instanceof IpAddress address
                ? address.getIpAddress().getHostAddress() + ":" + address.getPort()
                : "";
    }

    void probe(Address member, String location) {
        if (!location.isEmpty() && running.add(member)) {
            MuxThreads.POOL.execute(() -> {
                try {
                    outcome.accept(member, refuses(location));
                } finally {
                    running.remove(member);
                }
            });
        }
    }

    /** The system gives up by itself, also with a ConnectException, only long after the timeout. */
    private static boolean refuses(String location) {
        int colon = location.lastIndexOf(':');
        try (var socket = new Socket()) {
            socket.connect(
                    new InetSocketAddress(
                            location.substring(0, colon), Integer.parseInt(location.substring(colon + 1))),
                    CONNECT_MILLIS);
            return false;
        } catch (IOException e) {
            return e instanceof ConnectException;
        }
    }
}
