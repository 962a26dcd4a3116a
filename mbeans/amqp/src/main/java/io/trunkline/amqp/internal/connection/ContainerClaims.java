package io.trunkline.amqp.internal.connection;

import io.trunkline.amqp.internal.link.AmqpLink;
import io.trunkline.amqp.internal.link.LinkNames;
import io.trunkline.amqp.internal.mapping.Termini;
import io.trunkline.messaging.spi.address.AddressSpace;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.Open;

/** The container ids that are connected to a node, for clients that ask to be the only one with theirs. */
public final class ContainerClaims {
    static final Symbol SOLE_CONNECTION = Symbol.valueOf("sole-connection-for-container");

    private static final Symbol POLICY = Symbol.valueOf("sole-connection-enforcement-policy");
    private static final Map<AddressSpace, ContainerClaims> BY_NODE = new WeakHashMap<>();

    /** What a connection wants done when another has its container id. */
    enum Policy {
        SHARE,
        REFUSE_NEW,
        CLOSE_EXISTING;

        static Policy of(Open request) {
            if (!Termini.has(request.getDesiredCapabilities(), SOLE_CONNECTION)) {
                return SHARE;
            }
            Object stated = request.hasProperties() ? request.getProperties().get(POLICY) : null;
            return stated instanceof Number number && number.intValue() == 1 ? CLOSE_EXISTING : REFUSE_NEW;
        }
    }

    /** One connection's use of an id. The supplier closes that connection, from any thread. */
    record Claim(String container, String user, Policy policy, Supplier<CompletableFuture<Void>> displace) {}

    /** A claim with a policy is alone in its set. */
    private final Map<String, Set<Claim>> claims = new HashMap<>();

    /** The links whose names another connection may take. */
    final Map<LinkNames.Key, AmqpLink> links = new ConcurrentHashMap<>();

    /** All listeners of a node share one. */
    public static ContainerClaims of(AddressSpace node) {
        synchronized (BY_NODE) {
            return BY_NODE.computeIfAbsent(node, unused -> new ContainerClaims());
        }
    }

    /**
     * Returns the claims that must give way, or nothing if this one is refused. The policy of the connection that was
     * there first counts, and nobody displaces another user.
     */
    synchronized Optional<List<Claim>> claim(Claim claim) {
        Set<Claim> holders = claims.computeIfAbsent(claim.container(), unused -> new LinkedHashSet<>());
        List<Claim> displaced = List.of();
        if (!holders.isEmpty()) {
            Policy existing = holders.iterator().next().policy();
            Policy policy = existing == Policy.SHARE ? claim.policy() : existing;
            if (policy != Policy.SHARE) {
                if (policy == Policy.REFUSE_NEW
                        || holders.stream().anyMatch(holder -> !holder.user().equals(claim.user()))) {
                    return Optional.empty();
                }
                displaced = List.copyOf(holders);
                holders.clear();
            }
        }
        holders.add(claim);
        return Optional.of(displaced);
    }

    synchronized void release(Claim claim) {
        Set<Claim> holders = claims.get(claim.container());
        if (holders != null && holders.remove(claim) && holders.isEmpty()) {
            claims.remove(claim.container());
        }
    }
}
