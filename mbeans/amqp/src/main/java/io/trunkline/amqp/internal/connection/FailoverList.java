package io.trunkline.amqp.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.FailoverAddresses;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;

/**
 * The property of an open frame that tells a client where to go if this node ends. Each entry has the {@code network-host},
 * {@code port} and {@code scheme} of another node's first listener from a descriptor.
 */
final class FailoverList {
    private static final Symbol PROPERTY = Symbol.valueOf("failover-server-list");
    private static final Symbol HOST = Symbol.valueOf("network-host");
    private static final Symbol PORT = Symbol.valueOf("port");
    private static final Symbol SCHEME = Symbol.valueOf("scheme");

    private static final int MOST_NODES = 16;
    /** More than the rest of the frame takes. */
    private static final int OPEN_BYTES = 280;
    /** More than an entry takes besides its host. */
    private static final int ENTRY_BYTES = 64;

    private FailoverList() {}

    /** Adds as many nodes as fit a frame of the client's. */
    static Map<Symbol, Object> addTo(Map<Symbol, Object> properties, AddressSpace addresses, long frameBytes) {
        List<Map<Symbol, Object>> entries = new ArrayList<>();
        long room = frameBytes - OPEN_BYTES;
        if (addresses instanceof FailoverAddresses alternatives) {
            for (FailoverAddresses.Listener node : alternatives.otherNodes()) {
                room -= ENTRY_BYTES + node.host().getBytes(UTF_8).length;
                if (room >= 0 && entries.size() < MOST_NODES) {
                    entries.add(Map.of(HOST, node.host(), PORT, node.port(), SCHEME, node.tls() ? "amqps" : "amqp"));
                }
            }
        }
        Map<Symbol, Object> all = new LinkedHashMap<>(properties);
        if (!entries.isEmpty()) {
            all.put(PROPERTY, entries);
        }
        return all;
    }
}
