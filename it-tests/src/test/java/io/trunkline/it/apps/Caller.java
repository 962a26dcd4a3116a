package io.trunkline.it.apps;

import java.util.concurrent.atomic.AtomicInteger;
import org.jgroups.BytesMessage;
import org.jgroups.Message;
import org.jgroups.blocks.MessageDispatcher;
import org.jgroups.blocks.RequestHandler;
import org.jgroups.blocks.RequestOptions;
import org.jgroups.blocks.Response;

/** Makes group calls that only an answer or a view change can end. A silent host takes a call and never answers. */
public class Caller extends ServiceApp implements CallerMBean, RequestHandler {
    private final AtomicInteger callsReceived = new AtomicInteger();
    private volatile boolean silent;
    private MessageDispatcher dispatcher;

    @Override
    protected void prepare() {
        dispatcher = new MessageDispatcher(channel, this).asyncDispatching(true);
    }

    @Override
    public String[] callAll() throws Exception {
        return dispatcher
                .<String>castMessage(
                        null,
                        new BytesMessage(null, new byte[1]),
                        RequestOptions.SYNC().timeout(0))
                .getResults()
                .toArray(String[]::new);
    }

    @Override
    public void setSilent(boolean silent) {
        this.silent = silent;
    }

    @Override
    public int getCallsReceived() {
        return callsReceived.get();
    }

    @Override
    public Object handle(Message request) {
        return channel.getAddress().toString();
    }

    @Override
    public void handle(Message request, Response response) {
        callsReceived.incrementAndGet();
        if (!silent) {
            response.send(handle(request), false);
        }
    }
}
