package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.PATIENCE;
import static io.trunkline.mux.cluster.Cluster.eventually;
import static io.trunkline.mux.cluster.Recorder.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.MuxChannel;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jgroups.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StopTheWorldTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");

    @Test
    void everyHostBlocksOnceAtTheSamePointAndNothingArrivesUntilItUnblocks() throws Exception {
        var atA = new Recorder();
        var atB = new Recorder();
        var idle = new Recorder();
        MuxChannel initiator = a.connect("orders", atA);
        MuxChannel sender = b.connect("orders", atB);
        b.connect("idle", idle);
        var stop = new AtomicBoolean();
        Future<Integer> sending = cluster.inBackground(() -> {
            int sent = 0;
            for (; !stop.get() && sent < 2_000_000; sent++) {
                sender.send(text(null, sent));
            }
            return sent;
        });
        eventually().until(() -> atA.size() > 1_000);

        assertThat(initiator.startFlush(PATIENCE.toMillis())).isTrue();
        List<String> whenQuiet = atA.log();
        assertThat(whenQuiet).endsWith("block").isEqualTo(atB.log());
        assertThat(sender.startFlush(PATIENCE.toMillis())).isFalse();
        stop.set(true);
        initiator.stopFlush();

        int sent = sending.get();
        eventually().until(() -> atA.size() == sent + 2 && idle.size() == 2);
        assertThat(atA.log().get(whenQuiet.size())).isEqualTo("unblock");
        assertThat(idle.log()).containsExactly("block", "unblock");
    }

    @Test
    void theLeaseOfASilentInitiatorRunsOut() throws Exception {
        var atB = new Recorder();
        a.connect("orders", new Recorder());
        MuxChannel sender = b.connect("orders", atB);
        assertThat(a.server.invoke(
                        a.stackName(), "startFlush", new Object[] {PATIENCE.toMillis()}, new String[] {"long"}))
                .isEqualTo(true);
        cluster.silence(a);
        sender.send(text(null, "after"));
        eventually().untilAsserted(() -> assertThat(atB.log()).containsExactly("block", "unblock", "B:after"));
    }

    @Test
    void aFlushThatCannotDrainGivesUpAndLetsTrafficFlow() throws Exception {
        try (var gate = new Gate()) {
            var atA = new Recorder();
            MuxChannel initiator = a.connect("orders", atA);
            b.connect("orders", new Recorder() {
                @Override
                public void receive(Message message) {
                    gate.pass();
                }
            });
            initiator.send(text(null, "first"));
            gate.awaitReached();
            assertThat(initiator.startFlush(300)).isFalse();
            initiator.send(text(null, "second"));
            eventually().untilAsserted(() -> assertThat(atA.log()).containsExactly("A:first", "A:second"));
        }
    }

    @Test
    void closingTheInitiatorEndsItsFlush() throws Exception {
        var atB = new Recorder();
        a.connect("orders", new Recorder());
        b.connect("orders", atB);
        MuxChannel initiator = a.connect("admin", new Recorder());
        assertThat(initiator.startFlush(PATIENCE.toMillis())).isTrue();
        initiator.close();
        eventually().untilAsserted(() -> assertThat(atB.log()).containsExactly("block", "unblock"));
    }
}
