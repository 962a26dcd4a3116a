package io.trunkline.it.apps;

import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import org.jgroups.blocks.MethodCall;
import org.jgroups.blocks.RequestOptions;
import org.jgroups.blocks.RpcDispatcher;

/** Makes group calls on an ordered service. */
public class Turnstile implements TurnstileMBean {
    private final RpcDispatcher dispatcher;
    private int visitors;

    @Inject
    public Turnstile(@Multiplexed(id = "turnstile", ordered = true) MuxChannel channel) {
        dispatcher = new RpcDispatcher(channel, this);
    }

    public void start() throws Exception {
        dispatcher.getChannel().connect("turnstile");
    }

    @Override
    public int[] admit() throws Exception {
        var call = new MethodCall(Turnstile.class.getMethod("count"));
        return dispatcher
                .<Integer>callRemoteMethods(null, call, RequestOptions.SYNC().timeout(60_000))
                .getResults()
                .stream()
                .mapToInt(Integer::intValue)
                .toArray();
    }

    public int count() {
        return ++visitors;
    }
}
