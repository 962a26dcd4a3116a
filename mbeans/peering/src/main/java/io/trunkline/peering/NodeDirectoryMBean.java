package io.trunkline.peering;

import io.trunkline.mux.jmx.Description;

/** The multiplexer service through which the nodes of a cluster find each other, as {@code trunkline:type=NodeDirectory}. */
@Description("Announces this node's router, AMQP and replication addresses to the cluster, and learns those of the"
        + " other nodes")
public interface NodeDirectoryMBean {
    @Description("Prepares the directory. From now on, the first use of a store's name waits until the other nodes are"
            + " known")
    void create();

    @Description("Joins the service trunkline.directory. A stand-alone node stops if an older node has the same name")
    void start() throws InterruptedException;

    @Description("Leaves the service. Open connections stay open, and an existing group of voters keeps working")
    void stop();

    @Description("Leaves the service. The first use of a store's name no longer waits for the other nodes")
    void destroy();

    @Description("The stack that the service runs on, or empty to run none. A change applies at the next start")
    String getStack();

    void setStack(String name);

    @Description(
            "Whether this node announces its router and connects it to the other nodes' routers. A change applies at"
                    + " the next start")
    boolean isConnectRouters();

    void setConnectRouters(boolean connect);

    @Description("Whether this node announces its replication address and looks for the voters. A change applies at the"
            + " next start")
    boolean isFindVoters();

    void setFindVoters(boolean find);

    @Description(
            "Why the service is not running, or why the router does not connect to the other routers; empty if there"
                    + " is no problem")
    String getProblem();
}
