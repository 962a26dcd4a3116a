package io.trunkline.broker.internal.inprocess;

import io.trunkline.broker.internal.placement.AllStores;
import io.trunkline.broker.internal.placement.StoreLocator;
import io.trunkline.broker.internal.placement.StoreLocator.Elsewhere;
import io.trunkline.broker.internal.placement.StoreLocator.Here;
import io.trunkline.broker.internal.placement.StoreLocator.Location;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.security.spi.Caller;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The store that a handle names, which need not exist yet.
 *
 * @param firstUse what it is created with, if it must be
 */
public record StoreTarget(
        StoreSettings firstUse, Supplier<AllStores> stores, BooleanSupplier autoCreate, AddressSpace addresses) {
    /** Such as {@code queue 'orders'}. */
    String label() {
        return firstUse.label();
    }

    /** A local one is created here if it may be. Any other is created by its first link, which can wait for a leader. */
    private Location prepare(AllStores all) {
        boolean mayCreate = autoCreate.getAsBoolean();
        Location location = Answers.await(new StoreLocator(all).locate(firstUse.name(), mayCreate));
        if (location instanceof Here here) {

            try {
                if (mayCreate && !all.isLocal(firstUse.name())) {
                    if (!all.ownership().asksMembers()) {
                        throw new IllegalStateException(
                                label()
                                        + " cannot be made by first use before the broker has started, since another node may have it; use it in start() and not in create(), or declare it in a descriptor");
                    }
                    all.local().findOrCreate(firstUse);
                }
            } finally {
                here.done().run();
            }
            try {
                all.local().get(firstUse.kind(), firstUse.name());
            } catch (IllegalArgumentException e) {
                throw new IllegalStateException(e.getMessage(), e);
            }
        }
        return location;
    }

    /** Returns once the store has finished the turn in which it took a link, unless it has no leader or is on another node. */
    void awaitTurn() {
        AllStores all = stores.get();
        if (all.otherOwner(firstUse.name()).isPresent()) {
            return;
        }
        boolean clustered = all.goesToCluster(firstUse.name());
        if (!clustered || all.cluster().problem().isEmpty()) {
            all.admin(clustered).snapshot(firstUse.name(), false);
        }
    }

    List<Delivery> peek(long afterId, int count) {
        AllStores all = stores.get();
        Location location = prepare(all);
        if (location instanceof Elsewhere elsewhere) {
            throw new IllegalStateException(label() + " can be peeked at only on its own node, and "
                    + elsewhere.owner().describe());
        }
        StoreAdmin admin = all.admin(!(location instanceof Here));
        if (autoCreate.getAsBoolean() && all.find(firstUse.name()).isEmpty()) {
            admin.ensure(firstUse);
        }
        return admin.peek(firstUse.name(), Caller.NODE, afterId, count);
    }

    void attach(StartPosition start, String who, Client client) {
        AllStores all = stores.get();
        Attach.Wants wants = firstUse.isQueue() ? Attach.Wants.QUEUE : Attach.Wants.CHANNEL;
        Attach request =
                Attach.to(firstUse.name(), wants, Caller.inProcess(who)).withStart(start);
        Location location = prepare(all);
        if (location instanceof Elsewhere elsewhere) {
            all.ownership().directory().carry(elsewhere.owner(), request, client);
        } else {
            (location instanceof Here ? addresses : all.cluster()).attach(request, client);
        }
    }
}
