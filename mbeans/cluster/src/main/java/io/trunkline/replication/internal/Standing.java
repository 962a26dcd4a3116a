package io.trunkline.replication.internal;

import java.util.List;

/**
 * The group as its leader sees it.
 *
 * @param configuration the index of the entry that names the voters, or -1 while they are changing
 * @param problem why the leader has committed nothing for a long time, or nothing
 */
public record Standing(String leader, long configuration, long commitIndex, List<Progress> voters, String problem) {
    /** How far one voter has the log. */
    public record Progress(Peer peer, long matchIndex, long silentMillis) {}

    Standing with(String leadersProblem) {
        return new Standing(leader, configuration, commitIndex, voters, leadersProblem);
    }

    public List<Peer> peers() {
        return voters.stream().map(Progress::peer).toList();
    }
}
