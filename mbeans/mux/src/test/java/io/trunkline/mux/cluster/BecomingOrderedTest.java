package io.trunkline.mux.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.spi.SavedStates;
import io.trunkline.mux.spi.SavedStates.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A service that has a state gets {@code ordered = true}. */
class BecomingOrderedTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final MemoryLogs logs = new MemoryLogs();
    private final Member a = logs.serve(cluster.add("A"));
    private final Member b = logs.serve(cluster.add("B"));

    @BeforeEach
    void giveEachADirectory(@TempDir Path directory) throws Exception {
        for (Member member : List.of(a, b)) {
            member.factory.setStateDirectory(
                    directory.resolve(member.factory.getNodeName()).toString());
        }
        a.connect("base", new Recorder());
    }

    /** Members that close later would save into a directory that is being removed. */
    @AfterEach
    void closeAll() {
        b.close();
        a.close();
    }

    private static List<Kind> kinds(Member member) throws IOException {
        return new SavedStates(Path.of(member.factory.getStateDirectory()))
                .list().stream().map(SavedStates.Entry::kind).toList();
    }

    @Test
    void theLogBeginsWithTheSavedSnapshotAndItsBatches() throws Exception {
        Tally ordinary = new Tally().start(a, "sum").add(5).await(5);
        ordinary.channel.prepareToClose();
        ordinary.add(70).channel.close();

        assertThat(new OrderedTally().start(a).sum).hasValue(75);
        assertThat(new OrderedTally().start(b).sum).hasValue(75);
        assertThat(kinds(a)).containsExactly(Kind.SET_ASIDE);
        assertThat(a.serviceAttribute("sum", "LastProblem")).isEqualTo("");
    }

    @Test
    void onlyTheHostWithTheLatestStateBeginsTheLog() throws Exception {
        Tally early = new Tally().start(a, "sum");
        Tally last = new Tally().start(b, "sum");
        early.add(5).channel.close();

        OrderedTally tooSoon = new OrderedTally().connect(a);
        assertThat(tooSoon.stopped.get()).contains("still runs unordered on [B]");
        tooSoon.channel.close();
        last.add(70).channel.close();
        OrderedTally outdated = new OrderedTally().connect(a);
        assertThat(outdated.stopped.get()).contains("another node has the latest state", "state forget sum");

        assertThat(new OrderedTally().start(b).sum).hasValue(75);
        outdated.channel.connect();
        outdated.await(75);
    }

    @Test
    void aSavedStateThatComesTooLateIsKeptAndReported() throws Exception {
        new Tally().start(a, "sum").add(5).channel.close();
        new OrderedTally().start(b);

        assertThat(new OrderedTally().start(a).sum).hasValue(0);
        assertThat(kinds(a)).containsExactly(Kind.SET_ASIDE);
        assertThat(a.serviceAttribute("sum", "LastProblem")).asString().contains("another host's state", ".set-aside");
    }
}
