package io.trunkline.mux.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.runtime.service.StateHolders;
import io.trunkline.mux.spi.NodeServices;
import io.trunkline.mux.spi.ordered.OrderedLogs;
import io.trunkline.mux.spi.ordered.VotersNeededException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jgroups.StateTransferException;
import org.jspecify.annotations.Nullable;

/** Decides whether a channel is ordered, and opens and closes its {@link OrderedHost}. Changes need the channel's lock. */
final class ServiceOrder {
    private final StackFacade channel;
    private final BooleanSupplier registeredForState;
    private final Supplier<@Nullable Object> stateHolder;
    private final Consumer<OrderedHost> whenStopped;

    private volatile boolean registered;
    private volatile @Nullable OrderedHost host;

    /** What the application's last connect found. Null if that made an ordinary service. */
    private @Nullable OrderedLogs logs;

    ServiceOrder(
            StackFacade channel,
            BooleanSupplier registeredForState,
            Supplier<@Nullable Object> stateHolder,
            Consumer<OrderedHost> whenStopped) {
        this.channel = channel;
        this.registeredForState = registeredForState;
        this.stateHolder = stateHolder;
        this.whenStopped = whenStopped;
    }

    void register() {
        registered = true;
    }

    /** Whether the application's next connect makes an ordered service. */
    boolean isWanted() {
        return registered || (channel.multiplexer.asksForTotalOrder() && !channel.id.equals(NodeServices.DIRECTORY));
    }

    /** Null unless the service is ordered and connected, or has stopped by itself. */
    @Nullable
    OrderedHost host() {
        return host;
    }

    boolean hasStopped() {
        OrderedHost current = host;
        return current != null && current.hasStopped();
    }

    /** Comes before the stack is joined. A restart of the stack keeps the choice, since a change would fork the state. */
    void choose() {
        String subject =
                registered ? "the ordered " + channel.label() : channel.label() + ", which asks for total order,";
        logs = isWanted()
                ? channel.multiplexer.orderedLogs().orElseThrow(() -> new VotersNeededException(subject))
                : null;
    }

    boolean isChosen() {
        return logs != null;
    }

    /** Comes before the connection's first view, whose callback may send. */
    void attach(ServiceConnection opened) throws StateTransferException {
        OrderedHost current = host;
        if (current != null) {
            current.moveTo(opened, channel.getName());
        } else if (isChosen()) {
            open(opened, registeredForState.getAsBoolean() || StateHolders.hasState(stateHolder.get()));
        }
    }

    private OrderedHost open(ServiceConnection connection, boolean hasState) throws StateTransferException {
        if (hasState) {
            StateSource.awaitLateSave(channel, connection);
        }
        var opened =
                new OrderedHost(requireNonNull(logs), channel, channel::correlator, connection, hasState, whenStopped);
        host = opened;
        return opened;
    }

    void connected(ServiceConnection opened) {
        OrderedHost current = host;
        if (current != null) {
            current.resume();
        }
        if (isChosen() != isWanted()) {
            opened.alarm(
                    isChosen()
                            ? "its stack no longer asks for total order, but the service stays ordered until it is deployed again; to keep its state then, set ordered = true"
                            : "its stack now asks for total order, but the service stays unordered until it is deployed again; undeploy it on every node first");
        }
    }

    void reopenWithState(ServiceConnection connection) throws StateTransferException {
        close();
        open(connection, true).resume();
    }

    void close() {
        OrderedHost ending = host;
        if (ending != null) {
            ending.close();
            host = null;
        }
    }
}
