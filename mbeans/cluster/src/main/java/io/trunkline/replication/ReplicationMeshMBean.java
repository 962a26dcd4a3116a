package io.trunkline.replication;

import io.trunkline.mux.jmx.Description;

/** The multiplexer service through which voters find each other, as {@code trunkline:type=ReplicationMesh}. */
@Description("Tells the cluster where this node replicates, and learns the group of voters from it")
public interface ReplicationMeshMBean {
    @Description("Joins the service trunkline.replication on the stack")
    void start() throws InterruptedException;

    @Description("Leaves the service; a group that is founded goes on")
    void stop();

    @Description("The stack that the service runs on, or empty for none; a change applies at the next start")
    String getStack();

    void setStack(String name);

    @Description("Why the service is not running; empty while it is")
    String getProblem();
}
