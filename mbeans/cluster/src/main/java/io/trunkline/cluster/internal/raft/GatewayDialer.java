package io.trunkline.cluster.internal.raft;

import io.trunkline.broker.internal.cluster.Frame;
import io.trunkline.broker.internal.cluster.Gateway;
import io.trunkline.broker.internal.cluster.Line;
import io.trunkline.broker.internal.cluster.Reign;
import io.trunkline.raft.spi.LeaderClient;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.jspecify.annotations.Nullable;

/** Connects the node's gateway to the leader that Raft has found. One thread connects and disconnects. */
final class GatewayDialer implements LeaderClient {
    /** What the gateway sends to. Within one node the frames need no encoding. */
    private record Outgoing(CompletableFuture<Line> onward, Runnable closed) implements Line {
        /** The gateway may send before the far end is there, but only for a moment. */
        @Override
        public void send(Frame frame) {
            onward.join().send(frame);
        }

        @Override
        public void close() {
            onward.join().close();
            closed.run();
        }
    }

    private final Gateway gateway;
    private final Supplier<Optional<Reign>> ownStores;
    private @Nullable Line gatewayEnd;

    GatewayDialer(Gateway gateway, Supplier<Optional<Reign>> ownStores) {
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
                fromLeader -> {
                    var line = new StreamLine();
                    CallOptions options = CallOptions.DEFAULT.withOnReadyThreshold(StreamLine.READY_BYTES);
                    ClientCalls.asyncBidiStreamingCall(
                            node.newCall(StreamLine.CALL.in(group), options), line.into(fromLeader, failed));
                    return line;
                },
                closed);
    }

    private void connect(UnaryOperator<Line> farEnd, Runnable closed) {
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
