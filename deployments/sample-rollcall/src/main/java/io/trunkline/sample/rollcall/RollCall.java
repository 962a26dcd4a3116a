package io.trunkline.sample.rollcall;

import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import org.jgroups.blocks.MethodCall;
import org.jgroups.blocks.RequestOptions;
import org.jgroups.blocks.RpcDispatcher;
import org.jgroups.util.RspList;

/** JGroups' own RpcDispatcher on a shared channel. A call waits for the service view, not for the whole cluster. */
public final class RollCall implements RollCallMBean {
    private static final long TIMEOUT_MILLIS = 10_000;

    /** What other nodes may call. It is a class of its own so that they cannot call {@code stop()}. */
    public static final class Answers {
        private final MuxChannel channel;

        Answers(MuxChannel channel) {
            this.channel = channel;
        }

        public String name() {
            return String.valueOf(channel.getAddress());
        }
    }

    private final MuxChannel channel;
    private final RpcDispatcher dispatcher;

    @Inject
    public RollCall(@Multiplexed(id = "rollcall") MuxChannel channel) {
        this.channel = channel;
        this.dispatcher = new RpcDispatcher(channel, new Answers(channel));
    }

    public void start() throws Exception {
        channel.connect();
    }

    public void stop() {
        channel.disconnect();
    }

    public void destroy() {
        dispatcher.stop();
    }

    @Override
    public String[] call() throws Exception {
        RspList<String> answers = dispatcher.callRemoteMethods(
                null,
                new MethodCall(Answers.class.getMethod("name")),
                RequestOptions.SYNC().timeout(TIMEOUT_MILLIS));
        return answers.getResults().stream().sorted().toArray(String[]::new);
    }
}
