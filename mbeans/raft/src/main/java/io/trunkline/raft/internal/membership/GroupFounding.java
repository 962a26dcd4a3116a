package io.trunkline.raft.internal.membership;

import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.VoterGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a node without a group comes by one. It takes any that it hears of. Otherwise the first of the named voters founds one,
 * once all of them are there and every member has said that it has none.
 *
 * @param group the one to take, if any
 * @param obstacle why there is none
 */
record GroupFounding(@Nullable VoterGroup group, String obstacle) {
    /** The others are {@code complete} if every node that is in sight has been heard. */
    static GroupFounding judge(PeerAnnouncement own, List<PeerAnnouncement> others, boolean complete) {
        Optional<VoterGroup> known =
                others.stream().flatMap(it -> Stream.ofNullable(it.group())).findFirst();
        if (known.isPresent()) {
            return new GroupFounding(known.get(), "");
        }
        List<String> names = own.firstVoters();
        List<PeerAnnouncement> all =
                Stream.concat(Stream.of(own), others.stream()).toList();
        List<GroupPeer> voters = new ArrayList<>();
        List<String> absent = new ArrayList<>();
        for (String name : names) {
            List<PeerAnnouncement> named =
                    all.stream().filter(it -> it.peer().name().equals(name)).toList();
            if (named.size() > 1) {
                return waiting(named.size() + " nodes are named " + name + "; give each its own --name");
            } else if (named.isEmpty()) {
                absent.add(name);
            } else if (!named.get(0).firstVoters().equals(names)) {
                return waiting(name + " was not started with --voters " + String.join(",", names)
                        + "; give all voters the same list");
            } else {
                voters.add(named.get(0).peer());
            }
        }
        if (!absent.isEmpty()) {
            return waiting(
                    "all first voters must be there, and " + String.join(", ", absent)
                            + (absent.size() == 1 ? " is" : " are")
                            + " not; start them with these names, the same --voters and --cluster, and seeds that reach this node");
        }
        if (names.isEmpty() || !complete || !names.get(0).equals(own.peer().name())) {
            return waiting("its first voters are about to found it");
        }
        return new GroupFounding(
                new VoterGroup(
                        UUID.randomUUID().toString(),
                        voters.stream().map(GroupPeer::id).toList(),
                        voters),
                "");
    }

    private static GroupFounding waiting(String reason) {
        return new GroupFounding(null, "the group of voters is not founded yet: " + reason);
    }
}
