package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.messaging.spi.network.RouterTransport.Wire;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.address.Names;
import io.trunkline.router.internal.topology.Advert;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.topology.Update;
import io.trunkline.router.internal.wire.Decoder;
import io.trunkline.router.internal.wire.Op;
import io.trunkline.router.internal.wire.Violation;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One connection to another router: its handshake, its heartbeat, and where each of its records goes. */
final class Peer implements LinkState.Neighbour {
    static final int MOST_COST = 65_535;

    private static final System.Logger LOG = System.getLogger(Peer.class.getName());
    private static final String MAGIC = "trunkline-router";
    private static final int VERSION = 2;
    private static final long PING_MILLIS = 1_000;
    private static final long SILENCE_MILLIS = 8_000;

    final Core core;
    final Outbox outbox;
    final Outflows outflows;
    final Bodies bodies;
    final Tunnels tunnels;
    final NameSession names;

    private final Inflows inflows;
    private final @Nullable Dialer dialer;
    private Map<String, Advert> entries = new LinkedHashMap<>();
    private long entryBytes;
    private long serial;
    private String remote = "";
    private String router = "";
    private int cost;
    private boolean ended;
    private long heardAtMillis;
    private long pingAtMillis;

    /** Any thread may make one. Without a dialer, the other router has opened the connection. */
    Peer(Core core, @Nullable Dialer dialer) {
        this.core = core;
        this.dialer = dialer;
        outbox = new Outbox(core);
        outflows = new Outflows(outbox);
        bodies = new Bodies(core);
        inflows = new Inflows(this);
        tunnels = new Tunnels(this);
        names = new NameSession(this);
    }

