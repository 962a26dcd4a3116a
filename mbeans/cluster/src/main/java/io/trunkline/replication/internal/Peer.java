package io.trunkline.replication.internal;

import io.trunkline.messaging.spi.network.RouterTransport;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.HexFormat;
import java.util.stream.Collectors;

/**
 * A node as the group knows it.
 *
 * @param id belongs to its data directory, so a wiped node is a stranger; empty while it has none
 */
public record Peer(String id, String name, String host, int port) {
    private static final int ID_BYTES = 8;

    static String newId() {
        byte[] bytes = new byte[ID_BYTES];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    Peer withId(String other) {
        return new Peer(other, name, host, port);
    }

    public String address() {
        return new RouterTransport.Endpoint(host, port).toString();
    }

    static String names(Collection<Peer> peers) {
        return peers.stream().map(Peer::name).sorted().collect(Collectors.joining(", "));
    }
}
