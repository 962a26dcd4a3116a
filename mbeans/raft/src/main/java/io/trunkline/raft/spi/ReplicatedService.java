package io.trunkline.raft.spi;

import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.util.List;
import org.apache.ratis.thirdparty.io.grpc.ServerMethodDefinition;

/** What the user of a Raft group runs on each node. */
public interface ReplicatedService {
    /**
     * This node has become the leader. The call may wait for the disk.
     *
     * @param journal has every change of earlier leaders. A commit completes when a majority has synced it, and none fails
     *     before {@link LeaderTerm#disconnectClients()}.
     */
    LeaderTerm lead(Journal journal, String group) throws IOException;

    /** The calls that the service answers on the replication port, whether or not this node leads. See {@link Rpc}. */
    List<ServerMethodDefinition<?, ?>> methods(String group);

    /** A counter for each of the threads that the service needs in order to lead. A leader hands over if one stands still. */
    List<Long> laneSteps();
}
