package io.trunkline.raft.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node tells the others, by whatever means its user has to find them.
 *
 * @param firstVoters the names that it was started with, in order
 */
public record PeerAnnouncement(
        GroupPeer peer, List<String> firstVoters, @Nullable VoterGroup group) {
    public boolean claimsToVote() {
        return group != null && group.hasVoter(peer.id());
    }
}
