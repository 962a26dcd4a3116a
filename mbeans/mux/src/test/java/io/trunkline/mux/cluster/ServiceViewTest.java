package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static io.trunkline.mux.cluster.Cluster.names;
import static io.trunkline.mux.cluster.Recorder.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.mux.MuxChannel;
import java.util.List;
import org.jgroups.MergeView;
import org.jgroups.View;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ServiceViewTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");
    private final Member c = cluster.add("C");

    private void joinAll() throws Exception {
        for (Member member : List.of(a, b, c)) {
            member.connect("base", new Recorder());
        }
    }

    @Test
    void aViewFollowsConnectsAndDisconnectsWithNoClusterViewChange() throws Exception {
        joinAll();
        View before = a.clusterView();
        var atA = new Recorder();
        var atC = new Recorder();
        a.connect("orders", atA);
        assertThat(atA.hosts()).containsExactly("A");
        MuxChannel onC = c.connect("orders", atC);
        assertThat(atC.hosts()).containsExactly("A", "C");
        onC.disconnect();
        assertThat((Object) onC.getView()).isNull();
        onC.connect();
        eventually().untilAsserted(() -> assertThat(atA.views.stream().map(Cluster::names))
                .containsExactly(List.of("A"), List.of("A", "C"), List.of("A"), List.of("A", "C")));
        assertThat(a.clusterView().getViewId()).isEqualTo(before.getViewId());
    }

    @Test
    void aViewHasOneIdOnAllItsMembersAndIdsOnlyRise() throws Exception {
        joinAll();
        List<Recorder> hosts = List.of(new Recorder(), new Recorder(), new Recorder());
        MuxChannel onA = a.connect("orders", hosts.get(0));
        for (int i = 0; i < 3; i++) {
            onA.disconnect();
            onA.connect();
        }
        MuxChannel onB = b.connect("orders", hosts.get(1));
        MuxChannel onC = c.connect("orders", hosts.get(2));
        awaitOneView(onA, onB, onC);
        onA.disconnect();
        onA.connect();
        awaitOneView(onA, onB, onC);
        cluster.partition(c);
        awaitOneView(onA, onB);
        cluster.heal();
        awaitOneView(onA, onB, onC);

        for (Recorder host : hosts) {
            assertThat(host.views.stream().map(it -> it.getViewId().getId()))
                    .isSorted()
                    .doesNotHaveDuplicates();
        }
    }

    private static void awaitOneView(MuxChannel... hosts) {
        eventually().untilAsserted(() -> assertThat(hosts).allSatisfy(host -> {
            assertThat(host.getView().getMembers()).hasSameSizeAs(hosts);
            assertThat(host.getView().getViewId()).isEqualTo(hosts[0].getView().getViewId());
        }));
    }

    @Test
    void theCoordinatorsDeathLeavesTheViewsAndIsReportedToEveryService() throws Exception {
        joinAll();
        var shared = new Recorder();
        var apart = new Recorder();
        a.connect("orders", new Recorder());
        b.connect("orders", new Recorder());
        c.connect("orders", shared);
        c.connect("apart", apart);
        cluster.crash(a);
        eventually().untilAsserted(() -> {
            assertThat(shared.hosts()).containsExactly("B", "C");
            assertThat(shared.suspected).containsExactly("A");
            assertThat(apart.suspected).containsExactly("A");
        });
        assertThat(apart.views).hasSize(1);
    }

    @Test
    void changesOnBothSidesOfAPartitionGiveIdenticalViewsAfterTheMerge() throws Exception {
        joinAll();
        var stays = new Recorder();
        var lateOnA = new Recorder();
        var lateOnC = new Recorder();
        b.connect("old", stays);
        MuxChannel leaves = c.connect("old", new Recorder());
        cluster.partition(c);
        leaves.close();
        a.connect("new", lateOnA);
        c.connect("new", lateOnC);
        cluster.heal();
        eventually().untilAsserted(() -> {
            assertThat(lateOnA.hosts()).containsExactlyInAnyOrder("A", "C").isEqualTo(lateOnC.hosts());
            assertThat(stays.hosts()).containsExactly("B");
        });
        assertThat(lateOnA.views).last().isInstanceOfSatisfying(MergeView.class, merged -> assertThat(
                        merged.getSubgroups().stream().map(Cluster::names))
                .containsExactlyInAnyOrder(List.of("A"), List.of("C")));
    }

    @Test
    void everyMulticastSentAfterAConnectHasReturnedArrives() throws Exception {
        joinAll();
        MuxChannel sender = a.connect("orders", new Recorder());
        for (int i = 0; i < 30; i++) {
            var joiner = new Recorder();
            try (MuxChannel channel = b.connect("orders", joiner)) {
                sender.send(text(null, i));
                assertThat(names(channel.getView())).contains("A");
                eventually().until(() -> joiner.size() > 0);
                assertThat(joiner.log()).containsExactly("A:" + i);
            }
        }
    }

    @Test
    void theStackConnectsWithItsFirstServiceAndClosesWithItsLast() throws Exception {
        MuxChannel first = a.connect("first", new Recorder());
        MuxChannel second = a.connect("second", new Recorder());
        assertThat(second.getAddress()).isEqualTo(first.getAddress());
        assertThatThrownBy(() -> a.open("first", null)).hasMessageContaining("[first, second]");
        first.close();
        assertThat(a.isConnected()).isTrue();
        second.close();
        assertThat(a.isConnected()).isFalse();
        assertThat(names(a.connect("first", new Recorder()).getView())).containsExactly("A");
    }
}
