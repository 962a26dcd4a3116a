package io.trunkline.coordination;

import io.trunkline.mux.jmx.Description;

/** A lock, as {@code trunkline:type=Lock,name=NAME} on each node that has opened it. */
@Description("A lock of the cluster, as the leader sees it. Its attributes fail while this node reaches no leader")
public interface LeaseMXBean {
    @Description("The node that holds it; empty if none does")
    String getOwner();

    @Description("The owner's fencing token; 0 without an owner")
    long getToken();

    @Description("The nodes that wait for it, the next first")
    String[] getWaiters();
}
