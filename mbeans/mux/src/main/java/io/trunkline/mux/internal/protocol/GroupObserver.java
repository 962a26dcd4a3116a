package io.trunkline.mux.internal.protocol;

import org.jgroups.Address;

/** Hears what concerns the member as a whole. Calls must not block or re-enter the core. */
public interface GroupObserver {
    /** What can happen to a member. */
    enum Change {
        JOINED,
        READY,
        SUSPECTED,
        FAILED,
        PLANNED_SHUTDOWN,
        SPECTATOR_LOST,
        MASTER
    }

    void memberChanged(Change change, Address member, boolean spectator);

    /** Every member that answers knows that this one is about to leave. */
    void farewellHeard();
}
