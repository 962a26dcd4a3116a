package io.trunkline.replication.internal;

import java.util.List;

/**
 * What a node knows of the group.
 *
 * @param founders the ids of its first voters
 * @param voters as last heard
 */
public record Group(String id, List<String> founders, List<Peer> voters) {
    Group withVoters(List<Peer> now) {
        return new Group(id, founders, now);
    }

    boolean hasVoter(String peerId) {
        return voters.stream().anyMatch(it -> it.id().equals(peerId));
    }
}
