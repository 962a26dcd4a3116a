package io.trunkline.cluster.internal.gateway;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.spi.catalog.JournalCatalog;
import io.trunkline.cluster.internal.failover.Uplink;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.peering.spi.frame.RouterTarget;
import io.trunkline.peering.spi.outgoing.LinkPeer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The leader as the gateway's links know it, whichever node it is at present. */
record LeaderPeer(Uplink uplink, RemoteStoreAdmin admin, BooleanSupplier autoCreate)
        implements LinkPeer, LinkPeer.Failover {
    @Override
    public String name() {
        return "the leader of the clustered stores";
    }

    @Override
    public String stores() {
        return "clustered stores";
    }

    @Override
    public String heapAdvice() {
        return uplink.leader() + ", which leads the clustered stores; give every voter a larger heap";
    }

    /** A call is answered only once this node's mirror has lost the subscription too. */
    @Override
    public CompletableFuture<Optional<LinkError>> unsubscribe(Attach request, @Nullable RouterTarget target) {
        return admin.unsubscribeAsync(
                request.address(), requireNonNull(request.subscription()).name());
    }

    @Override
    public Failover failover() {
        return this;
    }

    @Override
    public boolean mayCreate() {
        return autoCreate.getAsBoolean();
    }

    @Override
    public boolean mayHaveMissedEvents(long awayMillis) {
        return JournalCatalog.mayHaveMissedEvents(awayMillis);
    }

    @Override
    public long cutOffMillis() {
        return uplink.cutOffMillis();
    }

    @Override
    public String unavailable() {
        return uplink.unavailable();
    }
}
