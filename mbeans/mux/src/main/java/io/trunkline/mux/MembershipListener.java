package io.trunkline.mux;

/** Hears what happens to the members of a stack, in order and one event at a time. */
@FunctionalInterface
public interface MembershipListener {
    /** Called off JGroups' threads; blocking here delays only later events. */
    void membershipChanged(MembershipEvent event);
}
