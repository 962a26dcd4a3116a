package io.trunkline.node.spi;

import io.trunkline.mux.jmx.Description;

/** What identifies a node, and how to reach it. */
@Description("This node: its identity, health and addresses")
public interface NodeMXBean {
    String OBJECT_NAME = "trunkline:type=Node";

    @Description("The node's name in views")
    String getName();

    @Description("The version of Trunkline")
    String getVersion();

    @Description("STARTING, UP or STOPPING")
    String getHealth();

    @Description("The reasons why the node is not ready, as /health/ready lists them; empty when it is ready")
    String[] getProblems();

    @Description("CORE or SPECTATOR")
    String getRole();

    @Description("The home directory")
    String getHome();

    @Description("The id of the node's process")
    long getPid();

    @Description("The address of the web console")
    String getConsoleUrl();

    @Description("The address for JMX clients")
    String getJmxUrl();
}
