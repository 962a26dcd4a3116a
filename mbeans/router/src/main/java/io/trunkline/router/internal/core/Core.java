package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.router.internal.address.AddressClass;
import io.trunkline.router.internal.topology.Advert;
import io.trunkline.router.internal.topology.LinkState;
import io.trunkline.router.internal.topology.Routes;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The router's tables. One thread applies actions to them, calls {@link #flush} after each batch, and keeps the time. */
public final class Core {
    /** How often {@link #tick} is due. */
    public static final long TICK_MILLIS = 100;

    final String id;
    final MemoryBudget memory;
    final Actions actions;
    final LinkState linkState;
    final Set<CoreLink> links = new LinkedHashSet<>();
    final Drops drops = new Drops();
    final AddressTable addresses;
    final Peers peers;
    final LinkRoutes linkRoutes;
    final Resolver resolver;
    final StoreNames storeNames;

    private final Dialers dialers;
    private final Inventory inventory;
    private final ArrayDeque<Batched> touched = new ArrayDeque<>();
    private long unchargedBytes;
    private long linkStateBytes;
    private long lastSerial;
    private long nowMillis;

    /** The incarnation should be higher than at this router's last start. Time begins at 0. */
    public Core(String id, long incarnation, MemoryBudget memory, AccessGuard guard, Actions actions) {
        this.id = id;
        this.memory = memory;
        this.actions = actions;
        linkState = new LinkState(id, incarnation, memory.limitBytes() / 2, this::advertised);
        addresses = new AddressTable(this);
        peers = new Peers(this);
        linkRoutes = new LinkRoutes(this);
        resolver = new Resolver(this, guard);
        storeNames = new StoreNames(this);
        dialers = new Dialers(this);
        inventory = new Inventory(this);
    }

    private void advertised(String router, String key, Advert advert) {
        if (AddressClass.LINK_INBOUND.owns(key) || AddressClass.LINK_OUTBOUND.owns(key)) {
            linkRoutes.advertised(router, key, advert);
        } else {
            addresses.advertised(router, key, advert);
        }
    }

    public Resolver resolver() {
        return resolver;
    }

    public AddressTable addresses() {
        return addresses;
    }

    public LinkRoutes linkRoutes() {
        return linkRoutes;
    }

    public StoreNames storeNames() {
        return storeNames;
    }

    public Dialers dialers() {
        return dialers;
    }

    public Inventory inventory() {
        return inventory;
    }

    public Drops drops() {
        return drops;
    }

    public Routes routes() {
        return linkState.routes();
    }

    /** The end of a connection that another router has opened. Any thread may ask. */
    public Terminal accept() {
        return new Peer(this, null).terminal();
    }

    long nowMillis() {
        return nowMillis;
    }

    long nextSerial() {
        return ++lastSerial;
    }

    /** Reaches the budget at the end of the batch. */
    void charge(long bytes) {
        unchargedBytes += bytes;
    }

    void atBatchEnd(Batched part) {
        touched.add(part);
    }

    public void flush() {
        linkState.flush();
        while (!touched.isEmpty()) {
            for (int left = touched.size(); left > 0; left--) {
                touched.remove().endBatch();
            }
            linkState.flush();
        }
        unchargedBytes += linkState.bytes() - linkStateBytes;
        linkStateBytes = linkState.bytes();
        if (unchargedBytes != 0) {
            memory.charge(unchargedBytes);
            unchargedBytes = 0;
        }
    }

    public void tick(long now) {
        nowMillis = now;
        linkState.tick(now);
        peers.tick();
        dialers.tick();
        addresses.tick();
        linkRoutes.tick();
        storeNames.tick();
        drops.tick(now);
    }

    /** Ends every connection and link. */
    public void stop() {
        storeNames.close();
        dialers.useNetwork(null);
        List.copyOf(links).forEach(link -> link.close(LinkError.stopped("the router is stopping")));
        flush();
        drops.stop();
    }
}
