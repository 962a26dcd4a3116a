package io.trunkline.mux.internal.protocol.endpoint;

import io.trunkline.mux.internal.protocol.delivery.BatchDelivery;
import io.trunkline.mux.internal.protocol.delivery.SenderEndpoint;
import io.trunkline.mux.internal.protocol.membership.ViewEndpoint;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * The application's side of one connection of a service. Calls only queue work: they never block or re-enter the core.
 * Deliveries, views, snapshots, installations and {@link #block} must take effect in the order of the calls.
 */
public interface ServiceEndpoint extends ViewEndpoint, SenderEndpoint {
    StateEndpoint state();

    /** The members of the view know of this service, or have had their time to answer. */
    void connected();

    /**
     * The service has left; no further call follows.
     *
     * @param state null if the service tracks none
     */
    void left(@Nullable FinalState state);

    /** The address that the service has chosen for this connection, or null for the member's. It never changes. */
    @Nullable
    Address generatedAddress();

    /** Hands over a batch. One that is {@code covered} is part of the installed state already. */
    void deliver(BatchDelivery delivery, boolean covered);

    /** The service has no valid state from here on. */
    void stateWanted();

    /** Keeps a unicast or an out-of-band batch until {@link #release}. It counts as consumed once stored. */
    void hold(BatchDelivery delivery);

    /** The service is ready: deliver what is held. */
    void release();

    /** Multicasts must fail with this reason from here on; null lets them pass again. */
    void refuseSends(@Nullable String reason);

    /** The member may have been excluded, so the service is not ready until {@link #reinstate}. */
    void suspend(String reason);

    /** The member's place is confirmed, and the service has what it missed. */
    void reinstate();

    /** Rises whenever the application consumes a message or writes state. */
    long progress();

    /** Submits what has been sent so far, holds back the rest, then calls {@code ServiceRequests.quieted}. */
    void pause(long token);

    /** Runs the application's {@code block} callback, then calls {@code ServiceRequests.quieted}. */
    void block(long token);

    /** Ends {@link #pause}, and {@link #block} if that was called. */
    void resume(boolean blocked);
}