    Terminal terminal() {
        return new PeerTerminal(this);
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

    boolean isUp() {
        return !router.isEmpty() && !ended;
    }

    Map<String, Object> row() {
        return EntityType.CONNECTION.row(
                "router-" + serial,
                "router",
                dialer == null ? "in" : "out",
                remote,
                router,
                "",
                cost,
                outflows.unsettled());
    }

    void opened(Wire wire) {
        if (ended) {
            wire.close();
            return;
        }
        serial = core.nextSerial();
        remote = wire.remote();
        heardAtMillis = core.nowMillis();
        cost = dialer == null ? 0 : dialer.cost();
        core.peers.opened(this);
        outbox.open(wire);
        outbox.control(Op.HELLO)
                .text(MAGIC)
                .number(VERSION)
                .number(VERSION)
                .text(core.id)
                .number(cost);
    }

    void received(List<byte[]> frames) {
        heardAtMillis = core.nowMillis();
        try {
            for (byte[] frame : frames) {
                var in = new Decoder(frame);
                while (!ended && in.hasMore()) {
                    read(in.op(), in);
                }
            }
        } catch (Violation e) {
            // Whoever dials has the reason in its connector, and logs it once.
            LOG.log(
                    isUp() ? Level.WARNING : Level.DEBUG,
                    "Closed the router connection with " + remote + ": " + e.getMessage());
            close(String.valueOf(e.getMessage()));
        } catch (RuntimeException | OutOfMemoryError e) {
            // With records unread, the two ends would no longer number parcels alike.
            close("router " + core.id + " has failed to handle a record");
            throw e;
        }
    }

    private void read(Op op, Decoder in) {
        if (op != Op.GOODBYE && router.isEmpty() != (op == Op.HELLO)) {
            throw new Violation("a connection begins with one hello");
        }
        switch (op) {
            case HELLO -> hello(in);
            case GOODBYE -> lost("the other router said: " + in.text().replaceAll("\\p{Cntrl}", " "));
            case PING -> {}
            case COST -> costStated(in.upTo(MOST_COST, "the cost"));
            case ENTRY -> entry(in.name(), new Advert(in.count(), in.count()));
            case UPDATE -> update(new Update(in.routerId(), version(in), version(in), in.flag(), entries));
            case ASK -> asked(in.routerId());
            case JOIN, HOLD, LISTED, RELEASE, CLAIM, CLAIM_SEEN, HEARSAY, FORGET -> names.read(op, in);
            case USER -> bodies.user(in.text());
            case PIECE -> bodies.piece(in);
            case FLOW -> select(in.number(), FlowKey.read(in));
            case PARCEL -> {
                int hops = in.upTo(Parcel.MOST_HOPS, "the hop count");
                bodies.read(in, (size, message) -> inflows.receive(hops, size, message));
            }
            case FREED -> outflows.freed(in.number(), in.number());
            case SETTLED -> outflows.settled(in.settlement());
            default -> tunnels.read(op, in.number(), in);
        }
    }

    private void hello(Decoder in) {
        if (!MAGIC.equals(in.text())) {
            throw new Violation("the other end is no Trunkline router");
        }
        long lowest = in.number();
        long highest = in.number();
        if (lowest > VERSION || highest < VERSION) {
            throw new Violation("one router speaks protocol versions %d to %d, and the other %d; upgrade the older"
                    .formatted(lowest, highest, VERSION));
        }
        String name = in.routerId();
        int stated = in.upTo(MOST_COST, "the cost");
        if (name.equals(core.id)) {
            throw new Violation(
                    "both ends are named " + name + "; connect to another node, or give each its own --name");
        }
        router = name;
        cost = dialer == null ? Math.max(1, stated) : cost;
        core.peers.choose(router);
        core.linkState.add(this);
        core.storeNames.join(router);
        LOG.log(Level.INFO, "Connected to router " + router + " at " + remote);
        if (dialer != null) {
            dialer.connected();
        }
    }

    private void costStated(int stated) {
        if (dialer != null || stated == 0) {
            throw new Violation("only the end that has dialled sets the cost, which is 1 or more");
        }
        useCost(stated);
    }

    /** For the end that has dialled. */
    void changeCost(int newCost) {
        if (serial != 0 && !ended) {
            outbox.control(Op.COST).number(newCost);
            useCost(newCost);
        }
    }

    private void useCost(int newCost) {
        cost = newCost;
        if (isUp()) {
            core.peers.choose(router);
            core.linkState.costChanged(this);
        }
    }

    /** Leaves room above it for a router to outbid its own past. */
    private static long version(Decoder in) {
        long version = in.number();
        if (version > Long.MAX_VALUE / 2) {
            throw new Violation("an update's version is " + version);
        }
        return version;
    }

    private void entry(String key, Advert advert) {
        if (AddressClass.ROUTER.owns(key) && !Names.isRouterId(AddressClass.nameOf(key))) {
            throw new Violation("a neighbour's id is not one word");
        }
        entries.put(key, advert);
        long bytes = Update.bytesOf(key);
        entryBytes += bytes;
        core.charge(bytes);
        if (entryBytes > core.memory.limitBytes() / 2) {
            throw tooMuchState();
        }
    }

    private void update(Update update) {
        dropEntries();
        if (!core.linkState.receive(this, update)) {
            throw tooMuchState();
        }
    }

    private Violation tooMuchState() {
        return new Violation(
                "the network has over " + LinkState.MOST_ROUTERS + " routers, or more addresses than fit half"
                        + " the memory budget of router " + core.id + "; give it a larger heap");
    }

    private void dropEntries() {
        entries = new LinkedHashMap<>();
        core.charge(-entryBytes);
        entryBytes = 0;
    }

    private void asked(String origin) {
        // It asks again if it must, and an answer can be far larger than the question.
        if (!outbox.isBackedUp()) {
            core.linkState.asked(this, origin);
        }
    }

    private void select(long flow, FlowKey key) {
        // An update just before may be what makes these parcels' way known.
        core.linkState.flush();
        inflows.select(flow, key);
    }

    @Override
    public void send(Update update) {
        update.entries().forEach((key, advert) -> outbox.control(Op.ENTRY)
                .text(key)
                .number(advert.count())
                .number(advert.measure()));
        outbox.control(Op.UPDATE)
                .text(update.origin())
                .number(update.incarnation())
                .number(update.sequence())
                .flag(update.whole());
    }

    @Override
    public void ask(String origin) {
        outbox.control(Op.ASK).text(origin);
    }

    void tick() {
        long now = core.nowMillis();
        if (now - heardAtMillis > SILENCE_MILLIS) {
            close("nothing was heard for " + SILENCE_MILLIS / 1000 + " s");
        } else if (outbox.unsentBytes() > core.memory.limitBytes() / 2) {
            close("the other router does not read");
        } else if (now >= pingAtMillis) {
            pingAtMillis = now + PING_MILLIS;
            outbox.control(Op.PING);
        }
    }

    /** Tells the other router why. */
    void close(String reason) {
        outbox.control(Op.GOODBYE).remark(reason);
        lost(reason);
    }

    void lost(String reason) {
        if (ended) {
            return;
        }
        boolean wasUp = isUp();
        ended = true;
        outbox.close();
        bodies.drop();
        dropEntries();
        core.peers.closed(this);
        if (wasUp) {
            LOG.log(Level.INFO, "Lost router " + router + ": " + reason);
            core.linkState.remove(this);
            core.linkState.flush();
            core.addresses.takeBack(outflows.lose(), Drops.Reason.CONNECTION_LOST);
            tunnels.lose(reason);
            core.storeNames.lost(names);
        }
        if (dialer != null) {
            dialer.failed(reason, wasUp);
        }
    }
}
