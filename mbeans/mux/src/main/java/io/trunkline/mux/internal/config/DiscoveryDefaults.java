package io.trunkline.mux.internal.config;

import java.util.Map;
import java.util.Set;
import org.jgroups.protocols.MPING;
import org.jgroups.protocols.PING;
import org.jgroups.protocols.TCPGOSSIP;
import org.jgroups.protocols.TCPPING;
import org.jgroups.protocols.dns.DNS_PING;

/**
 * JGroups sends a joiner's discovery request once, and nothing retransmits it. Even over TCP it is lost now and then,
 * when a member comes back on the port that it has just left. That member would form a group of its own.
 */
final class DiscoveryDefaults {
    /** Their subclasses are left alone, since they may repeat the request themselves. */
    private static final Set<Class<?>> ASKING_ONCE =
            Set.of(TCPPING.class, TCPGOSSIP.class, DNS_PING.class, PING.class, MPING.class);

    private DiscoveryDefaults() {}

    /** The attributes that a protocol gets unless its file sets them. */
    static Map<String, String> of(Class<?> protocol) {
        return ASKING_ONCE.contains(protocol) ? Map.of("num_discovery_runs", "3") : Map.of();
    }
}
