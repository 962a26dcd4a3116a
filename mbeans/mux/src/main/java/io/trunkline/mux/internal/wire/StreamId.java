package io.trunkline.mux.internal.wire;

import org.jgroups.Address;

/**
 * One numbered sequence of batches.
 *
 * @param incarnation tells one connection of the service on the sender from the next
 * @param lane {@link #MULTICAST}, or a number that is new for each sequence of unicasts to one receiver
 */
public record StreamId(Address sender, String service, long incarnation, long lane) {
    public static final long MULTICAST = 0;

    public static StreamId multicast(Address sender, ServiceHosting hosting) {
        return new StreamId(sender, hosting.service(), hosting.incarnation(), MULTICAST);
    }

    public boolean isMulticast() {
        return lane == MULTICAST;
    }
}
