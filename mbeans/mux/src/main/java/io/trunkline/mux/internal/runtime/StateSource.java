package io.trunkline.mux.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.ServiceRequests;
import io.trunkline.mux.internal.protocol.endpoint.SavedHoldings;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.jgroups.Address;
import org.jgroups.StateTransferException;
import org.jspecify.annotations.Nullable;

/** Where a channel's state comes from: its connection before, the node's saved state, or another host on demand. */
final class StateSource {
    private final StackFacade channel;

    private volatile boolean registered;
    /** The service has asked for state since it connected. A restart of the stack must not undo that. */
    private volatile boolean fetched;
    /** The connection before, whose spool the next one may need. */
    private volatile @Nullable ServiceConnection earlier;

    StateSource(StackFacade channel) {
        this.channel = channel;
    }

    void register() {
        registered = true;
    }

    boolean isRegistered() {
        return registered;
    }

    boolean isTracked() {
        return registered || fetched;
    }

    void disconnected(ServiceConnection ended, boolean forRestart) {
        earlier = ended;
        fetched &= forRestart;
    }

    /** Gives the application and the new connection's spool what the node has kept. */
    @Nullable
    SavedHoldings restore(ServiceConnection target) throws StateTransferException {
        awaitLateSave(channel, target);
        ServiceConnection last = earlier;
        SavedHoldings inMemory = last == null ? null : last.inMemory();
        earlier = null;
        if (last == null || inMemory == null) {
            return target.state.saver.restore();
        }
        target.state.takeOver(last.state);
        return inMemory;
    }

    static void awaitLateSave(StackFacade channel, ServiceConnection target) throws StateTransferException {
        if (!channel.multiplexer.lateSaves.await(
                channel.id, target.group.settings.limits().transferTimeoutMillis())) {
            throw new StateTransferException(
                    channel.label()
                            + " is still saving the state of its last connection, and waits for a callback to return; connect from another thread, or later");
        }
    }

    /** A service that has not registered gets its saved state only when it asks for state. */
    void connectedWithoutState(ServiceConnection opened) {
        forgetEarlier();
        if (opened.state.saver.hasFiles()) {
            opened.link.request(ServiceRequests::spoolUntilRestore);
        }
    }

    /** A late save frees its spool by itself, unless it fails. */
    void forgetEarlier() {
        ServiceConnection last = earlier;
        earlier = null;
        if (last != null && last.inMemory() != null) {
            last.state.close();
        }
    }

    /** @param provider a member of the stack, or null for any */
    void fetch(ServiceConnection current, @Nullable Address provider, long timeoutMillis)
            throws InterruptedException, StateTransferException {
        if (!isTracked() && (current.state.saver.hasFiles() || !channel.multiplexer.lateSaves.await(channel.id, 0))) {
            restoreInInbox(current);
        }
        long knownFailures = current.readiness.failures();
        current.link.request(it -> it.demandState(provider, timeoutMillis));
        Optional<String> problem = current.readiness.awaitOutcome(knownFailures);
        if (problem.isPresent()) {
            throw new StateTransferException(channel.label() + " got no state: " + problem.get());
        }
        fetched = true;
    }

    private void restoreInInbox(ServiceConnection current) throws InterruptedException, StateTransferException {
        current.link.request(ServiceRequests::beginRestore);
        var restoring = new FutureTask<Boolean>(() -> {
            var saved = new AtomicReference<@Nullable SavedHoldings>();
            try {
                saved.set(restore(current));
                fetched = saved.get() != null;
                return true;
            } finally {
                current.link.request(it -> it.restored(saved.get()));
            }
        });
        current.application.inbox.execute(restoring);
        try {
            restoring.get();
        } catch (ExecutionException e) {
            throw new StateTransferException(requireNonNull(e.getCause()).getMessage(), e.getCause());
        }
    }
}
