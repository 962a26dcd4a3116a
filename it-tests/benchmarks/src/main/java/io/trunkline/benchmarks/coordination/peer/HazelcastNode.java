package io.trunkline.benchmarks.coordination.peer;

import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.cp.CPGroup;
import com.hazelcast.cp.IAtomicLong;
import com.hazelcast.cp.internal.RaftService;
import com.hazelcast.cp.lock.FencedLock;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import io.trunkline.benchmarks.coordination.node.CounterLoad;
import io.trunkline.benchmarks.coordination.node.LockLoad;
import io.trunkline.benchmarks.coordination.node.RequestServer;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;

/** A member of Hazelcast's CP subsystem, which keeps its log in memory. */
public final class HazelcastNode {
    private HazelcastNode() {}

    public static void main(String[] arguments) throws IOException {
        var settings = PeerSettings.parse(arguments);
        HazelcastInstance member = Hazelcast.newHazelcastInstance(config(settings));
        var server = new RequestServer();
        new LockLoad(settings.shared(), name -> {
                    FencedLock lock = member.getCPSubsystem().getLock(name);
                    return new LockLoad.TokenLock(lock::lockAndGetFence, lock::unlock);
                })
                .addTo(server);
        var opened = new AtomicBoolean();
        settings.serve(server, () -> {
            PeerSettings.requireAllMembers(member.getCluster().getMembers().size());
            // Opening a counter waits for the CP group, which needs all members.
            if (!opened.get()) {
                IAtomicLong counter = member.getCPSubsystem().getAtomicLong("benchmark");
                new CounterLoad(counter::incrementAndGetAsync, counter::get).addTo(server);
                opened.set(true);
            }
            return leads(member);
        });
    }

    private static Config config(PeerSettings settings) {
        var config = new Config()
                .setClusterName("benchmark-" + settings.firstPort())
                .setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.socket.bind.any", "false")
                .setProperty("hazelcast.socket.client.bind.any", "false")
                .setProperty("hazelcast.local.localAddress", PeerSettings.LOOPBACK)
                .setProperty("hazelcast.io.thread.count", "1")
                .setProperty("hazelcast.wait.seconds.before.join", "0");
        config.getMetricsConfig().setEnabled(false);
        NetworkConfig network = config.getNetworkConfig()
                .setPort(settings.port(settings.node(), 0))
                .setPortAutoIncrement(false);
        network.getInterfaces().setEnabled(true).addInterface(PeerSettings.LOOPBACK);
        JoinConfig join = network.getJoin();
        join.getAutoDetectionConfig().setEnabled(false);
        join.getMulticastConfig().setEnabled(false);
        join.getTcpIpConfig()
                .setEnabled(true)
                .addMember(PeerSettings.joinMembers(",", other -> settings.address(other, 0)));
        // By default, a leader with 100 entries under way refuses more, and the caller pauses before it tries again.
        config.getCPSubsystemConfig()
                .setCPMemberCount(PeerSettings.NODES)
                .getRaftAlgorithmConfig()
                .setUncommittedEntryCountToRejectNewAppends(1_000)
                .setAppendRequestMaxEntryCount(1_000);
        return config;
    }

    /** The public API does not name a group's leader. */
    private static boolean leads(HazelcastInstance member) {
        RaftService raft = ((HazelcastInstanceProxy) member)
                .getOriginal()
                .node
                .getNodeEngine()
                .getService(RaftService.SERVICE_NAME);
        return raft.getLeadedGroups().stream().anyMatch(group -> group.getName().equals(CPGroup.DEFAULT_GROUP_NAME));
    }
}
