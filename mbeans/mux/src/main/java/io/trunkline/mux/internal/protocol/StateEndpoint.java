package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Batch;
import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.Holdings;
import io.trunkline.mux.internal.wire.Span;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.List;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** The part of an {@link Endpoint} that stores and moves state. Its calls share the endpoint's order. */
public interface StateEndpoint {
    /** Keeps a multicast batch until {@link #dropSpool}. */
    void spool(StreamId stream, Batch batch);

    /** The batch is not delivered now. It counts as consumed once the spool has stored what it was given so far. */
    void defer(Delivery delivery);

    /** Forgets the spooled batches but the {@code kept} ones, after the replays and snapshots that were ordered so far. */
    void dropSpool(List<Span> kept);

    /**
     * Delivers spooled batches, each stream's in order.
     *
     * @param covered deferred batches whose effect came with the state
     * @param recovered whether they make up for a partition or the like, and did not just wait for a transfer
     */
    void replay(List<Span> due, List<Span> covered, boolean recovered);

    /** Copies a transfer here, then calls {@link ServiceRequests#downloaded} or {@link ServiceRequests#transferFailed}. */
    void download(Frame.Offer offer, Address provider, long timeoutMillis);

    /** Adds the download's batches to the spool. */
    void absorb(long transfer);

    /**
     * Gives the download's snapshot to the application, then calls {@link ServiceRequests#installed} or {@link
     * ServiceRequests#transferFailed}.
     *
     * @param setAside describes the present state, if that must be written to a file first
     */
    void install(long transfer, @Nullable Holdings setAside);

    /** The download is needed no longer. */
    void abandon(long transfer);

    /** An attempt to fetch state failed. */
    void stateFailed(String problem);

    /**
     * Copies spooled batches and, with {@code state}, the application's state. Then calls {@link
     * ServiceRequests#snapshotTaken} or {@link ServiceRequests#snapshotFailed}.
     */
    void snapshot(Recipient recipient, List<Span> batches, boolean state);

    void discardSnapshot(Recipient recipient);

    /** The node names of the hosts that updates are spooled for. */
    void missingHosts(List<String> names);

    void report(StateChange change, String text);

    /** The answer to {@link ServiceRequests#retire}. With {@code checkpoint}, the state must be kept as it is now. */
    void retired(boolean checkpoint);
}
