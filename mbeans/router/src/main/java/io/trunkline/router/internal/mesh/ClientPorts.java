package io.trunkline.router.internal.mesh;

import io.netty.util.NetUtil;
import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.security.spi.tls.NodeTls;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** Where this node admits AMQP clients. */
public final class ClientPorts {
    private final List<Listener> own = new CopyOnWriteArrayList<>();

    /** Counts a listener until the result is run, unless clients of other nodes could not reach it. */
    public Runnable opened(String host, int port, String nodeHost) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
        if (isLoopback(host) && !isLoopback(nodeHost)) {
            return () -> {};
        }
        var listener = new Listener(
                address != null && address.isAnyLocalAddress() ? nodeHost : host,
                port,
                NodeTls.current().isPresent());
        own.add(listener);
        return () -> own.remove(listener);
    }

    private static boolean isLoopback(String host) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
        return address == null ? host.equals("localhost") : address.isLoopbackAddress();
    }

    /** The one that has been open longest. */
    public Optional<Listener> own() {
        return own.stream().findFirst();
    }
}
