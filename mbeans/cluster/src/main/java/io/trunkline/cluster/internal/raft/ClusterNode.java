package io.trunkline.cluster.internal.raft;

import io.trunkline.cluster.internal.gateway.Gateway;
import io.trunkline.cluster.internal.gateway.LocalBroker;
import io.trunkline.coordination.spi.node.CoordinationNode;
import io.trunkline.raft.spi.CombinedService;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.LeaderClient;
import io.trunkline.raft.spi.node.RaftNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A broker's gateway and the node's coordination, joined to the node's part in the Raft group. */
public record ClusterNode(RaftNode raft, Gateway gateway, CoordinationNode coordination) {
    public static ClusterNode start(
            LocalBroker broker, CoordinationNode coordination, GroupPeer node, List<String> firstVoters)
            throws IOException {
        var endpoint = new LeaderEndpoint(broker, node.name());
        List<LeaderClient> clients = new ArrayList<>(coordination.clients());
        clients.add(0, new GatewayDialer(broker.gateway(), endpoint::stores));
        var raft = new RaftNode(
                broker.directory(),
                node,
                firstVoters,
                new CombinedService(coordination.service(), endpoint),
                clients,
                System::nanoTime);
        broker.gateway().explainBy(raft::obstacle);
        coordination.explainBy(raft::obstacle);
        return new ClusterNode(raft, broker.gateway(), coordination);
    }

    /** The gateway's links stay, and wait. */
    public void close() {
        gateway.explainBy(() -> "the replication service is stopped");
        coordination.close();
        raft.close();
    }
}
