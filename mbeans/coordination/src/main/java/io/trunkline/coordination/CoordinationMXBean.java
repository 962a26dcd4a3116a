package io.trunkline.coordination;

import io.trunkline.mux.jmx.Description;
import java.util.List;

/** What the voters keep for applications. A node has this MBean once it knows of voters. */
@Description("The locks, singletons, counters, maps and ordered services of the whole cluster")
public interface CoordinationMXBean {
    /** Its ObjectName. */
    String NAME = "trunkline:type=Coordination";

    /**
     * A lock or a singleton that is held or waited for.
     *
     * @param kind {@code lock} or {@code singleton}
     * @param owner the holder's node, or nothing
     * @param token the holder's, or 0
     * @param waiters their nodes, the next first
     */
    record LeaseInfo(String kind, String name, String owner, long token, List<String> waiters) {}

    /**
     * The stored state of an ordered service, a counter or a map.
     *
     * @param kind {@code service}, {@code counter} or {@code map}
     * @param stack a service's, or nothing
     * @param hosts the nodes that have it open
     */
    record LogInfo(
            String kind,
            String stack,
            String name,
            List<String> hosts,
            long lastIndex,
            long logBytes,
            long snapshotBytes) {}

    @Description("The node that serves them; empty while this node reaches none")
    String getLeader();

    @Description("Why they cannot be used through this node; empty if they can")
    String getProblem();

    @Description(
            "The singletons and the first 1,000 locks that are held or waited for. It fails while this node reaches no leader")
    List<LeaseInfo> getLeases();

    @Description("The stored ordered services, counters and maps. It fails while this node reaches no leader")
    List<LogInfo> getLogs();

    @Description("Locks and singletons that this node has lost because it could not renew them")
    long getLeasesLost();

    @Description("Multicasts of ordered services that this node gave up with an unknown outcome")
    long getUnknownMessages();

    @Description("Moves a singleton, and returns its new owner")
    String moveSingleton(
            @Description("The singleton's name") String name,
            @Description("The node; empty for the candidate that has waited longest") String node);

    @Description("Deletes a stored state for good. Refused while a node has it open")
    void forget(
            @Description("service, counter or map") String kind,
            @Description("A service's stack; empty for the other kinds") String stack,
            @Description("The service's id, or the name") String name);
}
