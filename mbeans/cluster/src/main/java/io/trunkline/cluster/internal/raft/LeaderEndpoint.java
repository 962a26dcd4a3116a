package io.trunkline.cluster.internal.raft;

import io.trunkline.broker.internal.cluster.Frame;
import io.trunkline.broker.internal.cluster.Reign;
import io.trunkline.broker.internal.cluster.Seat;
import io.trunkline.journal.spi.Journal;
import io.trunkline.raft.spi.LeaderTerm;
import io.trunkline.raft.spi.ReplicatedService;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;
import org.apache.ratis.thirdparty.io.grpc.ServerMethodDefinition;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCallStreamObserver;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.jspecify.annotations.Nullable;

/** Runs the clustered stores while this node leads, and connects gateways to them. */
final class LeaderEndpoint implements ReplicatedService {
    private static final System.Logger LOG = System.getLogger(LeaderEndpoint.class.getName());

    private final Seat seat;
    private final String nodeName;
    private volatile @Nullable Reign current;

    LeaderEndpoint(Seat seat, String nodeName) {
        this.seat = seat;
        this.nodeName = nodeName;
    }

    /** Nothing, unless this node leads. */
    Optional<Reign> stores() {
        return Optional.ofNullable(current).filter(it -> !it.isOver());
    }

    @Override
    public LeaderTerm lead(Journal journal, String group) throws IOException {
        var stores = new Reign(journal, seat, group, nodeName);
        return new LeaderTerm() {
            @Override
            public void open(long term, long index) {
                current = stores;
                LOG.log(
                        Level.INFO,
                        () -> "this node leads the clustered stores, in term " + term + " from index " + index);
            }

            @Override
            public boolean isOver() {
                return stores.isOver();
            }

            @Override
            public void disconnectClients() {
                stores.cutLines();
            }

            @Override
            public void close() {
                current = null;
                stores.close();
                LOG.log(Level.INFO, "this node no longer leads the clustered stores");
            }
        };
    }

    @Override
    public List<ServerMethodDefinition<?, ?>> methods(String group) {
        return List.of(ServerMethodDefinition.create(
                StreamLine.CALL.in(group), ServerCalls.asyncBidiStreamingCall(this::accept)));
    }

    private StreamObserver<Frame> accept(StreamObserver<Frame> toGateway) {
        var stream = (ServerCallStreamObserver<Frame>) toGateway;
        // Without a handler, sending on a cancelled call throws.
        stream.setOnCancelHandler(() -> {});
        stream.setOnReadyThreshold(StreamLine.READY_BYTES);
        var line = new StreamLine();
        line.open(stream);
        Optional<Reign> stores = stores();
        if (stores.isEmpty()) {
            line.close();
        }
        return line.into(stores.map(it -> it.accept(line)).orElse(line), unused -> {});
    }

    @Override
    public List<Long> laneSteps() {
        return seat.node().lanes().steps();
    }
}
