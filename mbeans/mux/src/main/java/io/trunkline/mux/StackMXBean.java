package io.trunkline.mux;

import io.trunkline.mux.internal.jmx.Description;

/** A stack, as {@code DOMAIN:type=Stack,name=NAME}. It emits a notification for each {@link MembershipEvent}. */
@Description("A named JGroups configuration, and the one channel that its services share")
public interface StackMXBean {
    @Description("Whether this node is in the stack's group; it joins with its first service")
    boolean isConnected();

    @Description("The node names of all members, oldest first")
    String[] getClusterView();

    @Description("The node name of the member that leads the group; empty while not connected")
    String getMaster();

    @Description("The members that only watch")
    String[] getSpectators();

    @Description("The ids of the services that are open on this node")
    String[] getServices();

    @Description("The services that the next flush is waiting for")
    String[] getAwaitedServices();

    @Description("How many flush rounds this member has requested to fetch state")
    long getFlushRounds();

    @Description("The bytes this member keeps because some receiver has not acknowledged them")
    long getRetainedBytes();

    @Description("Stops all traffic on the stack, on every member, until stopFlush; false if it could not")
    boolean startFlush(@Description("How long to wait for quiet, in milliseconds") long timeoutMillis)
            throws InterruptedException;

    @Description("Ends the flush that this member started")
    void stopFlush();
}
