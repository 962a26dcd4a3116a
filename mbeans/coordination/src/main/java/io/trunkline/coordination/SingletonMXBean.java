package io.trunkline.coordination;

import io.trunkline.mux.jmx.Description;

/** A singleton, as {@code trunkline:type=Singleton,name=NAME} on each node that has a candidate for it. */
@Description("A service that is active on one node. Owner, Token and Waiters fail while this node reaches no leader")
public interface SingletonMXBean extends LeaseMXBean {
    @Description("Whether it is active on this node")
    boolean isActive();

    @Description("Why its last activation or deactivation on this node failed; empty if it did not")
    String getProblem();

    @Description("Moves it, and returns its new owner")
    String moveTo(@Description("The node; empty for the candidate that has waited longest") String node);
}
