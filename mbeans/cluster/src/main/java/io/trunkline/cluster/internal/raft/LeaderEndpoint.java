package io.trunkline.cluster.internal.raft;

import io.trunkline.cluster.internal.gateway.LocalBroker;
import io.trunkline.cluster.internal.leader.LeaderStores;
import io.trunkline.journal.spi.Journal;
import io.trunkline.raft.spi.LeaderTerm;
import io.trunkline.raft.spi.ReplicatedService;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;
import org.apache.ratis.thirdparty.io.grpc.ServerMethodDefinition;
import org.jspecify.annotations.Nullable;

/** Runs the clustered stores while this node leads, and connects gateways to them. */
final class LeaderEndpoint implements ReplicatedService {
    private static final System.Logger LOG = System.getLogger(LeaderEndpoint.class.getName());

    private final LocalBroker broker;
    private final String nodeName;
    private volatile @Nullable LeaderStores current;

    LeaderEndpoint(LocalBroker broker, String nodeName) {
        this.broker = broker;
        this.nodeName = nodeName;
    }

    /** Nothing, unless this node leads. */
    Optional<LeaderStores> stores() {
        return Optional.ofNullable(current).filter(it -> !it.isOver());
    }

    @Override
    public LeaderTerm lead(Journal journal, String group) throws IOException {
        var stores = broker.lead(journal, group, nodeName);
        return new LeaderTerm() {
            @Override
            public void open(long term, long index, long inheritedNanos) {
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
                stores.closeConnections();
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
        return List.of(GrpcConnection.CALL.serve(
                group, toGateway -> stores().map(it -> GrpcConnection.into(it.accept(new GrpcConnection(toGateway))))));
    }

    @Override
    public List<Long> laneSteps() {
        return broker.node().lanes().steps();
    }
}
