package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static io.trunkline.mux.cluster.Recorder.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.UnknownOutcomeException;
import io.trunkline.mux.WriteRefusedException;
import io.trunkline.mux.spi.NodeServices;
import io.trunkline.mux.spi.ordered.VotersNeededException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jgroups.Message;
import org.jgroups.StateTransferException;
import org.jgroups.View;
import org.jgroups.blocks.MethodCall;
import org.jgroups.blocks.ReplicatedHashMap;
import org.jgroups.blocks.RequestOptions;
import org.jgroups.blocks.RpcDispatcher;
import org.jgroups.util.RspList;
import org.jgroups.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OrderedServiceTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final MemoryLogs logs = new MemoryLogs();
    private final Member a = logs.serve(cluster.add("A"));
    private final Member b = logs.serve(cluster.add("B"));

    @Test
    void everyHostAppliesEachMulticastAndTheSenderGetsItsResult() throws Exception {
        OrderedTally onA = new OrderedTally().start(a);
        OrderedTally onB = new OrderedTally().start(b);

        onA.add(1);
        onA.channel.send(text(null, 2).setFlag(Message.Flag.OOB, Message.Flag.NO_FC));
        onA.channel.send(text(null, 4).setFlag(Message.Flag.RSVP));
        assertThat(onA.sum).hasValue(7);
        assertThat(onB.channel.sendAndWait(text(null, 8))).isEqualTo(15L);
        assertThat(onB.channel.submit(text(null, 16)).get()).isEqualTo(31L);
        onA.channel.barrier();

        assertThat(onA.senders).isEqualTo(onB.senders).containsExactly("A", "A", "A", "B", "B");
        assertThat(onB.hosts()).containsExactly("A", "B");
        assertThat(List.of("Ordered", "Ready", "StateWanted"))
                .allSatisfy(it -> assertThat(a.serviceAttribute("sum", it)).isEqualTo(true));
        assertThat(a.serviceAttribute("sum", "MessagesSent")).isEqualTo(3L);
        assertThat(a.serviceAttribute("sum", "MessagesReceived")).isEqualTo(5L);
        assertThat(a.serviceAttribute("sum", "AppliedIndex")).isEqualTo(6L);
        assertThat(a.serviceAttribute("sum", "LastStateBytes")).isEqualTo(8L);

        onA.channel.prepareToClose();
        onA.channel.close();
        assertThat(logs.hosts.get(0)).matches(host -> host.retired && host.ended);
        assertThat(new OrderedTally().start(a).sum).hasValue(31);
    }

    @Test
    void aStateThatWasClearedAtAStopComesBackWithTheNextConnect() throws Exception {
        OrderedTally tally = new OrderedTally().start(a);
        tally.channel.sendAndWait(text(null, 5));
        tally.channel.prepareToClose();
        tally.sum.set(0);
        tally.channel.disconnect();

        assertThat(tally.channel.connect().sendAndWait(text(null, 1))).isEqualTo(6L);
    }

    @Test
    void withoutVotersItJoinsNothing() throws Exception {
        a.factory.provideOrderedLogs(Optional::empty);
        MuxChannel channel = a.open("sum", new Recorder()).registerForOrder();

        assertThatThrownBy(channel::connect)
                .isInstanceOf(VotersNeededException.class)
                .hasMessageContainingAll("'sum'", "--voters");
        assertThat(a.stackAttribute("Connected")).isEqualTo(false);

        logs.serve(a);
        assertThat(channel.connect().awaitReady(Cluster.PATIENCE)).isTrue();
    }

    @Test
    void theStoredFormIsFixed() throws Exception {
        MuxChannel channel = a.open("sum", new Recorder()).registerForOrder();
        channel.addAddressGenerator(() -> new UUID(1, 2));
        channel.connect().send(text(null, "hi"));
        channel.send(text(null, "hi").setFlag(Message.Flag.OOB));

        assertThat(logs.entries("sum"))
                .map(it -> HexFormat.of().formatHex(it.origin()) + " "
                        + HexFormat.of().formatHex(it.records()))
                .containsExactly(
                        "010200000000000000020000000000000001000141 000000086869",
                        "010200000000000000020000000000000001000141 000000390000000000010000000000026869");
    }

    @Test
    void aDepartedSenderKeepsItsNameAndAnUnknownFormatStopsTheHost() throws Exception {
        OrderedTally tally = new OrderedTally().start(a);
        byte[] five = HexFormat.of().parseHex("0000000435");

        logs.add(
                "sum",
                new MemoryLogs.Entry(
                        null, HexFormat.of().parseHex("01020000000000000007000000000000000700015a"), five, null));
        logs.add("sum", new MemoryLogs.Entry(null, new byte[] {2}, five, null));

        assertThat(tally.stopped.get()).contains("in format 2", "run the release that wrote them");
        assertThat(tally.senders).containsExactly("Z");
    }

    @Test
    void aReceiverThatThrowsStopsItsHostUntilItConnectsAgain() throws Exception {
        var broken = new AtomicBoolean(true);
        OrderedTally healthy = new OrderedTally().start(a);
        OrderedTally failing = new OrderedTally() {
            @Override
            public Object apply(Message message) {
                if (broken.get()) {
                    throw new IllegalStateException("out of order");
                }
                return super.apply(message);
            }
        }.start(b);

        Throwable unknown = catchThrowable(() -> failing.channel.sendAndWait(text(null, 3)));
        assertThat(unknown).isInstanceOf(UnknownOutcomeException.class);
        assertThat(unknown.getStackTrace()).anyMatch(it -> it.getMethodName().equals("sendAndWait"));
        assertThat(failing.stopped.get()).contains("out of order");
        assertThat(failing.channel.isConnected()).isFalse();
        assertThat(List.of("StopReason", "LastProblem"))
                .allSatisfy(it ->
                        assertThat(b.serviceAttribute("sum", it)).asString().contains("out of order"));
        assertThatThrownBy(() -> failing.add(1))
                .isInstanceOf(WriteRefusedException.class)
                .hasMessageContaining("out of order");
        assertThat(failing.channel.submit(text(null, 1))).isCompletedExceptionally();
        assertThat(healthy.channel.sendAndWait(text(null, 4))).isEqualTo(7L);

        broken.set(false);
        failing.channel.connect();
        failing.await(7);
        assertThat(b.serviceAttribute("sum", "StopReason")).isEqualTo("");
    }

    @Test
    void misuseIsRefusedWithTheReason() throws Exception {
        var fromCallback = new CompletableFuture<Throwable>();
        MuxChannel channel = a.open("log", new Recorder()).registerForOrder();
        channel.setReceiver(new Recorder() {
            @Override
            public void receive(Message message) {
                fromCallback.complete(catchThrowable(channel::barrier));
            }
        });
        assertThatThrownBy(channel::barrier).hasMessageContaining("not connected");
        channel.connect().send(text(null, 1));
        MuxChannel ordinary = a.connect("plain", new Recorder());

        assertThat(fromCallback.get()).hasMessageContaining("call it from another thread");
        assertThatThrownBy(() -> channel.sendAndWait(text(a.address(), 1))).hasMessageContaining("only multicasts");
        assertThatThrownBy(() -> channel.getState(null, 0)).hasMessageContaining("has no state");
        assertThatThrownBy(() -> channel.send(text(null, 1).setFlag(Message.TransientFlag.DONT_LOOPBACK)))
                .hasMessageContainingAll("would differ", "DONT_LOOPBACK");
        channel.setDiscardOwnMessages(true);
        assertThatThrownBy(() -> channel.send(text(null, 1))).hasMessageContaining("setDiscardOwnMessages");
        assertThatThrownBy(() -> ordinary.sendAndWait(text(null, 1))).hasMessageContaining("registerForOrder()");
        assertThatThrownBy(ordinary::registerForOrder).hasMessageContaining("before connecting");
        assertThat(logs.entries("log")).hasSize(1);
    }

    @Test
    void aHostThatIsNotReadyGetsNoUnicastsAndSaysWhy() throws Exception {
        OrderedTally ready = new OrderedTally().start(a);
        ready.channel.sendAndWait(text(null, 1));
        logs.setOutage("no leader");
        OrderedTally waiting = new OrderedTally().connect(b);
        eventually().until(() -> ready.hosts().size() == 2);

        ready.channel.send(text(b.address(), 10));
        eventually().until(() -> b.serviceAttribute("sum", "BacklogMessages").equals(1L));
        assertThat(waiting.channel.isReady()).isFalse();
        assertThat(b.serviceAttribute("sum", "LastProblem")).isEqualTo("no leader");
        assertThatThrownBy(() -> waiting.channel.getState(null, 1))
                .isInstanceOf(StateTransferException.class)
                .hasMessageContaining("no leader");
        assertThatThrownBy(() -> ready.channel.sendAndWait(text(null, 1))).isInstanceOf(WriteRefusedException.class);
        assertThat(ready.channel.submit(text(null, 1))).isCompletedExceptionally();
        assertThat(waiting.sum).hasValue(0);

        logs.setOutage("");
        waiting.await(11);
    }

    @Test
    void theFirstViewMaySendAndACallbackMayClose() throws Exception {
        var tally = new OrderedTally() {
            @Override
            public void viewAccepted(View view) {
                channel.down(text(null, 1));
            }

            @Override
            public Object apply(Message message) {
                channel.close();
                return super.apply(message);
            }
        };
        tally.channel = a.open("sum", tally).registerForOrder();
        tally.channel.connect();

        assertThat(tally.await(1).channel.isClosed()).isTrue();
    }

    @Test
    void aRestartOfTheStackKeepsTheLog() throws Exception {
        OrderedTally tally = new OrderedTally().start(a);
        tally.add(1);

        a.factory.restartStack(Cluster.STACK);

        assertThat(tally.channel.sendAndWait(text(null, 2))).isEqualTo(3L);
        assertThat(tally.installs).hasValue(1);
        assertThat(logs.hosts).hasSize(1);
        assertThat(logs.entries("sum").get(1).origin())
                .isNotEqualTo(logs.entries("sum").get(0).origin());
    }

    /** The server of a group call. */
    public static final class Calls {
        public int twice(int value) {
            return 2 * value;
        }

        public Object unsendable() {
            return new Object();
        }

        public void refuse() {
            throw new IllegalArgumentException("sold out");
        }

        public void crash() {
            throw new NoClassDefFoundError("shop/Order");
        }
    }

    @Test
    void aMethodsExceptionIsItsAnswerButAnErrorStopsTheHost() throws Exception {
        MuxChannel channel = a.open("errors", null).registerForOrder();
        RequestOptions options = RequestOptions.SYNC().timeout(Cluster.PATIENCE.toMillis());
        try (var caller = new RpcDispatcher(channel, new Calls())) {
            channel.connect();
            var refuse = new MethodCall(Calls.class.getMethod("refuse"));
            for (int call = 0; call < 2; call++) {
                assertThat(caller.callRemoteMethods(null, refuse, options).values())
                        .singleElement()
                        .matches(it -> it.hasException());
            }

            caller.callRemoteMethodsWithFuture(null, new MethodCall(Calls.class.getMethod("crash")), options);

            eventually().until(() -> !channel.isConnected());
            assertThatThrownBy(() -> channel.send(null, new byte[1])).hasMessageContaining("shop/Order");
        }
    }

    @Test
    void groupCallsAreAnsweredByEveryHost() throws Exception {
        MuxChannel onA = a.open("calls", null).registerForOrder();
        MuxChannel onB = b.open("calls", null).registerForOrder();
        RequestOptions options = RequestOptions.SYNC().timeout(Cluster.PATIENCE.toMillis());
        var twice = new MethodCall(Calls.class.getMethod("twice", int.class), 21);
        try (var other = new RpcDispatcher(onA, new Calls());
                var caller = new RpcDispatcher(onB, new Calls())) {
            other.getChannel().connect("calls");
            onB.connect();

            RspList<Object> failed =
                    caller.callRemoteMethods(null, new MethodCall(Calls.class.getMethod("unsendable")), options);
            assertThat(failed.values()).hasSize(2).allMatch(it -> it.hasException());
            assertThat(caller.callRemoteMethods(null, twice, options).getResults())
                    .containsExactly(42, 42);
            assertThat(logs.entries("calls")).hasSize(2);
            onA.prepareToClose();
            assertThat(caller.callRemoteMethods(null, twice, options)
                            .get(a.address())
                            .getException())
                    .hasMessageContaining("is stopping");
            assertThatThrownBy(() -> caller.callRemoteMethods(null, twice, options.exclusionList(a.address())))
                    .hasMessageContaining("exclusion list");
        }
    }

    @Test
    void aReplicatedHashMapIsDurableWhetherItIsMadeBeforeOrAfterTheConnect() throws Exception {
        MuxChannel first = a.open("map", null).registerForOrder().connect();
        try (var map = new ReplicatedHashMap<String, Integer>(first)) {
            map.start(0);
            map.setBlockingUpdates(true);
            map.put("pears", 3);
        }

        MuxChannel second = a.open("map", null).registerForOrder();
        try (var map = new ReplicatedHashMap<String, Integer>(second)) {
            second.connect();
            map.start(0);
            assertThat(map).containsEntry("pears", 3);
        }

        MuxChannel third = a.open("map", null).registerForOrder().connect();
        eventually().until(() -> !third.isConnected());
        try (var map = new ReplicatedHashMap<String, Integer>(third)) {
            map.start(0);
            map.setBlockingUpdates(true);
            map.put("plums", 4);
            assertThat(map).containsOnlyKeys("pears", "plums");
        }
    }

    @Test
    void theMulticastsOfAnUnorderedHostAreDroppedAndReported() throws Exception {
        OrderedTally ordered = new OrderedTally().start(a);
        MuxChannel unordered = b.connect("sum", new Recorder());

        unordered.send(text(null, 5));

        eventually().until(() -> a.serviceAttribute("sum", "UnorderedMessagesDropped")
                .equals(1L));
        assertThat(a.serviceAttribute("sum", "LastProblem"))
                .asString()
                .contains("B runs this service unordered", "another id");
        assertThat(ordered.channel.sendAndWait(text(null, 1))).isEqualTo(1L);
    }

    @Test
    void aSequencerOrdersTheServicesThatConnectWhileTheStackRunsWithIt() throws Exception {
        cluster.topProtocols = "<SEQUENCER/>";
        MuxChannel early = a.connect("early", new Recorder());
        assertThat(early.isOrdered()).isTrue();
        assertThat(a.connect(NodeServices.DIRECTORY, new Recorder()).isOrdered())
                .isFalse();

        Path file = Path.of(a.factory.getMultiplexerConfig());
        Files.writeString(file, Files.readString(file).replace("<SEQUENCER/>", ""));
        assertThat(a.factory.config()).contains("total order removed", "Pending restart");
        assertThat(a.connect("before", new Recorder()).isOrdered()).isTrue();
        a.factory.restartStack(Cluster.STACK);

        assertThat(early.sendAndWait(text(null, 1))).isNull();
        assertThat(a.serviceAttribute("early", "LastProblem")).asString().contains("stays ordered");
        assertThat(a.connect("after", new Recorder()).isOrdered()).isFalse();
    }
}
