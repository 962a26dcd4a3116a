package io.trunkline.mux.internal.protocol;

import java.util.List;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * The application's side of one connection of a service. Calls only queue work: they never block or re-enter the core.
 * Deliveries, views, snapshots, installations and {@link #block} must take effect in the order of the calls.
 */
public interface Endpoint {
    /** The members of the view know of this service, or have had their time to answer. */
    void connected();

    /** The service has left; no further call follows. */
    void left();

    /** A new service view, with the sides that came together if it follows a merge. */
    void viewChanged(List<Address> members, List<List<Address>> subgroups);

    /** How many more bytes may be sent to {@code destination}, or to all if it is null. */
    void credit(@Nullable Address destination, long bytes, boolean congested);

    /** Unicasts to this member start afresh, if it hosts the service at all. */
    void destinationGone(Address destination);

    /** Hands over a batch. One that is {@code covered} is part of the installed state already. */
    void deliver(Delivery delivery, boolean covered);

    /** The service has no valid state from here on; batches come to {@link #hold}. */
    void stateWanted();

    /** Keeps a batch until {@link #release}. It counts as consumed once stored. */
    void hold(Delivery delivery);

    /** Forgets the held batches that a cut applies to. */
    void dropHeld();

    /** The service is ready: deliver what is held, except what the cut covers. */
    void release(Cut cut);

    /** Copies a snapshot here, then calls {@link ServiceRequests#downloaded} or {@link ServiceRequests#transferFailed}. */
    void download(long transfer, Address provider, long bytes, long timeoutMillis);

    /** Gives the download to the application, then calls {@link ServiceRequests#installed} or {@link ServiceRequests#transferFailed}. */
    void install(long transfer);

    /** The download will not be installed. */
    void abandon(long transfer);

    /** An attempt to fetch state failed. */
    void stateFailed(String problem);

    /** Something about the service's state or messages that its operator must know. */
    void alarm(String text);

    /** Asks the application for its state, then calls {@link ServiceRequests#snapshotTaken} or {@link ServiceRequests#snapshotFailed}. */
    void snapshot(Recipient recipient);

    void discardSnapshot(Recipient recipient);

    /** Rises whenever the application consumes a message or writes state. */
    long progress();

    /** Submits what has been sent so far, holds back the rest, then calls {@link ServiceRequests#quieted}. */
    void pause(long token);

    /** Runs the application's {@code block} callback, then calls {@link ServiceRequests#quieted}. */
    void block(long token);

    /** Ends {@link #pause}, and {@link #block} if that was called. */
    void resume(boolean blocked);
}
