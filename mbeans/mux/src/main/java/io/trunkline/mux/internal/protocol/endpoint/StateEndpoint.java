package io.trunkline.mux.internal.protocol.endpoint;

import io.trunkline.mux.internal.protocol.delivery.BatchDelivery;
import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.StateHoldings;
import io.trunkline.mux.internal.wire.StreamBatch;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.List;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** The part of an {@link ServiceEndpoint} that stores and moves state. Its calls share the endpoint's order. */
public interface StateEndpoint {
    /** Keeps a multicast batch until {@link #dropSpool}. */
    void spool(StreamId stream, StreamBatch batch);

    /** The batch is not delivered now. It counts as consumed once the spool has stored what it was given so far. */
    void defer(BatchDelivery delivery);

    /** Forgets the spooled batches but the {@code kept} ones, after the replays and snapshots that were ordered so far. */
    void dropSpool(List<BatchSpan> kept);

    /**
     * Delivers spooled batches, each stream's in order.
     *
     * @param covered deferred batches whose effect came with the state
     * @param recovered whether they make up for a partition or the like, and did not just wait for a transfer
     */
    void replay(List<BatchSpan> due, List<BatchSpan> covered, boolean recovered);

    /** Copies a transfer here, then calls {@code ServiceRequests.downloaded} or {@code ServiceRequests.transferFailed}. */
    void download(MuxFrame.Offer offer, Address provider, long timeoutMillis);

    /** Adds the download's batches to the spool. */
    void absorb(long transfer);

    /**
     * Gives the download's snapshot to the application, then calls {@code ServiceRequests.installed} or {@code
     * ServiceRequests.transferFailed}.
     *
     * @param setAside describes the present state, if that must be written to a file first
     */
    void install(long transfer, @Nullable StateHoldings setAside);

    /** The download is needed no longer. */
    void abandon(long transfer);

    /** An attempt to fetch state failed. */
    void stateFailed(String problem);

    /**
     * Copies spooled batches and, with {@code state}, the application's state. Then calls {@code
     * ServiceRequests.snapshotTaken} or {@code ServiceRequests.snapshotFailed}.
     */
    void snapshot(SnapshotRecipient recipient, List<BatchSpan> batches, boolean state);

    void discardSnapshot(SnapshotRecipient recipient);

    /** The node names of the hosts that updates are spooled for. */
    void missingHosts(List<String> names);

    void report(StateChange change, String text);

    /** The answer to {@code ServiceRequests.retire}. With {@code checkpoint}, the state must be kept as it is now. */
    void retired(boolean checkpoint);
}
