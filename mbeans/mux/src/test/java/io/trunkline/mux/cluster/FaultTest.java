package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static io.trunkline.mux.cluster.Recorder.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.MuxChannel;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jgroups.MergeView;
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
        assertThat((String) a.serviceAttribute("sum", "LastProblem")).contains("C is silent", "evicted");
        writer.await(10_000);
        cluster.heal();
        assertThat(sleeper.await(10_000).installs).hasValue(2);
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

    @Test
    void theSmallerSideOfAMergeRefetches() throws Exception {
        Tally alone = new Tally().start(a, "sum").add(1).await(1);
        Tally many = new Tally().start(b, "sum");
        Tally other = new Tally().start(c, "sum");
        cluster.partition(a);
        alone.add(10).await(11);
        many.add(100).await(101);
        cluster.heal();
        alone.await(101).add(1_000);
        List.of(alone, many, other).forEach(host -> host.await(1_101));
        assertThat(many.installs).hasValue(1);
    }

    @Test
    void emptyNewcomersNeverOverwriteRealState() throws Exception {
        Tally old = new Tally().start(a, "sum").add(5).await(5);
        b.connect("base", new Recorder());
        c.connect("base", new Recorder());
        cluster.partition(a);
        List<Tally> newcomers = List.of(new Tally().start(b, "sum"), new Tally().start(c, "sum"));
        cluster.heal();
        newcomers.forEach(host -> host.await(5));
        assertThat(old.installs).hasValue(0);
    }

    @Test
    void aServiceThatMergesItselfKeepsItsState() throws Exception {
        Tally left = new Tally().start(a, "sum");
        Tally right = new Tally().start(b, "sum");
        left.channel.setMergesItself(true);
        right.channel.setMergesItself(true);
        cluster.partition(a);
        left.add(10).await(10);
        right.add(200).await(200);
        cluster.heal();
        eventually().until(() -> left.hosts().size() == 2 && right.hosts().size() == 2);
        assertThat(left.views).last().isInstanceOf(MergeView.class);
        left.add(1).await(11);
        right.await(201);
        assertThat(left.installs.get() + right.installs.get()).isEqualTo(1);
    }
}
