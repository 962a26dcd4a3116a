package io.trunkline.replication;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.mux.JChannelFactoryMBean;
import io.trunkline.mux.spi.Announcer;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.node.AnnouncementCodec;
import io.trunkline.raft.spi.node.RaftNode;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.lang.System.Logger.Level;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jgroups.Address;

/** Announces this node to the voters. {@link Replication} does not depend on it, and so outlives the factory and its stacks. */
public final class ReplicationMesh extends DescribedMBean implements ReplicationMeshMBean {
    private static final System.Logger LOG = System.getLogger(ReplicationMesh.class.getName());

    private final Replication replication;
    private final Announcer announcer;
    private volatile String stack = "tcp";

    /** Nothing runs before {@link #start()}. */
    @Inject
    public ReplicationMesh(
            @Named(ReplicationMXBean.NAME) Replication replication,
            @Named("jgroups.mux:name=Multiplexer") JChannelFactoryMBean factory) {
        super(ReplicationMeshMBean.class);
        this.replication = replication;
        announcer = new Announcer(factory, "trunkline.replication");
    }

    @Override
    public void start() throws InterruptedException {
        if (!announcer.isJoined()) {
            RaftNode raft = replication.raft();
            raft.announceBy(announcer::announceAgain);
            announcer.join(
                    stack,
                    new Speaker(raft::announcement, raft::heard),
                    "No voters can be found through the multiplexer");
        }
    }

    @Override
    public void stop() {
        announcer.leave();
    }

    @Override
    public String getStack() {
        return stack;
    }

    @Override
    public void setStack(String name) {
        stack = name.strip();
    }

    @Override
    public String getProblem() {
        return announcer.problem();
    }

    /** Says what this node is, and passes on what the others are, with whether every member of the view is heard. */
    static final class Speaker implements Announcer.Speaker {
        private final Supplier<PeerAnnouncement> self;
        private final BiConsumer<List<PeerAnnouncement>, Boolean> listener;
        private final LogThrottle refusals = new LogThrottle(Duration.ofMinutes(1));
        private final Map<Address, PeerAnnouncement> heard = new HashMap<>();
        private List<Address> view = List.of();

        Speaker(Supplier<PeerAnnouncement> self, BiConsumer<List<PeerAnnouncement>, Boolean> listener) {
            this.self = self;
            this.listener = listener;
        }

        @Override
        public byte[] announcement() {
            return AnnouncementCodec.encode(self.get());
        }

        @Override
        public synchronized void viewed(List<Address> members) {
            view = members;
            heard.keySet().retainAll(members);
            passOn();
        }

        @Override
        public synchronized void heard(Address sender, byte[] bytes) {
            try {
                // A node never forgets its group, so an announcement without one that comes later was overtaken.
                heard.merge(
                        sender,
                        AnnouncementCodec.decode(bytes),
                        (before, now) -> now.group() == null && before.group() != null ? before : now);
            } catch (ProtocolException e) {
                // It stays unheard, so no group is founded while it is in the view.
                if (refusals.admits(sender)) {
                    LOG.log(
                            Level.ERROR,
                            () -> "Cannot share clustered stores with the node " + sender + ": " + e.getMessage());
                }
            }
            passOn();
        }

        private void passOn() {
            GroupPeer own = self.get().peer();
            listener.accept(
                    heard.values().stream()
                            .filter(it -> !it.peer().address().equals(own.address()))
                            .toList(),
                    !view.isEmpty() && heard.keySet().containsAll(view));
        }
    }
}
