package io.trunkline.router.internal.directory;

import io.trunkline.router.internal.neighbour.NeighbourConnection;
import io.trunkline.router.internal.neighbour.ProtocolSession;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.wire.RecordDecoder;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What two nodes of one cluster tell each other of their stores' names. It all goes over one connection, in order. */
final class StoreNameSession implements ProtocolSession {
    /** Far above a broker's stores and the links that can wait for new ones. */
    private static final int MOST_NAMES = 250_000;

    final NeighbourConnection connection;

    /** The names that the other node has claimed, and neither won nor given up yet. */
    final Set<String> claims = new HashSet<>();

    private final String self;
    private final StoreNameDirectory names;
    private boolean joinSent;
    private boolean joinHeard;
    private long acknowledgedClaim;

    /** Null once the other node's list is whole. */
    private @Nullable Set<String> listing = new HashSet<>();

    StoreNameSession(NeighbourConnection connection, String self, StoreNameDirectory names) {
        this.connection = connection;
        this.self = self;
        this.names = names;
    }

    String node() {
        return connection.router();
    }

    boolean isInvited() {
        return joinHeard;
    }

    /** Whether each end has taken the other for a member of its cluster. */
    boolean isOpen() {
        return joinSent && joinHeard;
    }

    boolean isListed() {
        return listing == null;
    }

    boolean hasAcknowledged(long claim) {
        return acknowledgedClaim >= claim;
    }

    void join() {
        joinSent = true;
        connection.output().control(RecordType.JOIN);
        if (joinHeard) {
            names.opened(this);
        }
    }

    void send(RecordType type, String text) {
        connection.output().control(type).text(text);
    }

    void sendClaim(long serial, String store) {
        connection.output().control(RecordType.CLAIM).number(serial).text(store);
    }

    void sendHearsay(String node, Set<String> stores) {
        stores.forEach(store ->
                connection.output().control(RecordType.HEARSAY).text(node).text(store));
    }

    @Override
    public void lost(String reason) {
        names.lost(this);
    }

    @Override
    public void read(RecordType type, RecordDecoder in) {
        if (type == RecordType.JOIN ? joinHeard : !isOpen()) {
            throw new RouterProtocolException("the names of stores follow one join from each end");
        }
        if (listing != null
                && type != RecordType.JOIN
                && type != RecordType.HOLD
                && type != RecordType.HEARSAY
                && type != RecordType.LISTED) {
            throw new RouterProtocolException(type + " has come before the end of the list of stores");
        }
        StoreNameTable table = names.table;
        switch (type) {
            case JOIN -> joined();
            case HOLD -> held(in.name());
            case LISTED -> listed();
            case HEARSAY -> heardOf(in.routerId(), in.name());
            case RELEASE -> {
                String store = in.name();
                claims.remove(store);
                table.remove(node(), store);
            }
            case CLAIM -> {
                connection.output().control(RecordType.CLAIM_SEEN).number(in.number());
                claims.add(in.name());
            }
            case CLAIM_SEEN -> acknowledgedClaim = in.number();
            case FORGET -> names.forgetIfAway(in.routerId());
            default -> throw new RouterProtocolException(type + " is no record of a store's name");
        }
        if (claims.size() + (listing == null ? table.of(node()) : listing).size() > MOST_NAMES) {
            throw new RouterProtocolException("a node has over " + MOST_NAMES + " stores");
        }
        names.claims.touch();
    }

    private void joined() {
        joinHeard = true;
        if (joinSent) {
            names.opened(this);
        } else {
            names.invited(this);
        }
    }

    private void held(String store) {
        if (listing == null) {
            claims.remove(store);
            names.table.add(node(), store);
        } else {
            listing.add(store);
        }
    }

    private void listed() {
        if (listing == null) {
            throw new RouterProtocolException("the list of stores has ended twice");
        }
        names.table.replace(node(), listing);
        listing = null;
    }

    /** It only ever adds, since a name that is wrongly taken makes a clear refusal, and one that is wrongly free a second store. */
    private void heardOf(String third, String store) {
        StoreNameTable table = names.table;
        boolean fits =
                table.nodes().size() < LinkState.MOST_ROUTERS && table.of(third).size() < MOST_NAMES;
        if (fits && !third.equals(self) && !names.isReachable(third)) {
            table.add(third, store);
        }
    }
}
