package io.trunkline.router.internal.directory;

import io.trunkline.messaging.spi.address.StoreDirectory.Owner;
import io.trunkline.messaging.spi.address.StoreDirectory.Recorder;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.router.internal.batch.FlushQueue;
import io.trunkline.router.internal.carrier.LinkCarrier;
import io.trunkline.router.internal.neighbour.NeighbourConnection;
import io.trunkline.router.internal.neighbour.NeighbourConnections;
import io.trunkline.router.internal.neighbour.ProtocolSession;
import io.trunkline.router.internal.wire.RecordType;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Keeps the members of one cluster informed of each other's local stores. Each pair has a {@link StoreNameSession}, on the
 * connection that the one with the lower name chooses. A node's own word replaces whatever was known of it.
 */
public final class StoreNameDirectory {
    private static final System.Logger LOG = System.getLogger(StoreNameDirectory.class.getName());

    // How long a lookup waits: for the mesh to find the members, and for a member that it sees to connect.
    private static final long DISCOVERY_MILLIS = 20_000;
    private static final long MEETING_MILLIS = 10_000;

    final StoreNameTable table;
    final StoreNameClaims claims;

    private final String self;
    private final NeighbourConnections connections;
    private final LinkCarrier carrier;
    private final LongSupplier clockMillis;

    /** One for each connection that is up, be it chosen or not. */
    private final Map<NeighbourConnection, StoreNameSession> byConnection = new LinkedHashMap<>();

    private final Map<String, StoreNameSession> sessions = new TreeMap<>();

    /** All that the mesh has named since this router started, because their connections outlive a stack's restart. */
    private final Set<String> members = new TreeSet<>();

    private final Map<String, Long> awaitedUntilMillis = new TreeMap<>();
    private Set<String> present = Set.of();
    private boolean discovering;
    private long discoveringUntilMillis;
    private boolean knowsOwnStores;

    public StoreNameDirectory(
            String self,
            NeighbourConnections connections,
            LinkCarrier carrier,
            FlushQueue flushes,
            LongSupplier clockMillis) {
        this.self = self;
        this.connections = connections;
        this.carrier = carrier;
        this.clockMillis = clockMillis;
        table = new StoreNameTable(self, flushes);
        claims = new StoreNameClaims(self, this, flushes);
    }

    /** For a connection that has come up. */
    public ProtocolSession connected(NeighbourConnection connection) {
        var session = new StoreNameSession(connection, self, this);
        byConnection.put(connection, session);
        join(connection.router());
        return session;
    }

    public StoreNameClaims claims() {
        return claims;
    }

    /** A broker has started with these stores, and remembers those of other nodes. */
    public void open(Set<String> stores, Map<String, Set<String>> recorded, Recorder recorder) {
        List.copyOf(table.own()).stream()
                .filter(store -> !stores.contains(store))
                .forEach(this::release);
        stores.forEach(this::hold);
        table.recordWith(recorder, recorded);
        knowsOwnStores = true;
        members.forEach(this::join);
    }

    /** The sessions go on, so that a stopped broker holds up no other node. */
    public void close() {
        claims.failAll();
        table.stopRecording();
    }

    /** The other members that the mesh sees now, and whether there may be more that it has yet to hear from. */
    public void meshHas(Set<String> nodes, boolean complete) {
        if (!complete) {
            discoveringUntilMillis = clockMillis.getAsLong() + DISCOVERY_MILLIS;
        }
        discovering = !complete;
        nodes.stream()
                .filter(node -> !present.contains(node))
                .forEach(node -> awaitedUntilMillis.put(node, clockMillis.getAsLong() + MEETING_MILLIS));
        awaitedUntilMillis.keySet().retainAll(nodes);
        present = Set.copyOf(nodes);
        members.addAll(nodes);
        members.forEach(this::join);
        claims.touch();
    }

    /** Due whenever a session with that node may have become possible. */
    private void join(String node) {
        if (!knowsOwnStores || !members.contains(node) || sessions.containsKey(node)) {
            return;
        }
        Optional<StoreNameSession> chosen = self.compareTo(node) < 0
                ? Optional.ofNullable(connections.to(node)).map(byConnection::get)
                : invitations(node).findFirst();
        chosen.ifPresent(session -> {
            sessions.put(node, session);
            session.join();
        });
    }

    private Stream<StoreNameSession> invitations(String node) {
        return byConnection.values().stream()
                .filter(session -> session.node().equals(node))
                .filter(StoreNameSession::isInvited);
    }

    /** The other end has given up any earlier connection, although this end may not have noticed yet. */
    void invited(StoreNameSession session) {
        invitations(session.node())
                .filter(earlier -> !earlier.equals(session))
                .toList()
                .forEach(earlier -> earlier.connection.close("it has opened another connection"));
        join(session.node());
    }

