package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Frame;
import org.jgroups.Address;

/** The group below the multiplexer. Calls must not block or re-enter, and nothing is looped back. */
public interface Network {
    void multicast(Frame frame);

    void unicast(Address member, Frame frame);

    /** Asks the membership protocol to drop a member. */
    void exclude(Address member);

    /** The member's TCP address as {@code HOST:PORT}; empty if it has none. */
    String locate(Address member);

    /** Tries a connection to where a missing host was, then calls {@link MuxCore#probed}. */
    void probe(Address member, String location);
}
