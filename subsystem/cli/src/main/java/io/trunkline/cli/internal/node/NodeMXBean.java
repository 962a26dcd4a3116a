package io.trunkline.cli.internal.node;

/** What identifies a node, and how to reach it. */
public interface NodeMXBean {
    String OBJECT_NAME = "trunkline:type=Node";

    String getName();

    String getVersion();

    /** Returns STARTING, UP or STOPPING. */
    String getHealth();

    /** Returns CORE or SPECTATOR. */
    String getRole();

    String getHome();

    long getPid();

    String getConsoleUrl();

    String getJmxUrl();
}
