package io.trunkline.mux.internal.config;

import static io.trunkline.mux.internal.config.draft.StackFindings.quote;

import io.trunkline.base.spi.xml.PropertyExpander;
import io.trunkline.mux.internal.config.StackParser.StackDraft;
import io.trunkline.mux.internal.config.draft.AttributeSetting;
import io.trunkline.mux.internal.config.draft.AttributeValues;
import io.trunkline.mux.internal.config.draft.ProtocolCatalogue;
import io.trunkline.mux.internal.config.draft.ProtocolDraft;
import io.trunkline.mux.internal.config.draft.SourcePlace;
import io.trunkline.mux.internal.config.draft.StackFindings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jgroups.protocols.Discovery;
import org.jgroups.protocols.FD_SOCK2;
import org.jgroups.protocols.FRAG2;
import org.jgroups.protocols.Fragmentation;
import org.jgroups.protocols.MERGE3;
import org.jgroups.protocols.PerDestinationBundler;
import org.jgroups.protocols.ReliableMulticast;
import org.jgroups.protocols.ReliableUnicast;
import org.jgroups.protocols.SHARED_LOOPBACK;
import org.jgroups.protocols.TCPPING;
import org.jgroups.protocols.TP;
import org.jgroups.protocols.TUNNEL;
import org.jgroups.protocols.UDP;
import org.jgroups.protocols.UNICAST3;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.protocols.pbcast.NAKACK2;
import org.jgroups.protocols.pbcast.STABLE;

/** Checks a stack as a whole, and adds what the multiplexer needs wherever there is one obvious way to. */
final class StackCompleter {
    private static final String BIND_ADDRESS = "${jgroups.bind_addr,trunkline.bind.address:127.0.0.1}";

    private final StackDraft stack;
    private final List<ProtocolDraft> protocols;
    private final ProtocolCatalogue catalogue;
    private final StackFindings findings;

    StackCompleter(StackDraft stack, ProtocolCatalogue catalogue, StackFindings findings) {
        this.stack = stack;
        this.protocols = stack.protocols();
        this.catalogue = catalogue;
        this.findings = findings;
    }

    /** Membership and reliable multicast are added only to an {@code old} stack; in a new one they were forgotten. */
    void complete(boolean old, PropertyExpander expander) {
        refuseRepeats();
        if (!stack.complete() || protocols.stream().anyMatch(protocol -> protocol.type == null)) {
            // What seems to be missing may be the very thing that could not be read.
            return;
        }
        if (protocols.isEmpty() || !protocols.get(0).is(TP.class)) {
            problem(
                    protocols.isEmpty() ? stack.place() : protocols.get(0).place,
                    "must begin with a transport, such as TCP or UDP");
            return;
        }
        ProtocolDraft transport = protocols.get(0);
        completeTransport(transport, expander);
        bindFailureDetector(transport);
        addEssentials(old, transport);
        fitFragments(transport);
    }

    private void refuseRepeats() {
        Map<Class<?>, ProtocolDraft> seen = new HashMap<>();
        for (ProtocolDraft protocol : protocols) {
            Class<?> kind = protocol.is(TP.class) ? TP.class : protocol.type;
            // Discovery protocols work side by side, and so does any protocol that is given an id of its own.
            boolean mayRepeat = kind == null || protocol.is(Discovery.class) || protocol.settings.containsKey("id");
            ProtocolDraft first = mayRepeat ? null : seen.putIfAbsent(kind, protocol);
            if (first != null) {
                problem(
                        protocol.place,
                        "has both %s at line %d and %s; remove one"
                                .formatted(first.name, first.place.line(), protocol.name));
            }
        }
    }

    private void completeTransport(ProtocolDraft transport, PropertyExpander expander) {
        if (transport.value("bind_addr").isEmpty()) {
            transport.setDefault("bind_addr", AttributeSetting.of(BIND_ADDRESS, transport.place, expander));
            findings.translation(
                    transport.place,
                    transport.name
                            + ".bind_addr added: without one, a stack binds to trunkline.bind.address or loopback");
        }
        if (isPointToPoint(transport) && indexOf(TCPPING.class) >= 0) {
            if (transport.value("bind_port").isEmpty()) {
                transport.setDefault("bind_port", AttributeSetting.literal(7800, transport.place));
                findings.translation(
                        transport.place, transport.name + ".bind_port=7800 added: TCPPING needs a fixed port");
            } else if (transport.value("bind_port").equals("0")) {
                problem(transport.placeOf("bind_port"), "uses TCPPING, so bind_port cannot be 0");
            }
        }
    }

    /** Alone among JGroups' protocols, FD_SOCK2 does not follow the transport but listens on every interface. */
    private void bindFailureDetector(ProtocolDraft transport) {
        AttributeSetting address = transport.settings.get("bind_addr");
        for (ProtocolDraft protocol : protocols) {
            if (address != null
                    && protocol.is(FD_SOCK2.class)
                    && protocol.value("bind_addr").isEmpty()) {
                protocol.setDefault("bind_addr", address);
                findings.translation(
                        protocol.place,
                        protocol.name + ".bind_addr added: without the transport's, it listens on every interface");
            }
        }
    }

