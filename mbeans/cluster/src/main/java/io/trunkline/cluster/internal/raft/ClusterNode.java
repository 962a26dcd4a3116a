package io.trunkline.cluster.internal.raft;

import io.trunkline.cluster.internal.gateway.Gateway;
import io.trunkline.cluster.internal.gateway.LocalBroker;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.node.RaftNode;
import java.io.IOException;
import java.util.List;

/** A broker's gateway, joined to the node's part in the Raft group. */
public record ClusterNode(RaftNode raft, Gateway gateway) {
    public static ClusterNode start(LocalBroker broker, GroupPeer node, List<String> firstVoters) throws IOException {
        var endpoint = new LeaderEndpoint(broker, node.name());
        var raft = new RaftNode(
                broker.directory(),
                node,
                firstVoters,
                endpoint,
                new GatewayDialer(broker.gateway(), endpoint::stores),
                System::nanoTime);
        broker.gateway().explainBy(raft::obstacle);
        return new ClusterNode(raft, broker.gateway());
    }

    /** The gateway's links stay, and wait. */
    public void close() {
        gateway.explainBy(() -> "the replication service is stopped");
        raft.close();
    }
}
