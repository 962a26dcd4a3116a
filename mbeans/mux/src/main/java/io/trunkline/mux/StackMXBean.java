package io.trunkline.mux;

import io.trunkline.mux.jmx.Description;
import java.util.List;
import java.util.Map;

/**
 * A stack, as {@code DOMAIN:type=Stack,name=NAME}. It emits a notification for each {@link MembershipEvent}, and for the
 * other entries of {@link #getMembershipHistory()}. The user data is the node name, or the service id for a type that
 * begins with {@code trunkline.state.}.
 */
@Description("A named JGroups configuration, and the one JGroups channel that its services share")
public interface StackMXBean {
    /**
     * A member of the view.
     *
     * @param ready whether the services that it started with are connected and have their state
     * @param services those that it runs, each with whether it is ready there
     */
    record MemberInfo(String name, boolean spectator, boolean ready, Map<String, Boolean> services) {}

    /**
     * Something that happened to a member, or to a service's state on this one.
     *
     * @param type as in the notification's type, such as {@code planned-shutdown}
     * @param detail empty if the type says it all
     */
    record MembershipInfo(long atMillis, String type, String member, String detail) {}

    /**
     * One service's part of a flush. Only its joiner and its provider know its figures.
     *
     * @param provider empty while the state has not arrived, and on other members
     * @param millis from the round's request until the state was installed, or on the provider, fetched
     * @param problem why the last attempt failed; empty if it did not
     */
    record TransferInfo(String service, String provider, long bytes, long millis, String problem) {}

    /**
     * A flush round.
     *
     * @param round counts the joiner's rounds
     * @param millis the duration of its slowest transfer
     */
    record FlushInfo(long atMillis, String joiner, long round, long millis, List<TransferInfo> transfers) {}

    @Description("Whether this node is in the stack's group; it joins with its first service")
    boolean isConnected();

    @Description("The node names of all members, oldest first")
    String[] getClusterView();

    @Description("The node name of the master, which is the group's coordinator; empty while not connected")
    String getMaster();

    @Description("The members of the view with which this one cannot exchange messages now")
    String[] getUnreachableMembers();

    @Description("The members of other views with which this view cannot merge, because a network link is broken")
    String[] getSeparatedMembers();

    @Description("The members whose role is SPECTATOR")
    String[] getSpectators();

    @Description("The ids of the services that are open on this node")
    String[] getServices();

    @Description("The services that the next flush is waiting for")
    String[] getAwaitedServices();

    @Description("How many flush rounds this member has requested to fetch state")
    long getFlushRounds();

    @Description("Each member, oldest first, with the services that it runs and their readiness")
    List<MemberInfo> getMembers();

    @Description(
            "The last 200 events of members and of services' states, newest first. 'excluded' means that the others dropped this member, 'suspended' that it paused, and 'confirmed' that it is still a member. 'not-saved' means that getState or the disk failed, and the earlier file is kept")
    List<MembershipInfo> getMembershipHistory();

    @Description("How many merges this member has been through")
    long getMerges();

    @Description("How often another member failed, or this member was excluded by the others")
    long getExclusions();

    @Description("How often a service here got spooled updates that its state lacked, or gave them to another host")
    long getReplays();

    @Description("How often a service here saved its state, because no other host stayed")
    long getSaves();

    @Description("The last 50 flush rounds of any member, the newest first, with each service's bytes and duration")
    List<FlushInfo> getFlushHistory();

    @Description("The bytes this member keeps because some receiver has not acknowledged them")
    long getRetainedBytes();

    @Description(
            "Stops all traffic on the stack, on every member, until stopFlush. Returns false after a timeout, or if traffic is already stopped")
    boolean startFlush(
            @Description("How long to wait until all messages are consumed, in milliseconds") long timeoutMillis)
            throws InterruptedException;

    @Description("Resumes the traffic that this member stopped with startFlush")
    void stopFlush();
}
