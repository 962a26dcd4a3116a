package io.trunkline.peering;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.NodeNameClash;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.mux.JChannelFactoryMBean;
import io.trunkline.peering.internal.directory.DirectoryChannel;
import io.trunkline.peering.internal.directory.DirectoryMember;
import io.trunkline.peering.internal.directory.MeshMember;
import io.trunkline.peering.internal.directory.ProcessLifetime;
import io.trunkline.peering.spi.directory.DirectoryParts;
import io.trunkline.peering.spi.directory.RouterPart;
import io.trunkline.peering.spi.directory.RouterPart.Mesh;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Announces this node to its cluster, and tells its router and its replication of the other nodes. */
public final class NodeDirectory extends DescribedMBean implements NodeDirectoryMBean {
    private static final long REVIEW_MILLIS = 500;

    private record Running(String stack, DirectoryMember<Address> member, Runnable unwatch, Future<?> review) {}

    private final NodeRuntime runtime;
    private final DirectoryParts parts;
    private final DirectoryChannel channel;
    private volatile String stack = "tcp";
    private volatile boolean connectRouters = true;
    private volatile boolean findVoters = true;
    private volatile String clash = "";
    private volatile @Nullable RouterPart router;
    private volatile @Nullable Running running;

    /** Nothing runs before {@link #start()}. */
    @Inject
    public NodeDirectory(
            @Named(AddressSpace.NAME) Routing router,
            @Named("jgroups.mux:name=Multiplexer") JChannelFactoryMBean factory) {
        super(NodeDirectoryMBean.class);
        runtime = router.runtime();
        parts = DirectoryParts.of(runtime);
        channel = new DirectoryChannel(factory);
    }

    /** A client can come between this and the start, since every create of a batch comes before any start. */
    @Override
    public void create() {
        if (running == null) {
            router = parts.router()
                    .filter(unused -> connectRouters && !stack.isEmpty())
                    .orElse(null);
            tellRouter(Mesh.UNKNOWN);
        }
    }

    @Override
    public void start() throws InterruptedException {
        if (running != null) {
            return;
        }
        create();
        String chosen = stack;
        if (!parts.claimStack(chosen)) {
            withdraw();
            throw new IllegalStateException(
                    "another NodeDirectory of this node runs on stack '" + chosen
                            + "'; give each its own Stack, or keep only one and turn on both its ConnectRouters and FindVoters");
        }
        clash = "";
        MeshMember mesh = Optional.ofNullable(router)
                .map(part -> new MeshMember(part, ProcessLifetime::now, this::giveWay))
                .orElse(null);
        var member = new DirectoryMember<Address>(
                mesh,
                findVoters ? parts::replication : Optional::empty,
                () -> ProcessLifetime.now().ageMillis(),
                channel::announceAgain);
        Future<?> review = runtime.lanes()
                .group()
                .scheduleWithFixedDelay(member::review, REVIEW_MILLIS, REVIEW_MILLIS, TimeUnit.MILLISECONDS);
        running = new Running(chosen, member, parts.watch(member::partsChanged), review);
        try {
            channel.join(chosen, member);
        } finally {
            if (!channel.isJoined()) {
                withdraw();
            }
        }
        if (mesh != null && channel.isJoined()) {
            // So that a node whose name is taken does not call itself ready.
            mesh.awaitDecision();
        }
    }

    private void giveWay(String description) {
        clash = description;
        NodeNameClash.report(description);
    }

    @Override
    public void stop() {
        channel.leave();
        withdraw();
    }

    @Override
    public void destroy() {
        stop();
    }

    private void withdraw() {
        Running leaving = running;
        running = null;
        if (leaving != null) {
            leaving.review().cancel(false);
            leaving.unwatch().run();
            leaving.member().leave();
            parts.releaseStack(leaving.stack());
        }
        tellRouter(Mesh.NONE);
    }

    private void tellRouter(Mesh mesh) {
        Optional.ofNullable(router).ifPresent(part -> part.update(mesh));
    }

    @Override
    public String getStack() {
        return stack;
    }

    @Override
    public void setStack(String name) {
        stack = name.strip();
    }

    @Override
    public boolean isConnectRouters() {
        return connectRouters;
    }

    @Override
    public void setConnectRouters(boolean connect) {
        connectRouters = connect;
    }

    @Override
    public boolean isFindVoters() {
        return findVoters;
    }

    @Override
    public void setFindVoters(boolean find) {
        findVoters = find;
    }

    @Override
    public String getProblem() {
        return clash.isEmpty() ? channel.problem() : clash;
    }
}