    void opened(StoreNameSession session) {
        table.own().forEach(store -> session.send(RecordType.HOLD, store));
        table.nodes().stream()
                .filter(third -> !third.equals(session.node()) && !isReachable(third))
                .forEach(third -> session.sendHearsay(third, table.of(third)));
        session.connection.output().control(RecordType.LISTED);
        claims.repeatTo(session);
    }

    /** The node may have won its claims. Others may not have met it yet, and now cannot hear of its stores from itself. */
    void lost(StoreNameSession session) {
        byConnection.remove(session.connection);
        String node = session.node();
        if (!sessions.remove(node, session)) {
            return;
        }
        if (session.isListed()) {
            session.claims.forEach(store -> table.add(node, store));
            openSessions().forEach(other -> other.sendHearsay(node, table.of(node)));
            awaitedUntilMillis.remove(node);
            if (present.contains(node)) {
                awaitedUntilMillis.put(node, clockMillis.getAsLong() + MEETING_MILLIS);
            }
        }
        join(node);
        claims.touch();
    }

    Stream<StoreNameSession> openSessions() {
        return sessions.values().stream().filter(StoreNameSession::isOpen);
    }

    boolean isReachable(String node) {
        StoreNameSession session = sessions.get(node);
        return session != null && session.isListed();
    }

    /** Whether no member is left whose list is worth waiting for. */
    boolean hasMetAll() {
        return !(discovering && clockMillis.getAsLong() < discoveringUntilMillis)
                && awaitedUntilMillis.keySet().stream().allMatch(this::isReachable)
                && openSessions().allMatch(StoreNameSession::isListed);
    }

    public void hold(String store) {
        if (table.hold(store)) {
            openSessions().forEach(session -> session.send(RecordType.HOLD, store));
        }
    }

    public void release(String store) {
        if (table.release(store)) {
            openSessions().forEach(session -> session.send(RecordType.RELEASE, store));
        }
    }

    public Optional<Owner> ownerOf(List<String> stores) {
        return ownerOf(stores, claimant -> true);
    }

    /** Of several owners, one that can be reached comes first, and then the lowest name, so that all nodes agree. */
    Optional<Owner> ownerOf(List<String> stores, Predicate<String> claimCounts) {
        for (String store : stores) {
            List<String> holders = table.othersWith(store);
            Optional<String> node = holders.stream()
                    .filter(this::isReachable)
                    .findFirst()
                    .or(() -> holders.stream().findFirst())
                    .or(() -> openSessions()
                            .filter(session -> session.claims.contains(store))
                            .map(StoreNameSession::node)
                            .filter(claimCounts)
                            .findFirst());
            if (node.isPresent()) {
                return node.map(owner -> new Owner(owner, store, isReachable(owner)));
            }
        }
        return Optional.empty();
    }

    /** On the session's own connection, where the link follows all that this node has said of the name. */
    public void carry(Owner owner, Attach request, Client client) {
        StoreNameSession session = sessions.get(owner.node());
        if (session != null && session.isListed()) {
            carrier.carryOver(session.connection, request, client);
        } else {
            client.closed(LinkError.stopped(new Owner(owner.node(), owner.store(), false).describe()));
        }
    }

    /** Returns the number of its stores. */
    public int forget(String node) {
        if (isReachable(node) || node.equals(self)) {
            throw new IllegalStateException("node " + node + " is running; delete its stores there, or stop it first");
        }
        int count = table.of(node).size();
        if (count == 0) {
            throw new IllegalArgumentException("this node knows of no stores on a node '" + node + "'; it knows "
                    + (nodes().isEmpty() ? "of none on any other" : String.join("; ", nodes())));
        }
        forgetIfAway(node);
        openSessions().forEach(session -> session.send(RecordType.FORGET, node));
        return count;
    }

    void forgetIfAway(String node) {
        if (!isReachable(node) && table.nodes().contains(node)) {
            LOG.log(Level.INFO, "The names of the stores of node " + node + " are free again");
            table.forget(node);
        }
    }

    public List<String> nodes() {
        return table.nodes().stream()
                .filter(node -> !table.of(node).isEmpty())
                .map(node -> node + ": " + table.of(node).size() + (isReachable(node) ? "" : ", away"))
                .toList();
    }

    public List<String> clashes() {
        return table.clashes();
    }

    public void tick() {
        for (String node : List.copyOf(awaitedUntilMillis.keySet())) {
            if (isReachable(node)) {
                awaitedUntilMillis.remove(node);
            } else if (clockMillis.getAsLong() >= awaitedUntilMillis.getOrDefault(node, 0L)) {
                awaitedUntilMillis.remove(node);
                LOG.log(
                        Level.WARNING,
                        "Node " + node
                                + " is in the cluster, but its router is not connected to this one. Links to its stores are refused, and a name that is new there can become a second store here; see that the nodes reach each other's ports for routers");
            }
        }
        claims.touch();
        table.tick(clockMillis.getAsLong());
    }
}
