package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.mux.MissingHostsException;
import io.trunkline.mux.spi.SavedStates;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jgroups.MergeView;
import org.jgroups.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class PartitionTest {
    private static final int SMALL_SPOOL_BYTES = 64 << 10;

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");
    private final Member c = cluster.add("C");

    /** Adds 1 with each kilobyte, until a send is refused or the spool has been filled four times. */
    private static int flood(Tally writer) throws Exception {
        int accepted = 0;
        try {
            for (long before = writer.sum.get(); accepted < 4 * SMALL_SPOOL_BYTES / 1_000; ) {
                writer.channel.send(Recorder.text(null, "1" + " ".repeat(1_000)));
                long expected = before + ++accepted;
                Cluster.eventually().pollInterval(Duration.ofMillis(1)).until(() -> writer.sum.get() == expected);
            }
        } catch (MissingHostsException e) {
            assertThat(e).hasMessageContaining("forgetHost");
        }
        return accepted;
    }

    private void useSmallSpools(Path directory) {
        for (Member member : List.of(a, b, c)) {
            member.factory.setSpoolBytes(SMALL_SPOOL_BYTES);
            member.factory.setSpoolDirectory(directory.toString());
        }
    }

    @Test
    void bothSidesKeepTheirUpdatesAndEachMemberIsTold() throws Exception {
        Tally alone = new Tally().start(a, "sum").add(1).await(1);
        Tally many = new Tally().start(b, "sum");
        Tally other = new Tally().start(c, "sum");
        List<String> notifications = new CopyOnWriteArrayList<>();
        b.server.addNotificationListener(b.stackName(), (it, unused) -> notifications.add(it.getType()), null, null);
        cluster.partition(a);
        alone.add(5).await(6);
        many.add(700).await(701);
        eventually().untilAsserted(() -> assertThat((String[]) a.serviceAttribute("sum", "MissingHosts"))
                .containsExactly("B", "C"));

        cluster.heal();

        List.of(alone, many, other).forEach(host -> host.await(706));
        assertThat(many.installs).as("the larger side keeps its state").hasValue(1);
        for (Member member : List.of(a, b, c)) {

            assertThat((long) member.stackAttribute("Merges")).isPositive();
            assertThat((long) member.stackAttribute("Exclusions")).isPositive();
            eventually().until(() -> (long) member.stackAttribute("Replays") > 0);
            assertThat(member.history()).contains("merged", "replayed");
            eventually().until(() -> ((String[]) member.serviceAttribute("sum", "MissingHosts")).length == 0);
        }
        eventually().untilAsserted(() -> assertThat(notifications)
                .contains("trunkline.member.merged", "trunkline.state.replayed"));

        assertThat(b.serviceAttribute("sum", "MessagesReplayed")).isEqualTo(1L);
    }

    @Test
    void updatesThatDoNotCommuteStillEndAlike() throws Exception {
        class Register extends Tally {
            @Override
            public void receive(Message message) {
                sum.set(Long.parseLong(textOf(message)));
            }
        }
        Tally alone = new Register().start(a, "last");
        Tally many = new Register().start(b, "last");
        Tally other = new Register().start(c, "last");
        cluster.partition(a);
        alone.add(1).await(1);
        many.add(2).await(2);

        cluster.heal();

        eventually().until(() -> alone.installs.get() == 1 && alone.channel.isReady());
        List.of(alone, many, other).forEach(host -> host.await(1));
    }

    @Test
    void anOlderStateThatNeverHadAnUpdateDoesNotWin() throws Exception {
        Tally empty = new Tally().start(a, "sum");
        b.connect("base", new Recorder());
        c.connect("base", new Recorder());
        cluster.partition(a);
        Tally first = new Tally().start(b, "sum").add(5).await(5);
        Tally second = new Tally().start(c, "sum");

        cluster.heal();

        eventually().until(() -> empty.installs.get() == 1);
        List.of(empty, first, second).forEach(host -> host.await(5));
        assertThat(first.installs).hasValue(0);
    }

    @Test
    void newcomersThatBeganEmptyAddTheirUpdatesToTheOlderState() throws Exception {
        Tally old = new Tally().start(a, "sum").add(5).await(5);
        b.connect("base", new Recorder());
        c.connect("base", new Recorder());
        cluster.partition(a);
        List<Tally> newcomers = List.of(
                new Tally().start(b, "sum"), new Tally().start(c, "sum").add(30).await(30));

        cluster.heal();

        newcomers.forEach(host -> host.await(35));
        assertThat(old.await(35).installs).hasValue(0);
    }

    @Test
    void atTheBoundTheMajorityGoesOnAndTheMinorityRefuses(@TempDir Path directory) throws Exception {
        useSmallSpools(directory);
        Tally alone = new Tally().start(a, "sum");
        Tally many = new Tally().start(b, "sum");
        Tally other = new Tally().start(c, "sum");
        cluster.partition(a);

        int byMajority = flood(many);
        int byMinority = flood(alone);

        assertThat(byMajority).isEqualTo(4 * SMALL_SPOOL_BYTES / 1_000);
        assertThat(b.history()).contains("spool-dropped");
        assertThat(a.history()).contains("sends-refused");
        assertThatThrownBy(() -> alone.add(1))
                .isInstanceOf(MissingHostsException.class)
                .hasMessageContaining("[B, C]");
        cluster.heal();
        List.of(alone, many, other).forEach(host -> host.await(byMajority + byMinority));
        eventually().ignoreException(MissingHostsException.class).until(() -> alone.add(1) != null);
        many.await(byMajority + byMinority + 1);
    }

    @Test
    void aHostWhosePortRefusesConnectionsIsNotWaitedFor(@TempDir Path directory) throws Exception {
        useSmallSpools(directory);
        Tally survivor = new Tally().start(a, "sum");
        new Tally().start(b, "sum");
        cluster.crash(b);

        flood(survivor);

        eventually().until(() -> a.history().contains("spool-dropped"));
        eventually().ignoreException(MissingHostsException.class).until(() -> survivor.add(1) != null);
        eventually().until(() -> a.serviceAttribute("sum", "SpooledBytes").equals(0L));
    }

    @Test
    void whenBothSidesHaveForgottenEachOtherOneStateIsKeptInAFile(@TempDir Path directory) throws Exception {
        useSmallSpools(directory);
        Tally left = new Tally().start(a, "sum");
        Tally right = new Tally().start(b, "sum");
        cluster.partition(a);
        int atLeft = flood(left);
        right.add(1_000).await(1_000);
        int atRight = 1_000 + flood(right);
        assertThatThrownBy(() -> a.forgetHost("sum", "X")).hasMessageContaining("its missing hosts are [B]");
        a.forgetHost("sum", "B");
        b.forgetHost("sum", "A");
        for (Member member : List.of(a, b)) {
            eventually()
                    .until(() -> member.serviceAttribute("sum", "SpooledBytes").equals(0L));
        }

        cluster.heal();

        eventually().until(() -> left.sum.get() == right.sum.get());
        List<SavedStates.Entry> files = new SavedStates(directory).list();
        assertThat(files).singleElement().matches(it -> it.kind() == SavedStates.Kind.SET_ASIDE);
        byte[] file = Files.readAllBytes(files.get(0).file());
        long setAside = ByteBuffer.wrap(file).getLong(file.length - Integer.BYTES - Long.BYTES);
        assertThat(List.of(left.sum.get(), setAside)).containsExactlyInAnyOrder((long) atLeft, (long) atRight);
        assertThat((setAside == atLeft ? a : b).history()).contains("set-aside");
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
