package io.trunkline.replication.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.ProtocolException;
import java.util.List;
import org.junit.jupiter.api.Test;

class FoundingTest {
    private static final List<String> VOTERS = List.of("A", "B", "C");

    private static Announcement empty(String name) {
        return new Announcement(new Peer(Peer.newId(), name, "127.0.0.1", 1), VOTERS, null);
    }

    private final Announcement a = empty("A");
    private final Announcement b = empty("B");
    private final Announcement c = empty("C");

    @Test
    void onlyTheFirstVoterFoundsAndOnlyOnceEveryMemberIsHeard() {
        assertThat(Founding.judge(a, List.of(b), true).obstacle()).contains("C is not");
        assertThat(Founding.judge(a, List.of(b, c), false).group()).isNull();
        assertThat(Founding.judge(b, List.of(a, c), true).group()).isNull();
        assertThat(Founding.judge(a, List.of(c, b), true).group().founders())
                .containsExactly(a.peer().id(), b.peer().id(), c.peer().id());
    }

    @Test
    void wipedVotersTakeTheGroupThatAnyMemberKnowsAndAreNoVotersInIt() throws ProtocolException {
        Group group = Founding.judge(a, List.of(b, c), true).group();
        var bystander = new Announcement(empty("D").peer(), List.of(), group);
        Announcement wiped = empty("A");

        Group taken = Founding.judge(
                        wiped, List.of(empty("B"), empty("C"), Announcement.decode(bystander.encode())), true)
                .group();
        assertThat(taken).isEqualTo(group);
        assertThat(taken.hasVoter(wiped.peer().id())).isFalse();
    }

    @Test
    void differentListsAndRepeatedNamesAreNamed() {
        assertThat(Founding.judge(a, List.of(b, new Announcement(c.peer(), List.of("C"), null)), true)
                        .obstacle())
                .contains("C was not started with --voters A,B,C");
        assertThat(Founding.judge(a, List.of(b, c, empty("C")), true).obstacle())
                .contains("2 nodes are named C");
    }
}
