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
     * @param lag the committed entries of the log that it lacks
     * @param silentMillis since it last answered the leader
     */
    record ReplicaInfo(String name, String role, String address, long matchIndex, long lag, long silentMillis) {}

    @Description("Starts this node's replica, if it has one, and looks for the leader")
    void start() throws IOException;

    @Description("Hands the lead to another voter, and stops this node's replica; links to clustered stores then wait")
    void stop();

    @Description(
            "OFF without voters, FOUNDING until all first voters have met, then SERVING, or UNAVAILABLE without a leader")
    String getState();

    @Description(
            "Why clustered stores cannot be used through this node, or what ails its replica; empty if all is well")
    String getProblem();

    @Description("Why the disk of this voter's replica is nearly full; empty while it has room")
    String getDiskWarning();

    @Description("The random id that the group got when it was founded; empty before")
    String getGroupId();

    @Description("The node that runs the clustered stores; empty while this node reaches none")
    String getLeader();

    @Description("The names of the voters")
    String[] getVoters();

    @Description("The last entry of the log that a majority has synced; -1 while no leader is in reach")
    long getCommitIndex();

    @Description("The last entry of the log that this node has applied; -1 on one that is no voter")
    long getAppliedIndex();

    @Description("Each voter with its lag, as the leader sees it; empty while no leader is in reach")
    List<ReplicaInfo> getReplicas();

    @Description("Makes a running node a voter, and returns when it has caught up")
    void addVoter(@Description("The node's name") String name);

    @Description("Takes a voter out of the group, running or not; it deletes its replica, and serves clients as before")
    void removeVoter(@Description("The voter's name") String name);

    @Description("Puts a running node in a voter's place in one step; they may have the same name")
    void replaceVoter(
            @Description("The voter that leaves") String leaving, @Description("The node that joins") String joining);

    @Description("Makes a voter the leader")
    void transferLeadership(@Description("The voter's name") String name);
}
