package io.trunkline.replication;

import io.trunkline.mux.jmx.Description;
import java.io.IOException;
import java.util.List;

/** The group of voters that replicates the clustered stores, as {@code trunkline:type=Replication}. */
@Description("Replicates the clustered stores among the voters, and connects this node to their leader")
public interface ReplicationMXBean {
    /** The ObjectName of the one that a node deploys. */
    String NAME = "trunkline:type=Replication";

    /**
     * A voter as the leader sees it.
     *
     * @param role LEADER or FOLLOWER
     * @param lag the number of committed log entries that it lacks
     * @param silentMillis the time since it last answered the leader
     */
    record ReplicaInfo(String name, String role, String address, long matchIndex, long lag, long silentMillis) {}

    @Description("Starts this node's replica, if it has one, and looks for the leader")
    void start() throws IOException;

    @Description(
            "Stops this node's replica, after handing over if it is the leader. This node's links to clustered stores then wait")
    void stop();

    @Description(
            "OFF on a node without voters, FOUNDING until the first voters have met, SERVING, or UNAVAILABLE while this node reaches no leader")
    String getState();

    @Description(
            "Why clustered stores cannot be used through this node, or what is wrong with its replica; empty if all is well")
    String getProblem();

    @Description("Why the disk of this voter's replica is nearly full; empty while it has room")
    String getDiskWarning();

    @Description("The random id that the group got when it was founded; empty until then")
    String getGroupId();

    @Description("The node that runs the clustered stores; empty while this node reaches none")
    String getLeader();

    @Description("The names of the voters")
    String[] getVoters();

    @Description("The last entry of the log that a majority has synced; -1 while this node reaches no leader")
    long getCommitIndex();

    @Description("The last entry of the log that this node has applied; -1 if this node is not a voter")
    long getAppliedIndex();

    @Description(
            "Each voter's role, address, lag in log entries, and time since it last answered the leader; empty while this node reaches no leader")
    List<ReplicaInfo> getReplicas();

    @Description("Makes a running node a voter, and returns when it has caught up")
    void addVoter(@Description("The node's name") String name);

    @Description(
            "Removes a voter, even a stopped one. The node deletes its replica and still serves clients. Refused if the other voters would have no majority")
    void removeVoter(@Description("The voter's name") String name);

    @Description("Replaces a voter by a running node in one step. For a wiped voter, give its name twice")
    void replaceVoter(
            @Description("The voter that leaves") String leaving, @Description("The node that joins") String joining);

    @Description("Makes a voter the leader")
    void transferLeadership(@Description("The voter's name") String name);
}
