package io.trunkline.router;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.router.internal.mesh.ClientPorts;
import io.trunkline.router.internal.mesh.MeshAnnouncement;
import io.trunkline.router.internal.mesh.MeshAnnouncement.Lifetime;
import io.trunkline.router.internal.mesh.MeshMembers;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MeshMembersTest {
    private static final Listener CLIENTS = new Listener("b", 5672, true);
    private static final MeshAnnouncement B = new MeshAnnouncement(
            "B", new Endpoint("b", 7830), Optional.of(CLIENTS), new Lifetime(-2, 1_000, 60_000), true);

    private long ageMillis;

    private MeshMembers<String> member(String name, long id, long startedAtMillis) {
        return new MeshMembers<>(name, new Endpoint("host", 7830), () -> new Lifetime(id, startedAtMillis, ageMillis));
    }

    @Test
    void anAnnouncementIsReadWholeOrNotAtAllAndNotInAnOlderVersion() {
        byte[] bytes = B.encode();

        assertThat(MeshAnnouncement.decode(bytes)).contains(B);
        for (int length = 0; length < bytes.length; length++) {
            assertThat(MeshAnnouncement.decode(Arrays.copyOf(bytes, length))).isEmpty();
        }
        assertThat(bytes[0]--).isEqualTo((byte) 3);
        assertThat(MeshAnnouncement.decode(bytes)).isEmpty();
    }

    @Test
    void aRouterDialsTheOthersOfItsViewOnceItHasHeardThemAll() {
        MeshMembers<String> members = member("A", 1, 0);
        members.viewed(List.of("B", "A"));
        members.heard("B", B);
        assertThat(members.review(Optional.empty())).isFalse();
        assertThat(members.toDial()).isEmpty();

        members.heard("A", members.own());
        assertThat(members.review(Optional.empty())).isTrue();
        assertThat(members.review(Optional.empty())).isFalse();
        assertThat(members.otherListeners()).containsExactly(CLIENTS);
        assertThat(members.toDial()).containsExactly(B.endpoint());
        members.viewed(List.of("A"));
        assertThat(members.otherListeners()).isEmpty();
    }

    @Test
    void aNewcomerUnderANameInUseGivesWayEvenIfItsClockIsBehindAndNobodyDialsIt() {
        MeshMembers<String> newcomer = member("B", 3, 0);
        newcomer.viewed(List.of("old", "new"));
        newcomer.heard("new", newcomer.own());
        newcomer.heard("old", B);
        newcomer.review(Optional.empty());
        MeshAnnouncement late = newcomer.own();
        assertThat(newcomer.olderNamesake()).contains(B);

        ageMillis = 60_000;
        MeshMembers<String> older = member("B", -2, 1_000);
        older.heard("new", late);
        assertThat(older.olderNamesake()).isEmpty();

        MeshMembers<String> third = member("A", 1, 0);
        third.viewed(List.of("old", "new"));
        third.heard("new", late);
        third.heard("old", B);
        third.review(Optional.empty());
        assertThat(third.toDial()).containsExactly(B.endpoint());
    }

    @Test
    void ofTwoThatStartTogetherExactlyOneGivesWay() {
        MeshMembers<String> one = member("B", 1, 500);
        MeshMembers<String> other = member("B", 2, 500);
        MeshAnnouncement ofOne = one.own();
        MeshAnnouncement ofOther = other.own();
        ageMillis += 30;
        one.heard("other", ofOther);
        other.heard("one", ofOne);

        assertThat(one.olderNamesake()).isEmpty();
        assertThat(other.olderNamesake()).isPresent();
    }

    @Test
    void aCrashedPredecessorThatIsStillInTheViewIsNoClash() {
        MeshMembers<String> restarted = member("B", 3, 0);
        restarted.viewed(List.of("crashed", "restarted"));
        restarted.heard("restarted", restarted.own());
        ageMillis += MeshMembers.PATIENCE_MILLIS;
        restarted.review(Optional.empty());

        assertThat(restarted.olderNamesake()).isEmpty();
        assertThat(restarted.own().admitted()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, 127.0.0.1, 127.0.0.1",
        "0.0.0.0, 10.0.0.1, 10.0.0.1",
        "shop.example, 10.0.0.1, shop.example",
        "::1, 10.0.0.1,",
        "localhost, 10.0.0.1,"
    })
    void aListenerIsAnnouncedByAnAddressThatOthersCanUse(String bound, String node, String announced) {
        var ports = new ClientPorts();
        Runnable close = ports.opened(bound, 5672, node);

        assertThat(ports.own().map(Listener::host)).isEqualTo(Optional.ofNullable(announced));
        close.run();
        assertThat(ports.own()).isEmpty();
    }
}
