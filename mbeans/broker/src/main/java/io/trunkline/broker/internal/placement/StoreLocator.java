package io.trunkline.broker.internal.placement;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.StoreDirectory.Owner;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Decides where the store of a name is, or where first use is to make it. No method blocks. */
public record StoreLocator(AllStores stores) {
    private static final long FIRST_LEADER_MILLIS = 10_000;
    private static final long RETRY_MILLIS = 100;

    /** Where a link goes. */
    public sealed interface Location {}

    /** On this node. {@code done} is due after any attempt to create the store. */
    public record Here(Runnable done) implements Location {}

    /** With the voters. */
    public record Clustered() implements Location {}

    /** On another node. */
    public record Elsewhere(Owner owner) implements Location {}

    private static final Here UNCLAIMED = new Here(() -> {});

    /** What it runs only hands off, so the JDK's timer thread can do that itself. */
    private static final Executor LATER =
            CompletableFuture.delayedExecutor(RETRY_MILLIS, TimeUnit.MILLISECONDS, Runnable::run);

    /** Completes on a thread that must not be blocked, and fails only if the broker stops. */
    public CompletableFuture<Location> locate(String name, boolean mayCreate) {
        if (stores.isLocal(name) || name.startsWith(AddressSpace.DYNAMIC_PREFIX)) {
            return completedFuture(UNCLAIMED);
        }
        if (stores.isClustered(name)) {
            return completedFuture(new Clustered());
        }
        boolean clustered = stores.goesToCluster(name);
        // A dead-letter queue that is left over on some node keeps no store from being clustered.
        List<String> names = mayCreate ? stores.withRelatives(name, !clustered) : List.of(name);
        StoreOwnership ownership = stores.ownership();
        if (clustered || !mayCreate) {
            return ownership.locate(names).thenCompose(owner -> unclaimed(name, owner));
        }
        return ownership
                .claim(names)
                .whenComplete((owner, failure) -> {
                    if (failure != null) {
                        ownership.endClaim(name);
                    }
                })
                .thenCompose(owner -> {
                    // The node may have heard of voters while it waited.
                    if (owner.isEmpty() && !stores.goesToCluster(name)) {
                        return completedFuture(new Here(() -> ownership.endClaim(name)));
                    }
                    ownership.endClaim(name);
                    return unclaimed(name, owner);
                });
    }

    private CompletableFuture<Location> unclaimed(String name, Optional<Owner> owner) {
        if (owner.isEmpty()) {
            return completedFuture(stores.goesToCluster(name) ? new Clustered() : UNCLAIMED);
        }
        if (stores.isClustered(name) || stores.isClustered(owner.get().store())) {
            return completedFuture(new Clustered());
        }
        return awaitsFirstLeader()
                ? completedFuture(owner).thenComposeAsync(same -> unclaimed(name, same), LATER)
                : completedFuture(new Elsewhere(owner.get()));
    }

    /** The other node's store may hide a clustered one, which is the one that this node's clients use. */
    private boolean awaitsFirstLeader() {
        return !stores.cluster().problem().isEmpty()
                && stores.cluster().mirror().all().isEmpty()
                && stores.cluster().cutOffMillis() < FIRST_LEADER_MILLIS;
    }
}
