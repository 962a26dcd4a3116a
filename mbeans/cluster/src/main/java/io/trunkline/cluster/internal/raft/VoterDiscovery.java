package io.trunkline.cluster.internal.raft;

import io.trunkline.base.spi.log.LogThrottle;
import io.trunkline.peering.spi.directory.ReplicationPart;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.node.AnnouncementCodec;
import java.lang.System.Logger.Level;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Tells the node directory what this node is, and passes on what the others are, with whether all are heard. */
public final class VoterDiscovery implements ReplicationPart {
    private static final System.Logger LOG = System.getLogger(VoterDiscovery.class.getName());

    private final Supplier<PeerAnnouncement> self;
    private final BiConsumer<List<PeerAnnouncement>, Boolean> listener;
    private final LogThrottle refusals = new LogThrottle(Duration.ofMinutes(1));

    public VoterDiscovery(Supplier<PeerAnnouncement> self, BiConsumer<List<PeerAnnouncement>, Boolean> listener) {
        this.self = self;
        this.listener = listener;
    }

    @Override
    public byte[] announcement() {
        return AnnouncementCodec.encode(self.get());
    }

    @Override
    public void heard(Map<?, byte[]> announcements, boolean complete) {
        List<PeerAnnouncement> read = new ArrayList<>();
        announcements.forEach((node, bytes) -> {
            try {
                read.add(AnnouncementCodec.decode(bytes));
            } catch (ProtocolException e) {
                // It counts as unheard, so no group is founded while it is in the view.
                if (refusals.admits(node)) {
                    LOG.log(
                            Level.ERROR,
                            () -> "Cannot share clustered stores with the node " + node + ": " + e.getMessage());
                }
            }
        });
        String own = self.get().peer().address();
        listener.accept(
                read.stream().filter(it -> !it.peer().address().equals(own)).toList(),
                complete && read.size() == announcements.size());
    }
}
