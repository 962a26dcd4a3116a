package io.trunkline.mux;

import org.jgroups.Address;

/**
 * Something that happened to a member of a stack, this member included.
 *
 * @param stack the stack's name
 * @param type what happened
 * @param member the member that it happened to
 * @param memberName its node name
 * @param role its role
 */
public record MembershipEvent(String stack, Type type, Address member, String memberName, Role role) {
    /** What can happen to a member. Later releases may add to these. */
    public enum Type {
        /** It is in the view, for the first time or after a merge. */
        JOINED,
        /** The services that it started with are connected and have their state. */
        READY,
        /** It does not answer. */
        SUSPECTED,
        /** A core member has left the view without notice. */
        FAILED,
        /** It has left the view as it had announced. */
        PLANNED_SHUTDOWN,
        /** A spectator has left the view without notice. No service is affected. */
        SPECTATOR_LOST,
        /** It is the master now. */
        MASTER
    }
}
