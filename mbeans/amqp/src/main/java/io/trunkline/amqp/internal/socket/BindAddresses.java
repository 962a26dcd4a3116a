package io.trunkline.amqp.internal.socket;

import java.net.InetSocketAddress;

/** Where the ports for clients and for routers bind. */
public final class BindAddresses {
    private BindAddresses() {}

    public static InetSocketAddress toBind(String host, int port) {
        var address = new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw new IllegalStateException("the bind address '" + host + "' is no known host or address");
        }
        return address;
    }
}
