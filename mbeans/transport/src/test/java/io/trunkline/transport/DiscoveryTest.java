package io.trunkline.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jgroups.Address;
import org.jgroups.MergeView;
import org.jgroups.View;
import org.jgroups.protocols.pbcast.GMS;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiscoveryTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    @ParameterizedTest
    @ValueSource(strings = {"024", "420", "312"})
    void threeOfFiveSeedsJoinInAnyOrderAndLogEachAbsentSeedOnce(String order) throws Exception {
        int[] seeds = cluster.ports(5);
        List<Member> group = new ArrayList<>();
        for (char digit : order.toCharArray()) {
            group.add(cluster.create(seeds[digit - '0'], "", seeds).connect());
        }

        Cluster.awaitOneView(group);
        for (int seed : seeds) {
            if (group.stream().noneMatch(member -> member.port == seed)) {
                for (Member member : group) {
                    await().atMost(Member.PATIENCE)
                            .until(() -> member.peer(seed).failures() >= 4);
                    assertThat(cluster.logged(":" + seed))
                            .filteredOn(line -> line.startsWith("m" + member.port))
                            .singleElement()
                            .asString()
                            .contains("does not answer");
                }
            }
        }
        assertThat(group).allSatisfy(member -> assertThat(discovery(member).getAbsentSeeds())
                .hasSize(2));
    }

    @Test
    void aJoinerForgetsAMasterThatLeftBeforeItWasAdmitted() throws Exception {
        int[] seeds = cluster.ports(2);
        Member master = cluster.create(seeds[0], "", seeds).connect();
        GMS membership = master.channel.getProtocolStack().findProtocol(GMS.class);
        membership.suspendViewHandler();
        var joining = new FutureTask<>(cluster.create(seeds[1], "", seeds)::connect);
        new Thread(joining).start();
        await().atMost(Member.PATIENCE).until(() -> !cluster.logged("timed out").isEmpty());

        master.close();

        assertThat(joining.get().channel.getView().size()).isOne();
        assertThat(cluster.logged("too many JOIN attempts")).isEmpty();
    }

    @Test
    void aLoneMemberLooksForTheWholeDiscoveryTimeoutAndNoLonger() throws Exception {
        cluster.edit = xml -> xml.replace("timeout=\"300\"", "timeout=\"700ms\"")
                .replace("join_timeout=\"1000\"", "join_timeout=\"10m\"");
        int[] seeds = cluster.ports(2);
        Member lone = cluster.create(seeds[0], "", seeds);
        long startNanos = System.nanoTime();
        lone.connect();

        assertThat(System.nanoTime() - startNanos).isGreaterThan(690_000_000);
        assertThat(lone.channel.getView().getCoord()).isEqualTo(lone.address());
    }

    @Test
    void aSeedThatStartsDuringTheSearchIsFound() throws Exception {
        int[] ports = cluster.ports(2);
        Member seed = cluster.create(ports[0], "", ports[0]);
        cluster.edit = xml -> xml.replace("timeout=\"300\"", "timeout=\"10m\"");
        Member early = cluster.create(ports[1], "", ports[0]);
        connectAtOnce(List.of(early::connect, () -> {
            await().until(() -> early.peer(seed.port).failures() > 0);
            // Unanswered, so that the seed takes itself for the only one and becomes master.
            seed.discard().discardAll(true);
            seed.connect().discard().discardAll(false);
            return seed;
        }));

        assertThat(early.views.get(0).getMembers()).containsExactly(seed.address(), early.address());
    }

    @Test
    void aSeedPointsAJoinerToAMasterThatIsNoSeed() throws Exception {
        int[] ports = cluster.ports(3);
        Member master = cluster.create(ports[0], "", ports[1]).connect();
        Member seed = cluster.create(ports[1], "", ports[0]).connect();
        // The first attempt to join must be the one that succeeds.
        cluster.edit = xml -> xml.replace("join_timeout=\"1000\"", "join_timeout=\"10m\"");
        Member joiner = cluster.create(ports[2], "", ports[1]).connect();

        assertThat(joiner.views.get(0).getMembers())
                .containsExactly(master.address(), seed.address(), joiner.address());
    }

    @Test
    void rivalMastersMergeOnceTheirSeedIsUp() throws Exception {
        int[] ports = cluster.ports(3);
        Member one = cluster.create(ports[0], "", ports[2]).connect();
        Member other = cluster.create(ports[1], "", ports[2]).connect();
        assertThat(List.of(one, other))
                .allMatch(member -> member.channel.getView().size() == 1);
        Member seed = cluster.create(ports[2], "", ports[2]).connect();

        Cluster.awaitOneView(List.of(one, other, seed));
        assertThat(one.views).anyMatch(MergeView.class::isInstance);
    }

    @Test
    @Tag("slow")
    void nineMembersStartedAtOnceAgreeAndOutlastAOneWayLink() throws Exception {
        cluster.edit = xml -> xml.replace("timeout=\"300\"", "timeout=\"1s\"")
                .replace("timeout=\"300000\" interval=\"60000\"", "timeout=\"2000\" interval=\"400\"");
        int[] seeds = cluster.ports(9);
        List<Member> group = new ArrayList<>();
        for (int port : seeds) {
            group.add(cluster.create(port, "", seeds));
        }
        connectAtOnce(
                group.stream().<Callable<Member>>map(member -> member::connect).toList());
        Cluster.awaitOneView(group);

        View agreed = group.get(0).channel.getView();
        List<Member> followers = group.stream()
                .filter(it -> !it.address().equals(agreed.getCoord()))
                .toList();
        Member deaf = followers.get(0);
        Member unheard = followers.get(1);
        int linesBefore = cluster.log.size();
        deaf.discard().addIgnoreMember(unheard.address());
        int roundsBefore = discovery(deaf).getNumberOfDiscoveryRequestsSent();
        await().atMost(Member.PATIENCE)
                .until(() -> discovery(deaf).getNumberOfDiscoveryRequestsSent() > roundsBefore + 12);

        assertThat(cluster.log.subList(linesBefore, cluster.log.size())).hasSizeLessThan(10);
        for (Member member : group) {
            assertThat(member.channel.getView().getViewId()).isEqualTo(agreed.getViewId());
            assertThat(arrivals(member)).containsExactlyInAnyOrderElementsOf(agreed.getMembers());
        }
    }

    @Test
    void joinsAMemberThatUsesTcpping() throws Exception {
        int[] ports = cluster.ports(2);
        Member ours = cluster.create(ports[0], "", ports).connect();
        cluster.edit = xml -> xml.replace("io.trunkline.transport.SeedDiscovery", "TCPPING")
                .replace("timeout=\"300\"", "port_range=\"0\"");

        assertThat(cluster.create(ports[1], "", ports).connect().views.get(0).getCoord())
                .isEqualTo(ours.address());
    }

    @Test
    void aTimeoutOfZeroIsRefused() throws Exception {
        cluster.edit = xml -> xml.replace("timeout=\"300\"", "timeout=\"0\"");
        int port = cluster.ports(1)[0];

        assertThatThrownBy(() -> cluster.create(port, "", port))
                .hasMessageContaining("discovery timeout must be above 0");
    }

    private static SeedDiscovery discovery(Member member) {
        return member.channel.getProtocolStack().findProtocol(SeedDiscovery.class);
    }

    /** Each time that a member appeared in a view after being absent from the one before. */
    private static List<Address> arrivals(Member member) {
        List<Address> arrivals = new ArrayList<>();
        List<Address> previous = List.of();
        for (View view : member.views) {
            List<Address> fresh = new ArrayList<>(view.getMembers());
            fresh.removeAll(previous);
            arrivals.addAll(fresh);
            previous = view.getMembers();
        }
        return arrivals;
    }

    private static void connectAtOnce(List<Callable<Member>> starts) throws Exception {
        ExecutorService starters = Executors.newCachedThreadPool();
        try {
            for (Future<Member> started : starters.invokeAll(starts)) {
                started.get();
            }
        } finally {
            starters.shutdownNow();
        }
    }
}
