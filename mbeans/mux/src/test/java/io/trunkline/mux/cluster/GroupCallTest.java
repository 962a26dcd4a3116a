package io.trunkline.mux.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.MuxChannel;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jgroups.Message;
import org.jgroups.blocks.MethodCall;
import org.jgroups.blocks.RequestOptions;
import org.jgroups.blocks.RpcDispatcher;
import org.jgroups.util.RspList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GroupCallTest {
    private static final RequestOptions FOR_EVER = RequestOptions.SYNC().timeout(0);

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");
    private final Member c = cluster.add("C");

    /** What the dispatchers call. */
    public record Answerer(Callable<String> logic) {
        public String answer() throws Exception {
            return logic.call();
        }
    }

    private static RpcDispatcher serve(Member member, Callable<String> logic) throws Exception {
        MuxChannel channel = member.open("calls", null);
        var dispatcher = new RpcDispatcher(channel, new Answerer(logic));
        channel.connect();
        return dispatcher;
    }

    private static RspList<String> callAll(RpcDispatcher caller) throws Exception {
        return caller.callRemoteMethods(null, new MethodCall(Answerer.class.getMethod("answer")), FOR_EVER);
    }

    @Test
    void aCallGoesToTheServiceViewAlone() throws Exception {
        serve(a, () -> "here");
        b.connect("other", new Recorder());
        RpcDispatcher caller = serve(c, () -> "here");
        RspList<String> answers = callAll(caller);
        assertThat(answers.keySet()).containsExactlyInAnyOrder(a.address(), c.address());
        assertThat(answers.getResults()).containsExactly("here", "here");
        assertThat(caller.<String>callRemoteMethod(
                        a.address(), new MethodCall(Answerer.class.getMethod("answer")), FOR_EVER))
                .isEqualTo("here");
    }

    @Test
    void aCallStopsWaitingForAHostThatIsUndeployedMidCall() throws Exception {
        try (var gate = new Gate()) {
            RpcDispatcher stuck = serve(a, () -> {
                gate.pass();
                return "too late";
            });
            a.connect("other", new Recorder());
            b.connect("other", new Recorder());
            RpcDispatcher caller = serve(c, () -> "here");
            Future<RspList<String>> call = cluster.inBackground(() -> callAll(caller));
            gate.awaitReached();
            cluster.inBackground(() -> stuck.getChannel().disconnect());
            RspList<String> answers = call.get();
            assertThat(answers.getResults()).containsExactly("here");
            assertThat(answers.get(a.address()).wasSuspected()).isTrue();
        }
    }

    @Test
    void aCallMadeFromACallbackGetsItsAnswer() throws Exception {
        serve(a, () -> "here");
        var nested = new CompletableFuture<RpcDispatcher>();
        nested.complete(serve(b, () -> {
            return "asked: "
                    + nested.get()
                            .callRemoteMethod(
                                    a.address(), new MethodCall(Answerer.class.getMethod("answer")), FOR_EVER);
        }));
        assertThat(callAll(serve(c, () -> "here")).getResults())
                .containsExactlyInAnyOrder("here", "here", "asked: here");
    }

    @Test
    void theCalleesExceptionReachesTheCaller() throws Exception {
        serve(a, () -> {
            throw new IllegalArgumentException("no such order");
        });
        assertThat(callAll(serve(b, () -> "here")).get(a.address()).getException())
                .hasMessageContaining("no such order");
    }

    @Test
    void anOutOfBandCallFromACallbackReachesItsOwnMemberToo() throws Exception {
        var caller = new CompletableFuture<RpcDispatcher>();
        var outer = new AtomicBoolean(true);
        var answer = new MethodCall(Answerer.class.getMethod("answer"));
        RequestOptions outOfBand = RequestOptions.SYNC().timeout(0).flags(Message.Flag.OOB);
        caller.complete(serve(
                a,
                () -> outer.getAndSet(false)
                        ? caller.get()
                                .callRemoteMethods(null, answer, outOfBand)
                                .getResults()
                                .toString()
                        : "inner"));
        assertThat(callAll(caller.get()).getResults()).containsExactly("[inner]");
    }
}
