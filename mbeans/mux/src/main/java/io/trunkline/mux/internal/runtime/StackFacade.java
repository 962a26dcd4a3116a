package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.MuxChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.stack.ProtocolStack;
import org.jspecify.annotations.Nullable;

/** The part of {@link JChannel} that reaches into a protocol stack, answered from the stack that services share. */
public abstract class StackFacade extends MuxChannel {
    final String id;
    final Multiplexer multiplexer;

    StackFacade(String id, Multiplexer multiplexer) {
        this.id = id;
        this.multiplexer = multiplexer;
    }

    String label() {
        return "service '" + id + "' on stack '" + multiplexer.name() + "'";
    }

    @Override
    public abstract JChannel send(Message message) throws InterruptedException;

    @Override
    public @Nullable Object down(Message message) {
        try {
            send(message);
            return null;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(
                    label() + " was interrupted while waiting for credit; the message was not sent", e);
        }
    }

    @Override
    public CompletableFuture<Object> down(Message message, boolean async) {
        var outcome = new CompletableFuture<Object>();
        try {
            outcome.complete(down(message));
        } catch (RuntimeException e) {
            outcome.completeExceptionally(e);
        }
        return outcome;
    }

    /** Only questions reach the shared stack: one service must not change it for all. */
    @Override
    public @Nullable Object down(Event event) {
        return switch (event.getType()) {
            case Event.GET_PHYSICAL_ADDRESS, Event.GET_PHYSICAL_ADDRESSES, Event.GET_LOGICAL_PHYSICAL_MAPPINGS ->
                multiplexer.channel().map(shared -> shared.down(event)).orElse(null);
            default -> null;
        };
    }

    @Override
    public String getServiceId() {
        return id;
    }

    @Override
    public String getStackName() {
        return multiplexer.name();
    }

    /** The name is the node's, which no single service can change. */
    @Override
    public JChannel setName(String ignored) {
        return this;
    }

    /** The shared stack, or an empty one while this member is not in the group. */
    @Override
    public ProtocolStack getProtocolStack() {
        return multiplexer.channel().map(JChannel::getProtocolStack).orElseGet(ProtocolStack::new);
    }

    @Override
    public ProtocolStack stack() {
        return getProtocolStack();
    }

    @Override
    public String getProperties() {
        return printProtocolSpec(true);
    }

    @Override
    public Map<String, Map<String, Object>> dumpStats() {
        return getProtocolStack().dumpStats();
    }

    @Override
    public Map<String, Map<String, Object>> dumpStats(String protocol) {
        return getProtocolStack().dumpStats(protocol, null);
    }

    @Override
    public Map<String, Map<String, Object>> dumpStats(String protocol, List<String> attributes) {
        return getProtocolStack().dumpStats(protocol, attributes);
    }
}
