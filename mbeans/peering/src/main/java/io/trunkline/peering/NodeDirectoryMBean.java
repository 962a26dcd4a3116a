package io.trunkline.peering;

import io.trunkline.mux.jmx.Description;

/** The multiplexer service through which the nodes of a cluster find each other, as {@code trunkline:type=NodeDirectory}. */
@Description(
        "Tells the cluster where this node's router, clients' port and replication are, and learns that of the others")
public interface NodeDirectoryMBean {
    @Description("Makes the first use of a store's name wait until the cluster's other nodes are known")
    void create();

    @Description(
            "Joins the service trunkline.directory. If an older node has this one's name, a stand-alone node then stops")
    void start() throws InterruptedException;

    @Description("Leaves the service. Connections that are open stay so, and a group of voters that is founded goes on")
    void stop();

    @Description("Leaves the service, and ends the wait that create began")
    void destroy();

    @Description("The stack that the service runs on, or empty for none. A change applies at the next start")
    String getStack();

    void setStack(String name);

    @Description("Whether the router is announced, and connected to the others. A change applies at the next start")
    boolean isConnectRouters();

    void setConnectRouters(boolean connect);

    @Description("Whether replication is announced, and hears of the voters. A change applies at the next start")
    boolean isFindVoters();

    void setFindVoters(boolean find);

    @Description("Why the service is not running, or why the router takes no part in the mesh; otherwise empty")
    String getProblem();
}
