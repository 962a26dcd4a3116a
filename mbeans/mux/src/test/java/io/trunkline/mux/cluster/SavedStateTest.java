package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.MuxReceiver;
import io.trunkline.mux.internal.runtime.Multiplexer;
import io.trunkline.mux.internal.runtime.StackFacade;
import io.trunkline.mux.spi.SavedStates;
import io.trunkline.mux.spi.SavedStates.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jgroups.Message;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SavedStateTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");
    private final Member c = cluster.add("C");
    private final List<Member> all = List.of(a, b, c);

    @BeforeEach
    void giveEachADirectory(@TempDir Path directory) {
        all.forEach(member -> member.factory.setStateDirectory(
                directory.resolve(member.factory.getNodeName()).toString()));
    }

    /** Members that close later would save into a directory that is being removed. */
    @AfterEach
    void closeAll() {
        all.forEach(Member::close);
    }

    private static SavedStates files(Member member) {
        return new SavedStates(Path.of(member.factory.getStateDirectory()));
    }

    private static List<Kind> kinds(Member member) throws IOException {
        return files(member).list().stream().map(SavedStates.Entry::kind).toList();
    }

    private void keepTheGroupUp() throws Exception {
        for (Member member : all) {
            member.connect("base", new Recorder());
        }
    }

    @Test
    void aLoneHostResumesWithItsLastMessagesAfterItsFactoryRestarts() throws Exception {
        Tally first = new Tally().start(a, "sum");
        for (int i = 0; i < 20_000; i++) {
            first.add(1);
        }
        a.factory.stop();
        a.factory.start();

        assertThat(new Tally().start(a, "sum").sum).hasValue(20_000);
        assertThat(a.stackAttribute("Saves")).isEqualTo(1L);
        assertThat(a.history()).contains("saved", "resumed");
    }

    @Test
    void onlyTheLastHostSavesAndTheOthersGetItWhenTheyStartFirst() throws Exception {
        keepTheGroupUp();
        Tally early = new Tally().start(a, "sum");
        Tally last = new Tally().start(b, "sum");
        early.add(5).channel.close();
        last.add(70).channel.close();
        assertThat(kinds(a)).containsExactly(Kind.HANDOVER);
        assertThat(kinds(b)).containsExactly(Kind.STATE);

        early = new Tally().open(a, "sum");
        early.channel.connect();
        early.add(100);
        assertThat(early.channel.isReady())
                .as("it waits a while for the host that stayed")
                .isFalse();

        new Tally().start(b, "sum").await(175);
        early.await(175);
    }

    @Test
    void hostsThatCloseTogetherUnderLoadLoseNothing() throws Exception {
        keepTheGroupUp();
        for (int round = 0; round < 6; round++) {
            List<Tally> hosts = new ArrayList<>();
            for (Member member : all) {
                hosts.add(new Tally().open(member, "sum"));
            }
            for (Tally host : hosts) {
                host.channel.connect();
            }
            for (Tally host : hosts) {
                host.await(round * 3_000L);
            }
            List<Future<Tally>> closing = hosts.stream()
                    .map(host -> cluster.inBackground(() -> {
                        for (int i = 0; i < 1_000; i++) {
                            host.add(1);
                        }
                        host.channel.close();
                        return host;
                    }))
                    .toList();
            for (Future<Tally> closed : closing) {
                closed.get();
            }
        }
    }

    @Test
    void aStateSavedDuringAPartitionJoinsTheOneThatWentOn() throws Exception {
        keepTheGroupUp();
        Tally apart = new Tally().start(a, "sum");
        Tally others = new Tally().start(b, "sum").add(1).await(1);
        cluster.partition(a);
        apart.add(20).channel.close();
        others.add(300).await(301);
        cluster.heal();

        new Tally().start(a, "sum").await(321);
        others.await(321);
    }

    @Test
    void anApplicationMayClearItsStateOnceItHasPreparedToClose() throws Exception {
        Tally first = new Tally().start(a, "sum").add(5);
        first.channel.prepareToClose();
        first.sum.set(0);
        first.add(2).await(2).channel.close();

        assertThat(new Tally().start(a, "sum").sum).hasValue(7);
    }

    @Test
    void anApplicationMayConnectAndCloseWhileItHoldsItsOwnLock() throws Exception {
        class Locking extends Tally {
            @Override
            public synchronized void getState(OutputStream out) throws Exception {
                super.getState(out);
            }

            @Override
            public synchronized void setState(InputStream in) throws Exception {
                super.setState(in);
            }
        }
        Tally first = new Locking().start(a, "sum").add(5).await(5);
        synchronized (first) {
            Thread.currentThread().interrupt();
            first.channel.close();
            Thread.interrupted();
            first.sum.set(0);
        }
        Tally second = new Locking().open(a, "sum");
        synchronized (second) {
            second.channel.connect();
        }
        assertThat(second.sum).hasValue(5);
    }

    @Test
    void aCallbackMayCloseItsOwnChannel() throws Exception {
        a.connect("base", new Recorder());
        Tally first = new Tally() {
            @Override
            public void receive(Message message) {
                channel.close();
                super.receive(message);
            }
        }.start(a, "sum").add(5);
        eventually().until(() -> first.sum.get() == 5);

        assertThat(new Tally().start(a, "sum").sum).hasValue(5);
    }

    @Test
    void aServiceThatOnlyCallsGetStateResumesToo() throws Exception {
        for (long expected = 0; expected <= 10; expected += 5) {
            var host = new Tally();
            host.channel = a.connect("sum", host).getState(null, 0);
            assertThat(host.sum).hasValue(expected);
            a.factory.restartStack(Cluster.STACK);
            host.add(5).channel.close();
        }
    }

    @Test
    void aStateThatTheApplicationCannotReadFailsTheConnectAndIsKept() throws Exception {
        new Tally().start(a, "sum").add(5).channel.close();
        Tally newer = new Tally() {
            @Override
            public void setState(InputStream in) throws IOException {
                throw new IOException("another layout");
            }
        }.open(a, "sum");

        assertThatThrownBy(newer.channel::connect)
                .hasMessageContainingAll("another layout", a.factory.getStateDirectory(), "state forget sum");
        newer.channel.close();

        Tally older = new Tally().start(a, "sum");
        assertThat(older.sum).hasValue(5);
        older.channel.close();
        files(a).forget(files(a).of("sum"));
        assertThat(new Tally().start(a, "sum").sum).hasValue(0);
    }

    /** The snapshot holds 5, and a batch that adds 2 goes with it. Node B stayed when this one left again. */
    @Test
    void theFilesOfVersionOneAreRead() throws Exception {
        Path directory = Files.createDirectories(files(a).directory());
        for (SavedStates.Entry entry : new SavedStates(Path.of("src/test/resources/saved-state-1")).list()) {
            Files.copy(entry.file(), directory.resolve(entry.file().getFileName()));
        }
        assertThat(kinds(a)).containsExactly(Kind.STATE, Kind.HANDOVER);

        assertThat(new Tally().start(a, "sum").sum).hasValue(7);
        assertThat((String[]) a.serviceAttribute("sum", "MissingHosts")).containsExactly("B");
    }

    @ParameterizedTest
    @CsvSource({"0, not a saved state", "11, format version", "-6, checksum"})
    void aDamagedFileIsNamedAndKept(int offset, String cause) throws Exception {
        new Tally().start(a, "../a sum/").add(5).channel.close();
        Path file = files(a).list().get(0).file();
        byte[] bytes = Files.readAllBytes(file);
        bytes[Math.floorMod(offset, bytes.length)] ^= 2;
        Files.write(file, bytes);

        assertThatThrownBy(new Tally().open(a, "../a sum/").channel::connect)
                .hasMessageContainingAll(file.toString(), cause);

        assertThat(file).hasBinaryContent(bytes);
        assertThat(files(a).of("../a sum/")).hasSize(1);
    }

    @Test
    void aFailedSaveIsReportedAndKeepsTheEarlierStateAndTheUpdatesSince() throws Exception {
        new Tally().start(a, "sum").add(5).channel.close();
        new Tally() {
            @Override
            public void getState(OutputStream out) throws IOException {
                throw new IOException("not now");
            }
        }.start(a, "sum").add(1).channel.close();

        assertThat(a.history()).contains("not-saved");
        assertThat(new Tally().start(a, "sum").sum).hasValue(6);
    }

    @Test
    void aServiceIsToldOfARestartBeforeTheOthersMoveOn() throws Exception {
        var other = new Tally();
        List<String> told = new CopyOnWriteArrayList<>();
        class Master extends Tally implements MuxReceiver {
            @Override
            public void suspended(String reason) {
                told.add(reason + " " + channel.isReady() + " " + other.hosts());
            }

            @Override
            public void resumed() {
                told.add("resumed " + channel.isReady() + " " + sum);
            }
        }
        new Master().start(a, "sum").add(5);
        other.start(b, "sum");

        a.factory.restartStack(Cluster.STACK);

        eventually().untilAsserted(() -> assertThat(told)
                .containsExactly("stack 'test' is restarting false [A, B]", "resumed true 5"));
    }

    @Test
    void aRestartOfTheStackGoesOnWithTheStateInMemoryAlthoughItCannotBeSaved() throws Exception {
        Tally host = new Tally() {
            @Override
            public void getState(OutputStream out) throws IOException {
                throw new IOException("not now");
            }
        }.start(a, "sum").add(5);

        a.factory.restartStack(Cluster.STACK);
        host.channel.disconnect();
        host.channel.connect().awaitReady(Cluster.PATIENCE);

        assertThat(host.add(1).await(6).installs).hasValue(0);
    }

    @Test
    void withoutADirectoryARestartOfTheStackStillKeepsThePartitionsUpdates() throws Exception {
        all.forEach(member -> member.factory.setStateDirectory(""));
        Tally others = new Tally().start(a, "sum");
        Tally apart = new Tally().start(b, "sum");
        cluster.partition(b);
        apart.add(20);
        others.add(300);

        a.hearAll();
        b.factory.restartStack(Cluster.STACK);

        apart.await(320);
        others.await(320);
    }

    @Test
    void aSnapshotThatCannotBeTakenBeforeTheStateIsClearedIsNotSaved() throws Exception {
        a.factory.setTransferTimeoutMillis(200);
        new Tally().start(a, "sum").add(5).channel.close();
        try (var gate = new Gate()) {
            Tally stuck = new Tally() {
                @Override
                public void getState(OutputStream out) throws Exception {
                    gate.pass();
                    super.getState(out);
                }
            }.start(a, "sum");
            stuck.channel.prepareToClose();
            stuck.sum.set(0);
            gate.open();
            stuck.channel.close();
        }

        assertThat(a.history()).contains("not-saved");
        assertThat(new Tally().start(a, "sum").sum).hasValue(5);
    }

    @Test
    void updatesFromBeforeTheFirstGetStateAreReplayedIntoTheSavedState() throws Exception {
        new Tally().start(a, "sum").add(5).channel.close();
        var host = new Tally();
        host.channel = a.connect("sum", host);
        host.add(30).await(30).channel.getState(null, 0);

        assertThat(host.sum).hasValue(35);
    }

    @Test
    void aHostThatNeverAsksForStateStillGivesItsOwnToOneThatSaved() throws Exception {
        var source = new Tally();
        source.channel = a.connect("sum", source);
        new Tally().start(b, "sum").add(5).channel.close();
        source.add(30).await(35);

        assertThat(new Tally().start(b, "sum").sum).hasValue(35);
    }

    /** The test holds the protocol's lock, so the connect stops just before it has opened the service. */
    @Test
    void aSendDuringAConnectIsRefusedOrCounted() throws Exception {
        a.connect("base", new Recorder());
        Tally host = new Tally().open(a, "sum");
        Field field = StackFacade.class.getDeclaredField("multiplexer");
        field.setAccessible(true);
        var connecting = new FutureTask<MuxChannel>(host.channel::connect);
        var thread = new Thread(connecting);

        boolean accepted = ((Multiplexer) field.get(host.channel))
                .read(
                        unused -> {
                            thread.start();
                            eventually().until(() -> Arrays.toString(thread.getStackTrace())
                                    .contains("SharedChannel.runLocked"));
                            return catchThrowable(() -> host.add(1)) == null;
                        },
                        false);

        connecting.get();
        host.add(10).await(accepted ? 11 : 10);
    }
}
