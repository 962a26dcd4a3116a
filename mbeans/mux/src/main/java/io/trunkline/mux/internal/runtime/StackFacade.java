package io.trunkline.mux.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.internal.runtime.service.ServiceAddresses;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jgroups.Address;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.blocks.RequestCorrelator;
import org.jgroups.stack.ProtocolStack;
import org.jgroups.util.MessageBatch;
import org.jspecify.annotations.Nullable;

/** The part of {@link JChannel} that reaches into a protocol stack, answered from the stack that services share. */
public abstract class StackFacade extends MuxChannel {
    /** What an address has room for. */
    private static final int NAME_BYTES = 255;

    final String id;
    final Multiplexer multiplexer;
    private volatile @Nullable String chosenName;
    private volatile String nodeName = "";

    /** Software that shuts down after the factory still looks for the transport. */
    private volatile @Nullable ProtocolStack lastStack;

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
        ServiceAddresses addresses = addresses();
        return switch (event.getType()) {
            case Event.GET_LOCAL_ADDRESS -> getAddress();
            case Event.GET_PHYSICAL_ADDRESS ->
                ask(addresses == null ? event : new Event(event.getType(), addresses.toMember(event.getArg())));
            case Event.GET_PHYSICAL_ADDRESSES, Event.GET_LOGICAL_PHYSICAL_MAPPINGS, Event.IS_MERGE_IN_PROGRESS ->
                ask(event);
            default ->
                throw new UnsupportedOperationException(
                        label() + " cannot send " + Event.type2String(event.getType())
                                + " down, because that would act on the stack of all services; use the channel's methods, or the Stack MBean");
        };
    }

    private @Nullable Object ask(Event question) {
        return multiplexer.channel().map(shared -> shared.down(question)).orElse(null);
    }

    @Override
    public Object up(Event event) {
        throw notAboveAStack();
    }

    @Override
    public Object up(Message message) {
        throw notAboveAStack();
    }

    @Override
    public JChannel up(MessageBatch batch) {
        throw notAboveAStack();
    }

    private UnsupportedOperationException notAboveAStack() {
        return new UnsupportedOperationException(
                label()
                        + " does not support up(), because only the multiplexer keeps its callbacks in order; send to getAddress() instead");
    }

    /** Null while not connected. */
    abstract @Nullable ServiceAddresses addresses();

    /** That of the dispatcher which handles the messages, if one does. */
    abstract @Nullable RequestCorrelator correlator();

    /** Takes note of the shared channel that the next connection uses. */
    void joined(JChannel shared) {
        name = chosenName != null ? chosenName : shared.getName();
        lastStack = shared.getProtocolStack();
        nodeName = shared.getName();
    }

    /** The address to announce for the next connection, or null for the member's own. */
    @Nullable
    Address newAddress() {
        String ownName = name.equals(nodeName) ? null : name;
        return ownName == null && (address_generators == null || address_generators.isEmpty())
                ? null
                : ServiceAddresses.announced(label(), generateAddress(name), ownName);
    }

    @Override
    public String getServiceId() {
        return id;
    }

    @Override
    public String getStackName() {
        return multiplexer.name();
    }

    /** A name other than the node's gives the service an address of its own. */
    @Override
    public JChannel setName(@Nullable String newName) {
        if (newName == null || newName.isEmpty() || newName.equals(name)) {
            return this;
        }
        if (isConnected()) {
            throw new IllegalStateException(label() + " is connected as " + name + "; set its name before connecting");
        }
        if (newName.getBytes(UTF_8).length > NAME_BYTES) {
            throw new IllegalArgumentException("the name of " + label() + " may have " + NAME_BYTES + " bytes at most");
        }
        chosenName = newName;
        name = newName;
        return this;
    }

    /** The shared stack. While this member is not in the group, a stand-in that joins when it is asked for a protocol. */
    @Override
    public ProtocolStack getProtocolStack() {
        return multiplexer
                .channel()
                .map(JChannel::getProtocolStack)
                .orElseGet(() -> new UnjoinedStack(label(), this::joinedStack, lastStack));
    }

    /** Joins the group, but not the service. The member leaves again with its last channel. */
    private ProtocolStack joinedStack() {
        multiplexer.restarts.readLock().lock();
        try {
            checkClosed();
            return multiplexer.group().channel.getProtocolStack();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(label() + " was interrupted while its stack connected", e);
        } catch (Exception e) {
            throw new IllegalStateException(label() + " has no protocols: " + e.getMessage(), e);
        } finally {
            multiplexer.restarts.readLock().unlock();
        }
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

    @Override
    public String toString(boolean details) {
        String text = this + "\nlocal_addr=" + getAddress() + "\ncluster_name=" + getClusterName() + "\nmy_view="
                + getView() + "\n";
        return details && isConnected()
                ? text + "discard_own_messages=" + getDiscardOwnMessages() + "\nprops=" + getProperties() + "\n"
                : text;
    }
}
