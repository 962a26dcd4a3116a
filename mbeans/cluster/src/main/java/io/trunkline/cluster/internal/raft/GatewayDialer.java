package io.trunkline.cluster.internal.raft;

import io.trunkline.cluster.internal.gateway.Gateway;
import io.trunkline.cluster.internal.leader.LeaderStores;
import io.trunkline.peering.spi.frame.PeerConnection;
import io.trunkline.peering.spi.frame.PeerFrame;
import io.trunkline.raft.spi.LeaderClient;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.jspecify.annotations.Nullable;

/** Connects the node's gateway to the leader that Raft has found. One thread connects and disconnects. */
final class GatewayDialer implements LeaderClient {
    /** What the gateway sends to. Within one node the frames need no encoding. */
    private record Outgoing(CompletableFuture<PeerConnection> onward, Runnable closed) implements PeerConnection {
        /** The gateway may send before the far end is there, but only for a moment. */
        @Override
        public void send(PeerFrame frame) {
            onward.join().send(frame);
        }

        @Override
        public void close() {
            onward.join().close();
            closed.run();
        }
    }

    private final Gateway gateway;
    private final Supplier<Optional<LeaderStores>> ownStores;
    private @Nullable PeerConnection gatewayEnd;

    GatewayDialer(Gateway gateway, Supplier<Optional<LeaderStores>> ownStores) {
        this.gateway = gateway;
        this.ownStores = ownStores;
    }

    @Override
    public void expectLeader() {
        gateway.want();
    }

    @Override
    public void connectLocally(Runnable closed) {
        ownStores.get().ifPresentOrElse(stores -> connect(stores::accept, closed), closed);
    }

    @Override
    public void connect(Channel node, String group, Consumer<Throwable> failed, Runnable closed) {
        connect(
                fromLeader -> new GrpcConnection(
                        GrpcConnection.CALL.dial(node, group, GrpcConnection.into(fromLeader), failed)),
                closed);
    }

    private void connect(UnaryOperator<PeerConnection> farEnd, Runnable closed) {
        var outgoing = new Outgoing(new CompletableFuture<>(), closed);
        gatewayEnd = gateway.connect(outgoing);
        outgoing.onward().complete(farEnd.apply(gatewayEnd));
    }

    @Override
    public void disconnect() {
        if (gatewayEnd != null) {
            gatewayEnd.close();
        }
        gatewayEnd = null;
    }

    @Override
    public boolean isServed() {
        return !gateway.leader().isEmpty();
    }

    @Override
    public long cutOffMillis() {
        return gateway.cutOffMillis();
    }
}
