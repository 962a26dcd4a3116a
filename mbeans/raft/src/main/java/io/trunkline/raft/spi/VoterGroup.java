package io.trunkline.raft.spi;

import java.util.List;

/**
 * What a node knows of the group.
 *
 * @param founders the ids of its first voters
 * @param voters as last heard
 */
public record VoterGroup(String id, List<String> founders, List<GroupPeer> voters) {
    public VoterGroup withVoters(List<GroupPeer> now) {
        return new VoterGroup(id, founders, now);
    }

    public boolean hasVoter(String peerId) {
        return voters.stream().anyMatch(it -> it.id().equals(peerId));
    }
}
