package io.trunkline.mux.internal.protocol.context;

import io.trunkline.mux.internal.wire.MuxFrame;
import org.jgroups.Address;

/** The group below the multiplexer. Calls must not block or re-enter, and nothing is looped back. */
public interface FrameNetwork {
    void multicast(MuxFrame frame);

    void unicast(Address member, MuxFrame frame);

    /** Asks the membership protocol to drop a member. */
    void exclude(Address member);

    /** The member's TCP address as {@code HOST:PORT}; empty if it has none. */
    String locate(Address member);

    /** Tries a connection to where a missing host was, then calls {@code MuxCore.probed}. */
    void probe(Address member, String location);
}
