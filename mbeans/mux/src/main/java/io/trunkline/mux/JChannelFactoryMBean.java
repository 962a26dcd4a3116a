package io.trunkline.mux;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;

/** The management interface of {@link JChannelFactory}. */
@Description("Lets many services share one JGroups channel per stack")
public interface JChannelFactoryMBean {
    @Description("The stack file: a path, URL or resource. Empty means the built-in stacks")
    String getMultiplexerConfig();

    void setMultiplexerConfig(String location);

    @Description("Why the stack file was last refused, or which of its stacks are unusable; empty if all is well")
    String getConfigurationProblem();

    @Description("The JMX domain of this factory's stacks and services")
    String getDomain();

    void setDomain(String domain);

    @Description("Whether JGroups' own MBean of each channel is registered")
    boolean isExposeChannels();

    void setExposeChannels(boolean expose);

    @Description("Whether JGroups' own MBean of each protocol is registered")
    boolean isExposeProtocols();

    void setExposeProtocols(boolean expose);

    @Description("The stacks that services can use")
    String[] getStackNames();

    @Description("The running stacks whose configuration has changed since they started")
    String[] getPendingRestart();

    @Description("This node's name in views; empty lets JGroups choose. Read when a stack connects")
    String getNodeName();

    void setNodeName(String name);

    @Description("Nodes with different cluster names never join. Read when a stack connects")
    String getClusterName();

    void setClusterName(String name);

    @Description("Added to each stack's bind port. Read when a stack connects")
    int getPortOffset();

    void setPortOffset(int offset);

    @Description("CORE runs services; SPECTATOR only watches. Read when a stack connects")
    String getRole();

    void setRole(String role);

    @Description("Where states and a joiner's messages are spooled. Read when a stack connects")
    String getSpoolDirectory();

    void setSpoolDirectory(String directory);

    @Description("Where the last host of a service saves its state; empty to save none. Read when a stack connects")
    String getStateDirectory();

    void setStateDirectory(String directory);

    @Description(
            "Services that the first flush waits for although they have not registered yet: ID or STACK/ID, comma-separated")
    String getExpectedServices();

    void setExpectedServices(String services);

    @Description("How long a flush waits for registered and expected services to connect, in milliseconds")
    long getRegistrationTimeoutMillis();

    void setRegistrationTimeoutMillis(long millis);

    @Description("How long a state transfer may go without progress, in milliseconds. Read when a stack connects")
    long getTransferTimeoutMillis();

    void setTransferTimeoutMillis(long millis);

    @Description("The bytes a sender may have unconsumed at one receiver of a service. Read when a stack connects")
    long getWindowBytes();

    void setWindowBytes(long bytes);

    @Description("The bytes kept per stack for silent members before they are evicted. Read when a stack connects")
    long getRetentionBytes();

    void setRetentionBytes(long bytes);

    @Description(
            "The bytes of messages a service may spool for missing hosts, or while it waits for state. Read when a stack connects")
    long getSpoolBytes();

    void setSpoolBytes(long bytes);

    @Description("Reads the stack file")
    void create();

    @Description("Watches the stack file, and lets services connect again after a stop")
    void start();

    @Description("Closes every service's channel and leaves every group")
    void stop();

    @Description("Stops, and forgets the stacks")
    void destroy();

    @Description("Reads the stack file again and returns what changed. A file with a mistake changes nothing")
    String config();

    @Description(
            "Reconnects a stack, and only its services, with the configuration in the file. If that does not start, they return to the one they had")
    void restartStack(@Description("The stack's name") String name) throws Exception;

    @Description("Opens an unconnected channel for a service")
    MuxChannel createMultiplexerChannel(
            @Description("The stack's name") String stack,
            @Description("The service id, the same on every node") String id);

    @Description("The stacks as XML for the current JGroups, with secrets masked")
    @ReadOnly
    String dumpConfiguration();

    @Description("Each stack's view and services")
    @ReadOnly
    String dumpChannels();
}
