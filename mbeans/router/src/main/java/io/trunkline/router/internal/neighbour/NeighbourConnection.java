package io.trunkline.router.internal.neighbour;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.network.RouterTransport.Wire;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.batch.BatchMemory;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.batch.FlushQueue;
import io.trunkline.router.internal.topology.Advert;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.topology.LinkStateUpdate;
import io.trunkline.router.internal.wire.RecordDecoder;
import io.trunkline.router.internal.wire.RecordType;
import io.trunkline.router.internal.wire.RouterProtocolException;
import java.lang.System.Logger.Level;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One connection to another router: its handshake, its heartbeat, and where each of its records goes. */
public final class NeighbourConnection implements LinkState.Neighbour {
    static final int MOST_COST = 65_535;

    private static final System.Logger LOG = System.getLogger(NeighbourConnection.class.getName());
    private static final String MAGIC = "trunkline-router";
    private static final int VERSION = 3;
    private static final long PING_MILLIS = 1_000;
    private static final long SILENCE_MILLIS = 8_000;

    /** What has opened a connection from this end. */
    interface Initiator {
        int cost();

        void connected();

        void failed(String reason, boolean wasUp);
    }

    private final String self;
    private final NeighbourConnections connections;
    private final LinkState linkState;
    private final BatchMemory memory;
    private final LongSupplier clockMillis;
    private final @Nullable Initiator initiator;
    private final NeighbourOutput output;
    private final MessageBodyReader bodyReader;
    private final LinkStream linkStream;
    private final Map<RecordType.Protocol, ProtocolSession> sessions = new EnumMap<>(RecordType.Protocol.class);
    private Map<String, Advert> entries = new LinkedHashMap<>();
    private long entryBytes;
    private long serial;
    private String remote = "";
    private String router = "";
    private int cost;
    private boolean ended;
    private long heardAtMillis;
    private long pingAtMillis;

    /** Any thread may make one. Without an initiator, the other router has opened the connection. */
    NeighbourConnection(
            String self,
            NeighbourConnections connections,
            LinkState linkState,
            BatchMemory memory,
            FlushQueue flushes,
            CoreActions actions,
            LongSupplier clockMillis,
            @Nullable Initiator initiator) {
        this.self = self;
        this.connections = connections;
        this.linkState = linkState;
        this.memory = memory;
        this.clockMillis = clockMillis;
        this.initiator = initiator;
        output = new NeighbourOutput(flushes, memory, actions);
        linkStream = new LinkStream(
                memory.budget(), reason -> actions.submit(CoreActions.Group.CONNECTIONS, () -> refuse(reason)));
        bodyReader = new MessageBodyReader(memory.budget());
    }

    public NeighbourOutput output() {
        return output;
    }

    public LinkStream linkStream() {
        return linkStream;
    }

    public MessageBodyReader bodyReader() {
        return bodyReader;
    }

    /** Empty until it has said hello. */
    @Override
    public String router() {
        return router;
    }

    @Override
    public int cost() {
        return cost;
    }

    public boolean isUp() {
        return !router.isEmpty() && !ended;
    }

    public Map<String, Object> row(int unsettled) {
        return EntityType.CONNECTION.row(
                "router-" + serial, "router", initiator == null ? "in" : "out", remote, router, "", cost, unsettled);
    }

    void opened(Wire wire, long newSerial) {
        if (ended) {
            wire.close();
            return;
        }
        serial = newSerial;
        remote = wire.remote();
        heardAtMillis = clockMillis.getAsLong();
        cost = initiator == null ? 0 : initiator.cost();
        connections.opened(this);
        output.open(wire);
        output.control(RecordType.HELLO)
                .text(MAGIC)
                .number(VERSION)
                .number(VERSION)
                .text(self)
                .number(cost);
    }

    void received(List<byte[]> frames) {
        heardAtMillis = clockMillis.getAsLong();
        try {
            for (byte[] frame : frames) {
                var in = new RecordDecoder(frame);
                while (!ended && in.hasMore()) {
                    read(in.type(), in);
                }
            }
        } catch (RouterProtocolException e) {
            refuse(String.valueOf(e.getMessage()));
        } catch (RuntimeException | OutOfMemoryError e) {
            // With records unread, the two ends would no longer number messages alike.
            close("router " + self + " has failed to handle a record");
            throw e;
        }
    }

    private void refuse(String reason) {
        // Whoever dials has the reason in its connector, and logs it once.
        LOG.log(isUp() ? Level.WARNING : Level.DEBUG, "Closed the router connection with " + remote + ": " + reason);
        close(reason);
    }

    private void read(RecordType type, RecordDecoder in) {
        if (type != RecordType.GOODBYE && router.isEmpty() != (type == RecordType.HELLO)) {
            throw new RouterProtocolException("a connection begins with one hello");
        }
        switch (type) {
            case HELLO -> hello(in);
            case GOODBYE -> lost("the other router said: " + in.text().replaceAll("\\p{Cc}", " "));
            case PING -> {}
            case COST -> costStated(in.upTo(MOST_COST, "the cost"));
            case ENTRY -> entry(in.name(), new Advert(in.count(), in.count()));
            case UPDATE -> update(new LinkStateUpdate(in.routerId(), version(in), version(in), in.flag(), entries));
            case ASK -> asked(in.routerId());
            case USER -> bodyReader.user(in.text());
            case PIECE -> bodyReader.piece(in);
            default -> requireNonNull(sessions.get(type.protocol())).read(type, in);
        }
    }

