package io.trunkline.mux;

import io.trunkline.mux.jmx.Description;

/** A service on this node, as {@code DOMAIN:type=Service,stack=STACK,name=ID}. */
@Description("A service on this node: one application's MuxChannel on a shared stack")
public interface ServiceMXBean {
    @Description("The node names of the members that run this service, oldest first")
    String[] getServiceView();

    @Description("Whether the service is connected")
    boolean isConnected();

    @Description("Whether the service is connected and has its state, if it wants any")
    boolean isReady();

    @Description("Whether the service has registered for state, and so receives it when it joins")
    boolean isStateWanted();

    @Description("Whether its multicasts go through the voters' log, so that every host gets them in one order")
    boolean isOrdered();

    @Description(
            "The last entry of an ordered service's log that this host has applied. An entry is a batch of multicasts")
    long getAppliedIndex();

    @Description("Why this host of an ordered service has stopped by itself; empty if it has not")
    String getStopReason();

    @Description("Multicasts that an ordered service has dropped, because their sender runs the same id unordered")
    long getUnorderedMessagesDropped();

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

    @Description(
            "Bytes that may be multicast before a sender has to wait. Negative while the overdraft is in use, and 0 for an ordered service")
    long getCreditBytes();

    @Description("Exceptions that the application's callbacks have thrown")
    long getCallbackFailures();

    @Description("States fetched and installed")
    long getStatesReceived();

    @Description("The size of the last state installed, in bytes")
    long getLastStateBytes();

    @Description("How long the last state took to fetch and install, in milliseconds")
    long getLastStateMillis();

    @Description("The node that provided the last state; empty if none has")
    String getLastStateProvider();

    @Description("Snapshots taken for other members")
    long getStatesProvided();

    @Description("Updates that the state lacked, for example after a partition, and that were replayed from a spool")
    long getMessagesReplayed();

    @Description("Bytes of updates that are kept in the spool for a later replay")
    long getSpooledBytes();

    @Description("The node names of the hosts that left without notice, and for which updates are spooled")
    String[] getMissingHosts();

    @Description(
            "Why an ordered service cannot write, or else the last failed transfer, lost state or missed messages; empty if there was none")
    String getLastProblem();

    @Description("Closes the service's MuxChannel and frees its id")
    void close();

    @Description("Declares that a missing host will not return. All hosts on this side stop spooling updates for it")
    void forgetHost(@Description("Its node name, as in MissingHosts") String node);
}
