package io.trunkline.mux;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;

/** The management interface of {@link JChannelFactory}. */
@Description("Lets many services share one JGroups channel per stack")
public interface JChannelFactoryMBean {
    @Description(
            "The stack file, as a path, URL or class-path resource. Setting it reads the file, and a refused location"
                    + " is not kept. Empty means one built-in stack, tcp, on the first free loopback port from 7800 to 7804")
    String getMultiplexerConfig();

    void setMultiplexerConfig(String location);

    @Description(
            "Why the stack file was last refused, or why some of its stacks are unusable; empty if there is no problem")
    String getConfigurationProblem();

    @Description(
            "The JMX domain of this factory's stacks and services. The default is jgroups.mux. A factory with another"
                    + " name uses that name's domain and values, so shop:service=Channels gives shop.Channels")
    String getDomain();

    void setDomain(String domain);

    @Description("Whether JGroups' own MBean of each connected stack is registered in the Domain, as"
            + " type=channel,cluster=\"STACK\". The default is false. A change applies at once")
    boolean isExposeChannels();

    void setExposeChannels(boolean expose);

    @Description("Whether JGroups' own MBean of each protocol is registered in the Domain, as"
            + " type=protocol,cluster=\"STACK\",protocol=NAME. The default is false. A change applies at once")
    boolean isExposeProtocols();

    void setExposeProtocols(boolean expose);

    @Description("The stacks that services can use")
    String[] getStackNames();

    @Description("The running stacks that differ from the stack file. Call restartStack to apply the changes")
    String[] getPendingRestart();

    @Description("This node's name in views. If it is empty, JGroups chooses one. A change applies when a stack next"
            + " connects")
    String getNodeName();

    void setNodeName(String name);

    @Description("The cluster's name. Nodes with different cluster names never join. A change applies when a stack next"
            + " connects")
    String getClusterName();

    void setClusterName(String name);

    @Description("The number that is added to each stack's bind port. A change applies when a stack next connects")
    int getPortOffset();

    void setPortOffset(int offset);

    @Description("CORE (the default) runs services, and SPECTATOR only sees views. A change applies when a stack next"
            + " connects")
    String getRole();

    void setRole(String role);

    @Description(
            "The directory for states in transit and for spooled messages. A change applies when a stack next connects")
    String getSpoolDirectory();

    void setSpoolDirectory(String directory);

    @Description("The directory where the last host of a service saves its state. If it is empty, no state is saved. A"
            + " change applies when a stack next connects")
    String getStateDirectory();

    void setStateDirectory(String directory);

    @Description(
            "Services that the first flush waits for, even if they have not registered yet. A comma-separated list of"
                    + " ID or STACK/ID")
    String getExpectedServices();

    void setExpectedServices(String services);

    @Description(
            "How long a flush waits for registered and expected services to connect, in milliseconds. The default is"
                    + " 10,000")
    long getRegistrationTimeoutMillis();

    void setRegistrationTimeoutMillis(long millis);

    @Description(
            "How long a state transfer may make no progress before it fails, in milliseconds. The default is 30,000. A"
                    + " change applies when a stack next connects")
    long getTransferTimeoutMillis();

    void setTransferTimeoutMillis(long millis);

    @Description(
            "How many bytes a sender may be ahead of one receiver of a service before it waits. The default is 2 MiB."
                    + " A change applies when a stack next connects")
    long getWindowBytes();

    void setWindowBytes(long bytes);

    @Description(
            "How many bytes of messages a stack keeps for silent members before it excludes them. The default is 256"
                    + " MiB, or an eighth of the heap if that is less. A change applies when a stack next connects")
    long getRetentionBytes();

    void setRetentionBytes(long bytes);

    @Description("How many bytes of messages a service may spool for missing hosts, or while it waits for state. The"
            + " default is 1 GiB. A change applies when a stack next connects")
    long getSpoolBytes();

    void setSpoolBytes(long bytes);

    @Description("Reads the stack file. Without this call, the first use reads it")
    void create();

    @Description("Watches the stack file and its includes, unless they are remote or in a jar. After a stop, it lets"
            + " services connect again")
    void start();

    @Description("Closes every MuxChannel, leaves every group and stops watching the stack file")
    void stop();

    @Description("Stops the factory, and forgets its stacks")
    void destroy();

    @Description("Reads the stack file again and returns what changed. A file with a mistake is refused, and nothing"
            + " changes")
    String config();

    @Description(
            "Reconnects one stack with the configuration in the file. Its services keep their MuxChannels. If the new"
                    + " configuration does not start, the call fails and they return to the previous one")
    void restartStack(@Description("The stack's name") String name) throws Exception;

    @Description("Opens an unconnected MuxChannel for a service")
    MuxChannel createMultiplexerChannel(
            @Description("The stack's name") String stack,
            @Description("The service id, the same on every node") String id);

    @Description("Returns the stacks as XML for the current JGroups, with properties expanded and secrets masked")
    @ReadOnly
    String dumpConfiguration();

    @Description("Returns each stack's view and services")
    @ReadOnly
    String dumpChannels();
}
