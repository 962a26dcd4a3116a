package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.protocol.delivery.BatchDelivery;
import io.trunkline.mux.internal.protocol.endpoint.SavedHoldings;
import io.trunkline.mux.internal.protocol.endpoint.SnapshotRecipient;
import io.trunkline.mux.internal.protocol.transfer.StateTransfer;
import io.trunkline.mux.internal.protocol.transfer.TransferScheduler;
import io.trunkline.mux.internal.wire.QuiesceLevel;
import java.util.List;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** What an open service can ask of the core, or report to it. Valid only until the core is next called. */
public final class ServiceRequests {
    private final HostedService service;
    private final TransferScheduler transferScheduler;
    private final MuxCore core;

    ServiceRequests(HostedService service, TransferScheduler transferScheduler, MuxCore core) {
        this.service = service;
        this.transferScheduler = transferScheduler;
        this.core = core;
    }

    /** Sends a batch to one host, or to all. Keeping within the credit is the caller's job. */
    public void send(@Nullable Address destination, boolean outOfBand, int messages, ByteArray payload) {
        service.send(destination, outOfBand, messages, payload);
        core.settle();
    }

    public void consumed(BatchDelivery delivery) {
        service.receivers.consumed(delivery);
        core.settle();
    }

    /** Whether the service reconciles with the other side of a merge by itself, instead of refetching. */
    public void mergeItself(boolean enabled) {
        service.state.reconciler.mergeItself(enabled);
    }

    /** Starts the round for this service without waiting for others. */
    public void hurry() {
        transferScheduler.hurry(service.joiner);
        core.settle(service);
    }

    /** Fetches state now, unless no other host's is as good. */
    public void demandState(@Nullable Address provider, long timeoutMillis) {
        transferScheduler.demand(service.joiner, provider, timeoutMillis);
        core.settle(service);
    }

    /** Spooled batches could not be read back, so the state is worse than any other host's. */
    public void lostBatches() {
        service.state.lineages.demote();
        core.settle(service);
    }

    /** The spool keeps batches in memory that it cannot write. */
    public void spoolUnwritable() {
        service.replica.spool.cannotWrite();
    }

    /** The service has a saved state, which it gets only if it asks for state. */
    public void spoolUntilRestore() {
        service.replica.spoolUntilRestore();
    }

    /** Takes the state of a service that has tracked none out of use, until {@link #restored}. */
    public void beginRestore() {
        service.state.beginRestore();
        core.settle(service);
    }

    /** With null, the saved state could not be read, and the service goes on as it was. */
    public void restored(@Nullable SavedHoldings saved) {
        service.state.restore(saved);
        if (saved == null) {
            service.state.lineages.resume();
        }
        core.settle(service);
    }

    /** Makes sure of the state ahead of a close, then calls {@code StateEndpoint.retired}. */
    public void retire() {
        service.state.retire(service.senders.multicast.last());
        core.settle(service);
    }

    /** Keeps nothing more for the missing hosts of this node name. Returns whether there were any. */
    public boolean forgetHost(String node) {
        boolean any = service.replica.missing.forget(absence -> absence.node().equals(node));
        core.settle(service);
        return any;
    }

    public List<Address> hostsThatTrackState() {
        return service.hostsThatTrackState();
    }

    public long spooledBytes() {
        return service.replica.spool.bytes();
    }

    public void downloaded(long transfer) {
        onTransfer(transfer, StateTransfer::downloaded);
    }

    public void installed(long transfer) {
        onTransfer(transfer, StateTransfer::installed);
    }

    public void transferFailed(long transfer, String problem) {
        onTransfer(transfer, it -> it.fail(problem, false));
    }

    /** The application failed in the middle of taking the state. */
    public void installFailed(long transfer, String problem) {
        onTransfer(transfer, it -> it.fail(problem, true));
    }

    private void onTransfer(long transfer, Consumer<StateTransfer> step) {
        transferScheduler.onTransfer(transfer, step);
        core.settle(service);
    }

    public void snapshotTaken(SnapshotRecipient recipient, long bytes, long spoolBytes) {
        service.snapshotProvider.taken(recipient, bytes, spoolBytes);
    }

    public void snapshotFailed(SnapshotRecipient recipient, String problem) {
        service.snapshotProvider.failed(recipient, problem);
    }

    public void quieted(long token, QuiesceLevel level) {
        service.quiescence.confirm(token, level);
    }
}