    /** A transport from another library is taken to be unable to reach members that it has not heard of. */
    private static boolean isPointToPoint(ProtocolDraft transport) {
        return !transport.is(UDP.class) && !transport.is(TUNNEL.class) && !transport.is(SHARED_LOOPBACK.class);
    }

    private void addEssentials(boolean old, ProtocolDraft transport) {
        Predicate<ProtocolDraft> multicast = p -> p.is(NAKACK2.class) || p.is(ReliableMulticast.class);
        Predicate<ProtocolDraft> unicast = p -> p.is(UNICAST3.class) || p.is(ReliableUnicast.class);
        if (indexOf(Discovery.class) < 0) {
            String usual = isPointToPoint(transport) ? "TCPPING" : "PING";
            require(old && usual.equals("PING"), 1, usual, "discovery");
        }
        if (indexOf(multicast) < 0) {
            int below = indexOf(unicast.or(p -> p.is(STABLE.class) || p.is(Fragmentation.class) || p.is(GMS.class)));
            require(old, below < 0 ? protocols.size() : below, "pbcast.NAKACK2", "reliable multicast");
        }
        if (indexOf(GMS.class) < 0) {
            require(old, protocols.size(), "pbcast.GMS", "membership");
        }
        if (indexOf(multicast) < 0 || indexOf(GMS.class) < 0) {
            return;
        }
        int membership = indexOf(GMS.class);
        if (membership < indexOf(multicast) || membership < indexOf(Discovery.class)) {
            problem(protocols.get(membership).place, "must list pbcast.GMS after discovery and reliable multicast");
        }
        if (old && indexOf(Discovery.class) >= 0 && indexOf(MERGE3.class) < 0) {
            // Such a stack relied on shunning, after which a member joined again by itself.
            int position = indexOf(Discovery.class);
            while (position < protocols.size() && protocols.get(position).is(Discovery.class)) {
                position++;
            }
            require(true, position, "MERGE3", "excluded members to merge back");
        }
        int stable = indexOf(STABLE.class);
        if (stable >= 0 && stable < indexOf(multicast)) {
            ProtocolDraft moved = protocols.remove(stable);
            protocols.add(indexOf(multicast) + 1, moved);
            findings.translation(moved.place, moved.name + " moved after reliable multicast, which it needs");
        }
        if (indexOf(unicast) < 0) {
            require(true, indexOf(multicast) + 1, "UNICAST3", "reliable unicast");
        }
        if (indexOf(NAKACK2.class) >= 0 && indexOf(STABLE.class) < 0) {
            require(true, indexOf(NAKACK2.class) + 1, "pbcast.STABLE", "delivered messages to be freed");
        }
        if (transport.is(UDP.class) && indexOf(Fragmentation.class) < 0) {
            require(true, protocols.size(), "FRAG2", "messages larger than a datagram");
        }
    }

    private void require(boolean mayAdd, int position, String name, String purpose) {
        if (mayAdd) {
            ProtocolDraft protocol = new ProtocolDraft(name, stack.place());
            protocol.type = catalogue.protocol(name);
            protocols.add(position, protocol);
            findings.translation(stack.place(), name + " added: the multiplexer needs " + purpose);
        } else {
            problem(stack.place(), "has no protocol for " + purpose + "; add one, such as " + name);
        }
    }

    /** JGroups once let a fragment be as large as a bundle, and now refuses to start. */
    private void fitFragments(ProtocolDraft transport) {
        long bundle = size(transport, "bundler.max_size", new PerDestinationBundler().getMaxSize());
        for (ProtocolDraft protocol : protocols) {
            if (protocol.is(Fragmentation.class)
                    && bundle > 1
                    && size(protocol, "frag_size", new FRAG2().getFragSize()) >= bundle) {
                SourcePlace place = protocol.placeOf("frag_size");
                long fitting = bundle * 15 / 16;
                protocol.setDefault("frag_size", AttributeSetting.literal(fitting, place));
                findings.translation(
                        place,
                        "%s.frag_size lowered to %d: it must be below bundler.max_size (%d)"
                                .formatted(protocol.name, fitting, bundle));
            }
        }
    }

    /** Gives 0 for a value that cannot be read, which the check of values reports. */
    private static long size(ProtocolDraft protocol, String attribute, long fallback) {
        try {
            return protocol.value(attribute).isEmpty() ? fallback : AttributeValues.size(protocol.value(attribute));
        } catch (IllegalArgumentException e) {
            return 0;
        }
    }

    private int indexOf(Class<?> kind) {
        return indexOf(protocol -> protocol.is(kind));
    }

    private int indexOf(Predicate<ProtocolDraft> wanted) {
        return protocols.stream()
                .filter(wanted)
                .findFirst()
                .map(protocols::indexOf)
                .orElse(-1);
    }

    private void problem(SourcePlace place, String text) {
        findings.problem(place, "stack " + quote(stack.name().value()) + " " + text);
    }
}
