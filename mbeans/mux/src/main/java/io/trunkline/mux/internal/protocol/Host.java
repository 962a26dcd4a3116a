package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Hosting;
import io.trunkline.mux.internal.wire.StreamId;
import org.jgroups.Address;

/** A member that runs a service. */
record Host(Address member, Hosting hosting) {
    StreamId stream() {
        return StreamId.multicast(member, hosting);
    }
}
