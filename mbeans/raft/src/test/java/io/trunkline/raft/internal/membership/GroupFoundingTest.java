package io.trunkline.raft.internal.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.VoterGroup;
import io.trunkline.raft.spi.node.AnnouncementCodec;
import java.net.ProtocolException;
import java.util.List;
import org.junit.jupiter.api.Test;

class GroupFoundingTest {
    private static final List<String> VOTERS = List.of("A", "B", "C");

    private static PeerAnnouncement empty(String name) {
        return new PeerAnnouncement(new GroupPeer(GroupPeer.newId(), name, "127.0.0.1", 1), VOTERS, null);
    }

    private final PeerAnnouncement a = empty("A");
    private final PeerAnnouncement b = empty("B");
    private final PeerAnnouncement c = empty("C");

    @Test
    void onlyTheFirstVoterFoundsAndOnlyOnceEveryMemberIsHeard() {
        assertThat(GroupFounding.judge(a, List.of(b), true).obstacle()).contains("C is not");
        assertThat(GroupFounding.judge(a, List.of(b, c), false).group()).isNull();
        assertThat(GroupFounding.judge(b, List.of(a, c), true).group()).isNull();
        assertThat(GroupFounding.judge(a, List.of(c, b), true).group().founders())
                .containsExactly(a.peer().id(), b.peer().id(), c.peer().id());
    }

    @Test
    void wipedVotersTakeTheGroupThatAnyMemberKnowsAndAreNoVotersInIt() throws ProtocolException {
        VoterGroup group = GroupFounding.judge(a, List.of(b, c), true).group();
        var bystander = new PeerAnnouncement(empty("D").peer(), List.of(), group);
        PeerAnnouncement wiped = empty("A");

        VoterGroup taken = GroupFounding.judge(
                        wiped,
                        List.of(empty("B"), empty("C"), AnnouncementCodec.decode(AnnouncementCodec.encode(bystander))),
                        true)
                .group();
        assertThat(taken).isEqualTo(group);
        assertThat(taken.hasVoter(wiped.peer().id())).isFalse();
    }

    @Test
    void differentListsAndRepeatedNamesAreNamed() {
        assertThat(GroupFounding.judge(a, List.of(b, new PeerAnnouncement(c.peer(), List.of("C"), null)), true)
                        .obstacle())
                .contains("C was not started with --voters A,B,C");
        assertThat(GroupFounding.judge(a, List.of(b, c, empty("C")), true).obstacle())
                .contains("2 nodes are named C");
    }
}
