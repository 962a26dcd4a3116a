package io.trunkline.mux.internal.protocol.membership;

import java.util.List;
import org.jgroups.Address;

/** Hears what concerns the member as a whole. Calls must not block or re-enter the core. */
public interface MembershipObserver {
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

    default void merged(List<List<Address>> sides) {}

    /** These members had dropped this one while it still counted on them. */
    default void excluded(List<Address> others) {}

    /** This member may have been excluded. Nothing must be delivered until {@link #placeConfirmed}. */
    default void placeInDoubt(String reason) {}

    /** Every member of the view counts this one in. */
    default void placeConfirmed() {}

    /** Every member that answers knows that this one is about to leave. */
    void farewellHeard();

    /** A member, which may be this one, asks for marks. The same round can be told again. */
    default void flushRequested(Address joiner, long round, List<String> services) {}

    /** A joiner has no more need of a snapshot that this member took for it. */
    default void stateProvided(Address joiner, String service, long bytes) {}
}
