package io.trunkline.amqp.internal.link;

import io.trunkline.amqpengine.spi.session.SessionEndpoint;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.DeleteOnClose;
import org.apache.qpid.protonj2.types.messaging.DeleteOnNoLinks;
import org.apache.qpid.protonj2.types.messaging.LifetimePolicy;
import org.jspecify.annotations.Nullable;

/**
 * The dynamic nodes that a connection has made. None outlives it.
 *
 * <p>By default a node is deleted when the link that made it is closed, or that link's session ends. After a detach
 * without closing, a new link of the same name takes it over. Under delete-on-no-links it stays until the connection's
 * last link to it has gone. Under the policies that wait for it to be empty, it stays until the connection ends.
 */
public final class DynamicNodes {
    private static final int MOST = 2_000;
    private static final Symbol POLICY = Symbol.valueOf("lifetime-policy");

    /** What a node goes with. */
    public enum Lifetime {
        FIRST_LINK,
        /** Of its own connection, since no other can consume from it. */
        LAST_LINK,
        /** For the policies that wait until it is empty. */
        CONNECTION;

        public static Lifetime of(@Nullable Map<Symbol, Object> properties) {
            Object policy = properties == null ? null : properties.get(POLICY);
            if (policy instanceof DeleteOnNoLinks) {
                return LAST_LINK;
            }
            return policy instanceof LifetimePolicy && !(policy instanceof DeleteOnClose) ? CONNECTION : FIRST_LINK;
        }

        /** For the answer, which names only a policy that is in effect. */
        public Map<Symbol, Object> properties() {
            return switch (this) {
                case FIRST_LINK -> Map.of(POLICY, DeleteOnClose.getInstance());
                case LAST_LINK -> Map.of(POLICY, DeleteOnNoLinks.getInstance());
                case CONNECTION -> Map.of();
            };
        }
    }

    /** A keeper that has ended was not closed, and counts until its session ends or its name is attached again. */
    private record Node(BrokerServices.Temporary store, Lifetime lifetime, Set<AmqpLink> keepers) {}

    private final Map<String, Node> nodes = new HashMap<>();
    private final AtomicInteger deletions;

    /** The counter is that of all the listener's connections. */
    public DynamicNodes(AtomicInteger deletions) {
        this.deletions = deletions;
    }

    /** Why the connection may make no more. */
    Optional<LinkError> overLimit() {
        return nodes.size() < MOST
                ? Optional.empty()
                : Optional.of(LinkError.overLimit(
                        "the connection has its limit of " + MOST + " temporary queues and topics; delete some"));
    }

    void add(BrokerServices.Temporary store, AmqpLink creator, Lifetime lifetime) {
        Set<AmqpLink> keepers = new HashSet<>();
        if (lifetime != Lifetime.CONNECTION) {
            keepers.add(creator);
        }
        nodes.put(store.address(), new Node(store, lifetime, keepers));
    }

    /** The node that a link of this name keeps. */
    public Optional<String> addressOf(AmqpLink.Name name) {
        return nodes.values().stream()
                .filter(node -> node.keepers().stream().anyMatch(keeper -> keeper.name.equals(name)))
                .map(node -> node.store().address())
                .findFirst();
    }

    void attached(String address, AmqpLink link) {
        Node node = nodes.get(address);
        if (node != null) {
            boolean resumes = node.keepers().removeIf(keeper -> keeper.name.equals(link.name));
            if (resumes || node.lifetime() == Lifetime.LAST_LINK) {
                node.keepers().add(link);
            }
        }
    }

    void detached(String address, AmqpLink link, boolean resumable) {
        Node node = nodes.get(address);
        if (node == null || !node.keepers().contains(link)) {
            return;
        }
        if (resumable) {
            // One is enough to keep the node, and a client could leave any number.
            node.keepers().removeIf(keeper -> keeper != link && keeper.isEnded());
        } else {
            release(node, link::equals);
        }
    }

    public void sessionEnded(SessionEndpoint session) {
        List.copyOf(nodes.values()).forEach(node -> release(node, keeper -> keeper.session == session));
    }

    private void release(Node node, Predicate<AmqpLink> gone) {
        if (node.keepers().removeIf(gone) && node.keepers().isEmpty()) {
            delete(node);
            nodes.remove(node.store().address());
        }
    }

    public void deleteAll() {
        nodes.values().forEach(this::delete);
        nodes.clear();
    }

    private void delete(Node node) {
        node.store().delete();
        deletions.incrementAndGet();
    }
}