    private void hello(RecordDecoder in) {
        if (!MAGIC.equals(in.text())) {
            throw new RouterProtocolException("the other end is no Trunkline router");
        }
        long lowest = in.number();
        long highest = in.number();
        if (lowest > VERSION || highest < VERSION) {
            throw new RouterProtocolException(
                    "one router speaks protocol versions %d to %d, and the other %d; upgrade the older"
                            .formatted(lowest, highest, VERSION));
        }
        String name = in.routerId();
        int stated = in.upTo(MOST_COST, "the cost");
        if (name.equals(self)) {
            throw new RouterProtocolException(
                    "both ends are named " + name + "; connect to another node, or give each its own --name");
        }
        router = name;
        cost = initiator == null ? Math.max(1, stated) : cost;
        connections.choose(router);
        linkState.add(this);
        connections.protocols().forEach((protocol, opener) -> sessions.put(protocol, opener.apply(this)));
        LOG.log(Level.INFO, "Connected to router " + router + " at " + remote);
        if (initiator != null) {
            initiator.connected();
        }
    }

    private void costStated(int stated) {
        if (initiator != null || stated == 0) {
            throw new RouterProtocolException("only the end that has dialled sets the cost, which is 1 or more");
        }
        useCost(stated);
    }

    /** For the end that has dialled. */
    void changeCost(int newCost) {
        if (serial != 0 && !ended) {
            output.control(RecordType.COST).number(newCost);
            useCost(newCost);
        }
    }

    private void useCost(int newCost) {
        cost = newCost;
        if (isUp()) {
            connections.choose(router);
            linkState.costChanged(this);
        }
    }

    /** Leaves room above it for a router to outbid its own past. */
    private static long version(RecordDecoder in) {
        long version = in.number();
        if (version > Long.MAX_VALUE / 2) {
            throw new RouterProtocolException("an update's version is " + version);
        }
        return version;
    }

    private void entry(String key, Advert advert) {
        if (AddressClass.ROUTER.owns(key) && !AddressSyntax.isRouterId(AddressClass.nameOf(key))) {
            throw new RouterProtocolException("a neighbour's id is not one word");
        }
        entries.put(key, advert);
        long bytes = LinkStateUpdate.bytesOf(key);
        entryBytes += bytes;
        memory.charge(bytes);
        if (entryBytes > memory.budget().limitBytes() / 2) {
            throw tooMuchState();
        }
    }

    private void update(LinkStateUpdate update) {
        dropEntries();
        if (!linkState.receive(this, update)) {
            throw tooMuchState();
        }
    }

    private RouterProtocolException tooMuchState() {
        return new RouterProtocolException(
                "the network has over " + LinkState.MOST_ROUTERS + " routers, or more addresses than fit half"
                        + " the memory budget of router " + self + "; give it a larger heap");
    }

    private void dropEntries() {
        entries = new LinkedHashMap<>();
        memory.charge(-entryBytes);
        entryBytes = 0;
    }

    private void asked(String origin) {
        // It asks again if it must, and an answer can be far larger than the question.
        if (!output.isBackedUp()) {
            linkState.asked(this, origin);
        }
    }

    @Override
    public void send(LinkStateUpdate update) {
        update.entries().forEach((key, advert) -> output.control(RecordType.ENTRY)
                .text(key)
                .number(advert.count())
                .number(advert.measure()));
        output.control(RecordType.UPDATE)
                .text(update.origin())
                .number(update.incarnation())
                .number(update.sequence())
                .flag(update.whole());
    }

    @Override
    public void ask(String origin) {
        output.control(RecordType.ASK).text(origin);
    }

    void tick() {
        long now = clockMillis.getAsLong();
        heardAtMillis = isUp() && linkStream.takeHeard() ? now : heardAtMillis;
        if (now - heardAtMillis > SILENCE_MILLIS) {
            close("nothing was heard for " + SILENCE_MILLIS / 1000 + " s");
        } else if (output.unsentBytes() > memory.budget().limitBytes() / 2) {
            close("the other router does not read");
        } else if (now >= pingAtMillis) {
            pingAtMillis = now + PING_MILLIS;
            output.control(RecordType.PING);
        }
    }

    /** Tells the other router why. */
    public void close(String reason) {
        output.control(RecordType.GOODBYE).remark(reason);
        lost(reason);
    }

    void lost(String reason) {
        if (ended) {
            return;
        }
        boolean wasUp = isUp();
        ended = true;
        linkStream.end();
        output.close();
        bodyReader.drop();
        dropEntries();
        connections.closed(this);
        if (wasUp) {
            LOG.log(Level.INFO, "Lost router " + router + ": " + reason);
            linkState.remove(this);
            linkState.flush();
            sessions.values().forEach(session -> session.lost(reason));
        }
        if (initiator != null) {
            initiator.failed(reason, wasUp);
        }
    }
}
