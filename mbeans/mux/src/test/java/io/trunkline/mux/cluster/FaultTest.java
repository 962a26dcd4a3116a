package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static io.trunkline.mux.cluster.Recorder.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.MuxChannel;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FaultTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");
    private final Member c = cluster.add("C");

    private static void addMegabytes(Tally writer, int megabytes) throws Exception {
        for (int i = 0; i < 1_000 * megabytes; i++) {
            writer.channel.send(text(null, "1" + " ".repeat(1_000)));
        }
    }

    @Test
    void survivorsDeliverTheSameMessagesFromADeadSenderBeforeTheViewWithoutIt() throws Exception {
        var atA = new Recorder();
        var atB = new Recorder();
        a.connect("orders", atA);
        b.connect("orders", atB);
        MuxChannel sender = c.connect("orders", new Recorder());
        b.ignore(List.of(c));
        for (int i = 0; i < 100; i++) {
            sender.send(text(null, i));
        }
        eventually().until(() -> atA.size() == 100);
        assertThat(atB.log()).isEmpty();
        cluster.crash(c);
        eventually().until(() -> atB.hosts().equals(List.of("A", "B")));
        assertThat(atB.log()).isEqualTo(atA.log());
    }

    @Test
    void aSilentMemberHoldsNoCreditAndCatchesUpWithNothingLost() throws Exception {
        Tally writer = new Tally().start(a, "sum");
        Tally healthy = new Tally().start(b, "sum");
        Tally sleeper = new Tally().start(c, "sum");
        cluster.silence(c);
        addMegabytes(writer, 10);
        healthy.await(10_000);
        assertThat(sleeper.sum).hasValue(0);
        cluster.heal();
        assertThat(sleeper.await(10_000).installs).hasValue(1);
        eventually().until(() -> a.stackAttribute("RetainedBytes").equals(0L));
    }

    @Test
    void aSilentMemberIsEvictedAtTheCapThenRejoinsAndFetchesState() throws Exception {
        a.factory.setRetentionBytes(6 << 20);
        Tally writer = new Tally().start(a, "sum");
        new Tally().start(b, "sum");
        Tally sleeper = new Tally().start(c, "sum");
        cluster.silence(c);
        addMegabytes(writer, 10);
        eventually().until(() -> a.clusterView().size() == 2);
        assertThat((String) a.serviceAttribute("sum", "LastProblem")).contains("C is silent", "excluded");
        writer.await(10_000);
        cluster.heal();
        sleeper.await(10_000);
        eventually().until(() -> sleeper.channel.isReady() && sleeper.installs.get() == 2);
    }

    @Test
    void aFlushSurvivesTheDeathOfItsProvider() throws Exception {
        try (var gate = new Gate()) {
            var doomed = new AtomicBoolean();
            new Tally() {
                @Override
                public void getState(OutputStream out) throws Exception {
                    if (doomed.get()) {
                        gate.pass();
                    }
                    super.getState(out);
                }
            }.start(a, "sum").add(5).await(5);
            new Tally().start(b, "sum");
            doomed.set(true);
            Tally joiner = new Tally().open(c, "sum");
            joiner.channel.connect();
            gate.awaitReached();
            cluster.crash(a);
            joiner.await(5);
            assertThat(c.stackAttribute("FlushRounds")).isEqualTo(1L);
        }
    }
}
