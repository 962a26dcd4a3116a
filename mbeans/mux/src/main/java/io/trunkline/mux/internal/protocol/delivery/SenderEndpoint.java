package io.trunkline.mux.internal.protocol.delivery;

import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** The part of a service's endpoint that its outgoing streams call. */
public interface SenderEndpoint {
    /** How many more bytes may be sent to {@code destination}, or to all if it is null. */
    void credit(@Nullable Address destination, long bytes, boolean congested);

    /** Unicasts to this member start afresh, if it hosts the service at all. */
    void destinationGone(Address destination);

    /** Something about the service's state or messages that its operator must know. */
    void alarm(String text);
}
