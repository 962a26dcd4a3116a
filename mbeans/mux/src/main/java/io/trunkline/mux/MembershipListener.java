package io.trunkline.mux;

/** Receives the membership events of a stack, in order and one at a time. */
@FunctionalInterface
public interface MembershipListener {
    /** Does not run on a JGroups thread, so blocking here delays only later events. */
    void membershipChanged(MembershipEvent event);
}
