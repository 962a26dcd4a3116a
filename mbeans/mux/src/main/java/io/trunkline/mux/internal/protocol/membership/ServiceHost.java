package io.trunkline.mux.internal.protocol.membership;

import io.trunkline.mux.internal.wire.ServiceHosting;
import io.trunkline.mux.internal.wire.StreamId;
import org.jgroups.Address;

/** A member that runs a service. */
public record ServiceHost(Address member, ServiceHosting hosting) {
    public StreamId stream() {
        return StreamId.multicast(member, hosting);
    }
}
