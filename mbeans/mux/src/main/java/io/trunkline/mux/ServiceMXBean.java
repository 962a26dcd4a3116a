package io.trunkline.mux;

import io.trunkline.mux.jmx.Description;

/** A service on this node, as {@code DOMAIN:type=Service,stack=STACK,name=ID}. */
@Description("One application's share of a stack")
public interface ServiceMXBean {
    @Description("The node names of the members that run this service, oldest first")
    String[] getServiceView();

    @Description("Whether the service is connected")
    boolean isConnected();

    @Description("Whether the service is connected and has its state, if it wants any")
    boolean isReady();

    @Description("Whether state is pushed to the service when it joins")
    boolean isStateWanted();

    @Description("Messages sent")
    long getMessagesSent();

    @Description("Bytes sent")
    long getBytesSent();

    @Description("Messages handed to the application")
    long getMessagesReceived();

    @Description("Bytes handed to the application")
    long getBytesReceived();

    @Description("Messages that wait for the application")
    long getBacklogMessages();

    @Description("Bytes that wait for the application")
    long getBacklogBytes();

    @Description("Bytes that may be multicast before a sender has to wait; negative on overdraft")
    long getCreditBytes();

    @Description("Exceptions that the application's callbacks have thrown")
    long getCallbackFailures();

    @Description("States fetched and installed")
    long getStatesReceived();

    @Description("The size of the last state installed")
    long getLastStateBytes();

    @Description("The time from wanting the last state to having it installed, in milliseconds")
    long getLastStateMillis();

    @Description("The node that provided the last state; empty if none has")
    String getLastStateProvider();

    @Description("Snapshots taken for other members")
    long getStatesProvided();

    @Description("Messages that the state lacked, after a partition or the like, and that were delivered from a spool")
    long getMessagesReplayed();

    @Description("The size of the multicasts that are kept so that they can be replayed")
    long getSpooledBytes();

    @Description("The node names of the hosts that may be alive and may lack updates")
    String[] getMissingHosts();

    @Description("The last failed transfer, lost state or missed messages; empty if there was none")
    String getLastProblem();

    @Description("Closes the service's channel and frees its id")
    void close();

    @Description("Declares a missing host gone for good, so that no updates are kept for it any more")
    void forgetHost(@Description("Its node name, as in MissingHosts") String node);
}
