package io.trunkline.peering.internal.directory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.peering.spi.directory.ReplicationPart;
import io.trunkline.peering.spi.directory.RouterPart;
import io.trunkline.peering.spi.directory.RouterPart.Mesh;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class DirectoryMemberTest {
    private static final Endpoint AT_B = new Endpoint("b", 7830);
    private static final Listener CLIENTS = new Listener("b", 5672, true);
    private static final NodeAnnouncement B = ofB(7, Optional.of(AT_B), "voter");

    private long ageMillis;

    private static NodeAnnouncement ofB(long sequence, Optional<Endpoint> endpoint, String replication) {
        var lifetime = new ProcessLifetime(-2, 1_000, 60_000);
        return new NodeAnnouncement(
                sequence,
                Optional.of(new RouterAnnouncement("B", endpoint, Optional.of(CLIENTS), lifetime, true)),
                ByteString.copyFromUtf8(replication));
    }

    private final class Node implements RouterPart, ReplicationPart {
        final String name;
        final DirectoryMember<String> member;
        final List<String> clashes = new ArrayList<>();
        int port = 7830;
        boolean replicates = true;
        int announcements;
        Mesh mesh = Mesh.UNKNOWN;
        List<String> voters = List.of();
        boolean votersAreComplete;

        Node(String name, long id, long startedAtMillis) {
            this.name = name;
            member = new DirectoryMember<>(
                    new MeshMember(this, () -> new ProcessLifetime(id, startedAtMillis, ageMillis), clashes::add),
                    () -> replicates ? Optional.of(this) : Optional.empty(),
                    () -> ageMillis,
                    () -> announcements++);
        }

        /** Has this node heard itself, as "self", in a view with the others. */
        Node among(String... others) {
            List<String> view = new ArrayList<>(List.of(others));
            view.add("self");
            member.viewed(view);
            member.heard("self", member.announcement());
            return this;
        }

        @Override
        public String routerId() {
            return name;
        }

        @Override
        public Optional<Endpoint> endpoint() {
            return Optional.of(new Endpoint("host", port));
        }

        @Override
        public Optional<Listener> clients() {
            return Optional.empty();
        }

        @Override
        public void update(Mesh latest) {
            mesh = latest;
        }

        @Override
        public byte[] announcement() {
            return new byte[] {1};
        }

        @Override
        public void heard(Map<?, byte[]> heard, boolean complete) {
            voters = heard.keySet().stream().map(Object::toString).sorted().toList();
            votersAreComplete = complete;
        }
    }

    @Test
    void anAnnouncementKeepsItsBytesAndIsReadWholeOrNotAtAll() throws ProtocolException {
        byte[] bytes = B.encode();

        assertThat(HexFormat.of().formatHex(bytes))
                .isEqualTo("040a270a014212060a016210963d1a060a016210a82c2001280131feffffffffffffff38e80740e0d403"
                        + "1205766f7465721807");
        assertThat(NodeAnnouncement.decode(bytes)).isEqualTo(B);
        for (int length = 0; length < bytes.length; length++) {
            byte[] part = Arrays.copyOf(bytes, length);
            assertThatThrownBy(() -> NodeAnnouncement.decode(part)).isInstanceOf(ProtocolException.class);
        }
        byte[] badPort = ofB(1, Optional.of(new Endpoint("b", 65_536)), "").encode();
        assertThatThrownBy(() -> NodeAnnouncement.decode(badPort)).hasMessageContaining("port");
    }

    @Test
    void aMemberOfAnotherVersionIsNamedOnceAndHoldsUpTheRouterForAWhileAndTheVotersForGood() {
        Node a = new Node("A", 1, 0).among("B");
        byte[] other = B.encode();
        other[0] = 2;
        List<String> logged = new ArrayList<>();
        Logger log = Logger.getLogger(DirectoryMember.class.getName());
        log.setFilter(record -> !logged.add(record.getLevel() + " " + record.getMessage()));
        try {
            a.member.heard("B", other);
            a.member.heard("B", other);
        } finally {
            log.setFilter(null);
        }
        assertThat(logged).singleElement().asString().contains("SEVERE", "node B", "version 2", "version 4");
        assertThat(a.mesh).isEqualTo(Mesh.UNKNOWN);

        ageMillis += DirectoryMember.PATIENCE_MILLIS;
        a.member.partsChanged();
        assertThat(a.mesh).isEqualTo(Mesh.NONE);
        assertThat(a.voters).containsExactly("self");
        assertThat(a.votersAreComplete).isFalse();
    }

    @Test
    void aRouterDialsTheOthersOfItsViewOnceItHasHeardThemAll() {
        var a = new Node("A", 1, 0);
        a.member.viewed(List.of("B", "self"));
        a.member.heard("B", B.encode());
        assertThat(a.announcements).isZero();
        assertThat(a.mesh.toDial()).isEmpty();

        a.member.heard("self", a.member.announcement());
        a.member.review();
        assertThat(a.announcements).isOne();
        assertThat(a.mesh).isEqualTo(new Mesh(Set.of("B"), true, Set.of(AT_B), List.of(CLIENTS)));
        a.member.viewed(List.of("self"));
        assertThat(a.mesh).isEqualTo(Mesh.NONE);
    }

    @Test
    void theHigherNameDialsOnlyIfItCannotBeDialled() {
        Node c = new Node("C", 1, 0).among("B");
        c.member.heard("B", B.encode());
        assertThat(c.mesh.toDial()).isEmpty();

        c.port = 0;
        c.member.review();
        assertThat(c.mesh.toDial()).containsExactly(AT_B);
    }

    @Test
    void aSlowJoinIsNotTakenForAnEmptyCluster() {
        var a = new Node("A", 1, 0);
        ageMillis += 2 * DirectoryMember.PATIENCE_MILLIS;
        a.member.review();

        assertThat(a.mesh).isEqualTo(Mesh.UNKNOWN);
    }

    @Test
    void aPartThatStopsIsWithdrawnAloneAndAnOvertakenAnnouncementIsIgnored() {
        Node a = new Node("A", 1, 0).among("B");
        a.member.heard("B", ofB(8, Optional.empty(), "voter").encode());
        a.member.heard("B", B.encode());
        assertThat(a.mesh).isEqualTo(Mesh.NONE);
        assertThat(a.voters).containsExactly("B", "self");

        a.member.heard("B", ofB(9, Optional.of(AT_B), "").encode());
        assertThat(a.mesh.names()).containsExactly("B");
        assertThat(a.voters).containsExactly("self");
        assertThat(a.votersAreComplete).isTrue();
    }

    @Test
    void aRouterWhoseNetworkHasYetToStartIsAwaitedButNotDialled() {
        Node a = new Node("A", 1, 0).among("B");
        a.member.heard("B", ofB(1, Optional.empty(), "").encode());
        assertThat(a.mesh).isEqualTo(new Mesh(Set.of("B"), true, Set.of(), List.of()));

        a.member.heard("B", B.encode());
        assertThat(a.mesh.toDial()).containsExactly(AT_B);
        a.member.heard("B", ofB(8, Optional.empty(), "").encode());
        assertThat(a.mesh).isEqualTo(Mesh.NONE);
    }

    @Test
    void replicationThatStartsLaterHearsOfTheOthersAndIsAnnounced() throws ProtocolException {
        var a = new Node("A", 1, 0);
        a.replicates = false;
        a.among("B").member.heard("B", B.encode());
        assertThat(NodeAnnouncement.decode(a.member.announcement())
                        .replication()
                        .size())
                .isZero();
        int before = a.announcements;

        a.replicates = true;
        a.member.partsChanged();
        assertThat(a.voters).containsExactly("B");
        assertThat(a.announcements).isGreaterThan(before);
        assertThat(NodeAnnouncement.decode(a.member.announcement())
                        .replication()
                        .size())
                .isOne();
    }

    @Test
    void aNewcomerUnderANameInUseGivesWayEvenIfItsClockIsBehindAndNobodyDialsIt() {
        Node newcomer = new Node("B", 3, 0).among("old");
        newcomer.member.heard("old", B.encode());
        byte[] late = newcomer.member.announcement();
        assertThat(newcomer.clashes).singleElement().asString().contains("'B' is in use", "at b:7830");

        ageMillis = 60_000;
        var older = new Node("B", -2, 1_000);
        older.member.heard("new", late);
        assertThat(older.clashes).isEmpty();

        Node third = new Node("A", 1, 0).among("old", "new");
        third.member.heard("new", late);
        third.member.heard("old", B.encode());
        assertThat(third.mesh.toDial()).containsExactly(AT_B);
    }

    @Test
    void ofTwoThatStartTogetherExactlyOneGivesWay() {
        var one = new Node("B", 1, 500);
        var other = new Node("B", 2, 500);
        byte[] ofOne = one.member.announcement();
        byte[] ofOther = other.member.announcement();
        ageMillis += 30;
        one.member.heard("other", ofOther);
        other.member.heard("one", ofOne);

        assertThat(one.clashes).isEmpty();
        assertThat(other.clashes).hasSize(1);
    }

    @Test
    void aCrashedPredecessorThatIsStillInTheViewIsNoClash() throws ProtocolException {
        Node restarted = new Node("B", 3, 0).among("crashed");
        ageMillis += DirectoryMember.PATIENCE_MILLIS;
        restarted.member.review();

        assertThat(restarted.clashes).isEmpty();
        assertThat(NodeAnnouncement.decode(restarted.member.announcement()).router())
                .hasValueSatisfying(router -> assertThat(router.admitted()).isTrue());
    }
}
