package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Quiet;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** What an open service can ask of the core, or report to it. Valid only until the core is next called. */
public final class ServiceRequests {
    private final Service service;
    private final Flush flush;
    private final MuxCore core;

    ServiceRequests(Service service, Flush flush, MuxCore core) {
        this.service = service;
        this.flush = flush;
        this.core = core;
    }

    /** Sends a batch to one host, or to all. Keeping within the credit is the caller's job. */
    public void send(@Nullable Address destination, boolean outOfBand, int messages, ByteArray payload) {
        service.send(destination, outOfBand, messages, payload);
        core.settle();
    }

    public void consumed(Delivery delivery) {
        service.receivers.consumed(delivery);
        core.settle();
    }

    /** Whether the service reconciles with the other side of a merge by itself, instead of refetching. */
    public void mergeItself(boolean enabled) {
        service.state.reconciler.mergeItself(enabled);
    }

    /** Starts the round for this service without waiting for others. */
    public void hurry() {
        flush.hurry(service.joiner);
        core.settle(service);
    }

    /** Fetches state now, unless no other host's is as good. */
    public void demandState(@Nullable Address provider, long timeoutMillis) {
        flush.demand(service.joiner, provider, timeoutMillis);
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
        service.state.expectRestore();
        flush.refetch(service.joiner);
        core.settle(service);
    }

    /** With null, the saved state could not be read, and the service goes on as it was. */
    public void restored(@Nullable Saved saved) {
        service.state.restore(saved);
        if (saved == null) {
            service.state.lineages.resume();
        }
        core.settle(service);
    }

    /** Makes sure of the state ahead of a close, then calls {@link StateEndpoint#retired}. */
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

    public long spooledBytes() {
        return service.replica.spool.bytes();
    }

    public void downloaded(long transfer) {
        onTransfer(transfer, Transfer::downloaded);
    }

    public void installed(long transfer) {
        onTransfer(transfer, Transfer::installed);
    }

    public void transferFailed(long transfer, String problem) {
        onTransfer(transfer, it -> it.fail(problem));
    }

    /** The application failed in the middle of taking the state. */
    public void installFailed(long transfer, String problem) {
        onTransfer(transfer, it -> it.fail(problem, true));
    }

    private void onTransfer(long transfer, Consumer<Transfer> step) {
        flush.onTransfer(transfer, step);
        core.settle(service);
    }

    public void snapshotTaken(Recipient recipient, long bytes, long spoolBytes) {
        service.provisions.taken(recipient, bytes, spoolBytes);
    }

    public void snapshotFailed(Recipient recipient, String problem) {
        service.provisions.failed(recipient, problem);
    }

    public void quieted(long token, Quiet level) {
        service.stillness.confirm(token, level);
    }
}
