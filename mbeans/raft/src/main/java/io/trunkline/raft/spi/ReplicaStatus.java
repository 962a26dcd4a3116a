package io.trunkline.raft.spi;

import java.util.List;

/**
 * What a node's own replica knows.
 *
 * @param leader the id of the voter that it follows, or nothing
 * @param leads whether it runs a {@link LeaderTerm}
 * @param voters as its log has them
 */
public record ReplicaStatus(String leader, boolean leads, List<GroupPeer> voters) {}
