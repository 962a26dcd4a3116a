package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Frame;
import org.jgroups.Address;

/** The group below the multiplexer. Calls must not block or re-enter, and nothing is looped back. */
public interface Network {
    void multicast(Frame frame);

    void unicast(Address member, Frame frame);

    /** Asks the membership protocol to drop a member. */
    void exclude(Address member);
}
