package io.trunkline.raft.spi;

import java.security.SecureRandom;
import java.util.Collection;
import java.util.HexFormat;
import java.util.stream.Collectors;

/**
 * A node as the group knows it.
 *
 * @param id belongs to its data directory, so a wiped node joins as a new one; empty while it has none
 */
public record GroupPeer(String id, String name, String host, int port) {
    private static final int ID_BYTES = 8;

    public static String newId() {
        byte[] bytes = new byte[ID_BYTES];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    public GroupPeer withId(String other) {
        return new GroupPeer(other, name, host, port);
    }

    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    public static String names(Collection<GroupPeer> peers) {
        return peers.stream().map(GroupPeer::name).sorted().collect(Collectors.joining(", "));
    }
}
