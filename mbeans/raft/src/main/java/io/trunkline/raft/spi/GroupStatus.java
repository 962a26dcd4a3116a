package io.trunkline.raft.spi;

import java.util.List;

/**
 * The group as its leader sees it.
 *
 * @param configuration the index of the entry that names the voters, or -1 while they are changing
 * @param problem why the leader has committed nothing for a long time, or nothing
 */
public record GroupStatus(String leader, long configuration, long commitIndex, List<Progress> voters, String problem) {
    /** How far one voter has the log. */
    public record Progress(GroupPeer peer, long matchIndex, long silentMillis) {}

    public GroupStatus with(String leadersProblem) {
        return new GroupStatus(leader, configuration, commitIndex, voters, leadersProblem);
    }

    public List<GroupPeer> peers() {
        return voters.stream().map(Progress::peer).toList();
    }
}
