package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static io.trunkline.mux.cluster.Recorder.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.mux.MuxChannel;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.Notification;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MembershipTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");
    private final Member c = cluster.add("C");

    @Test
    void listenersAndJmxHearOfEachThingOnceAndInOrder() throws Exception {
        a.connect("base", new Recorder());
        MuxChannel watcher = b.open("base", new Recorder());
        List<Notification> notifications = new CopyOnWriteArrayList<>();
        b.server.addNotificationListener(b.stackName(), (it, unused) -> notifications.add(it), null, null);
        watcher.connect();
        c.connect("base", new Recorder());
        eventually().until(() -> b.heard().contains("READY C"));
        c.close();
        eventually().until(() -> b.clusterView().size() == 2);
        cluster.crash(a);

        eventually().until(() -> b.heard().contains("MASTER B"));
        assertThat(b.heard())
                .containsSubsequence("JOINED C", "READY C", "PLANNED_SHUTDOWN C", "SUSPECTED A", "FAILED A", "MASTER B")
                .contains("JOINED A", "READY A", "MASTER A")
                .doesNotContain("SUSPECTED C", "FAILED C")
                .doesNotHaveDuplicates();
        eventually().untilAsserted(() -> assertThat(notifications)
                .extracting(it -> it.getType() + " " + it.getUserData())
                .containsSubsequence(
                        "trunkline.member.ready C",
                        "trunkline.member.planned-shutdown C",
                        "trunkline.member.failed A"));
        assertThat(b.stackAttribute("Master")).isEqualTo("B");
    }

    @Test
    void aMemberIsReadyOnlyOnceItsStateHasArrived() throws Exception {
        try (var gate = new Gate()) {
            new Tally().start(a, "sum");
            new Tally() {
                @Override
                public void setState(InputStream in) {
                    gate.pass();
                }
            }.open(b, "sum").channel.connect();
            gate.awaitReached();
            eventually().until(() -> a.heard().contains("JOINED B"));
            assertThat(a.heard()).doesNotContain("READY B");
            gate.open();
            eventually().until(() -> a.heard().contains("READY B"));
        }
    }

    @Test
    void aSpectatorMayBeMasterButHostsNothingAndIsNoFailure() throws Exception {
        a.factory.setRole("spectator");
        var onlooker = new Recorder();
        MuxChannel watching = a.connect("sum", onlooker);
        Tally host = new Tally().start(b, "sum");
        assertThat(b.stackAttribute("Master")).isEqualTo("A");
        assertThat((String[]) b.stackAttribute("Spectators")).containsExactly("A");
        assertThat(host.hosts()).containsExactly("B");
        eventually().untilAsserted(() -> assertThat(onlooker.hosts()).containsExactly("B"));
        assertThatThrownBy(() -> watching.send(text(null, 1))).hasMessageContaining("spectator");

        cluster.crash(a);
        eventually().until(() -> b.heard().contains("SPECTATOR_LOST A"));
        assertThat(b.heard()).doesNotContain("FAILED A");
        assertThat(host.suspected).isEmpty();
    }
}
