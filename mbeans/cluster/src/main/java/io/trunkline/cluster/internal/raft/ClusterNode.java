package io.trunkline.cluster.internal.raft;

import io.trunkline.broker.internal.cluster.Gateway;
import io.trunkline.broker.internal.cluster.Seat;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.node.RaftNode;
import java.io.IOException;
import java.util.List;

/** A broker's gateway, joined to the node's part in the Raft group. */
public record ClusterNode(RaftNode raft, Gateway gateway) {
    public static ClusterNode start(Seat seat, GroupPeer node, List<String> firstVoters) throws IOException {
        var endpoint = new LeaderEndpoint(seat, node.name());
        var raft = new RaftNode(
                seat.directory(), node, firstVoters, endpoint, new GatewayDialer(seat.gateway(), endpoint::stores));
        seat.gateway().explainBy(raft::obstacle);
        return new ClusterNode(raft, seat.gateway());
    }

    /** The gateway's links stay, and wait. */
    public void close() {
        gateway.explainBy(() -> "the replication service is stopped");
        raft.close();
    }
}
