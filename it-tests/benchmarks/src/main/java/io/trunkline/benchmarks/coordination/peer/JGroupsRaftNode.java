package io.trunkline.benchmarks.coordination.peer;

import io.trunkline.benchmarks.PeerStack;
import io.trunkline.benchmarks.coordination.node.Deliveries;
import io.trunkline.benchmarks.coordination.node.MulticastLoad;
import io.trunkline.benchmarks.coordination.node.RequestServer;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jgroups.JChannel;
import org.jgroups.raft.Options;
import org.jgroups.raft.RaftHandle;
import org.jgroups.raft.StateMachine;
import org.jspecify.annotations.Nullable;

/** A member of jgroups-raft that syncs its log. It writes all requests that have gathered with one sync. */
public final class JGroupsRaftNode implements StateMachine {
    /**
     * The queue and the cache hold more than all windows together. An idle leader announces its last commit after the
     * resend interval. With send_commits_immediately it would do so at once, but a flood then stalls the cluster.
     */
    private static final String PROTOCOLS = """
            <raft.ELECTION/>
            <raft.RAFT members="node0,node1,node2" raft_id="${benchmark.name}" log_dir="${benchmark.data}"
                log_class="org.jgroups.protocols.raft.FileBasedLog" log_use_fsync="true" max_log_size="64M"
                processing_queue_max_size="262144" max_log_cache_size="65536" resend_interval="20"/>
            <raft.REDIRECT/>
            """;

    private final Deliveries deliveries = new Deliveries();

    private JGroupsRaftNode() {}

    // A request that fails is never delivered, which fails the round.
    @SuppressWarnings("FutureReturnValueIgnored")
    public static void main(String[] arguments) throws Exception {
        var settings = PeerSettings.parse(arguments);
        settings.configureJGroups();
        String name = "node" + settings.node();
        System.setProperty("benchmark.name", name);
        System.setProperty("benchmark.data", settings.data().toString());
        JChannel channel = PeerStack.open(PeerStack.NIO, PROTOCOLS).name(name);
        var machine = new JGroupsRaftNode();
        var raft = new RaftHandle(channel, machine);
        channel.connect("benchmark");
        if (!raft.raft().logUseFsync()) {
            throw new IllegalStateException("jgroups-raft does not sync its log");
        }

        var server = new RequestServer();
        Options noResult = Options.create(true);
        new MulticastLoad(
                        settings.node(),
                        payload -> raft.setAsync(payload, 0, payload.length, noResult),
                        payload -> raft.setAsync(payload, 0, payload.length, noResult)
                                .get(),
                        machine.deliveries)
                .addTo(server);
        settings.serve(server, () -> {
            PeerSettings.requireAllMembers(channel.getView().size());
            if (raft.leader() == null) {
                throw new IllegalStateException("it knows of no leader");
            }
            return raft.isLeader();
        });
    }

    @Override
    public byte @Nullable [] apply(byte[] data, int offset, int length, boolean serializeResponse) {
        deliveries.deliver(data, offset, length);
        return null;
    }

    @Override
    public void readContentFrom(DataInput in) throws IOException {
        deliveries.read(in);
    }

    @Override
    public void writeContentTo(DataOutput out) throws IOException {
        deliveries.write(out);
    }
}
