package io.trunkline.it.faults;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The faults of a {@link Trial}. Each leaves every node running and connected again. Besides the history, they check
 * this:
 *
 * <ul>
 *   <li>The leader, a follower, both followers, all voters or all nodes are killed. The other nodes' clients make progress while a
 *       majority is left.
 *   <li>The leader or the non-voter is frozen and continued. The other nodes make progress meanwhile.
 *   <li>An old leader returns with uncommitted entries. Its log files held messages that no follower's did, and those
 *       never appear.
 *   <li>A voter is replaced by an empty node, loses its data, or stays away. The others' logs no longer reach back far
 *       enough, and it installs a snapshot.
 *   <li>The nodes restart in turn. A Qpid JMS client whose failover URL names one node sees no error.
 *   <li>The leader or a follower is cut off, one link is cut, or packets or new connections are lost in one direction.
 *       The majority's clients make progress. A leader that nobody can call hands over.
 *   <li>The leader's log or journal has slow, failing or hung syncs, or its disk is nearly full. Another voter leads,
 *       the clients of all nodes make progress, and {@code /health} names the cause.
 *   <li>A follower's disk is full, or one of its syncs fails while the other follower is dead. It recovers by itself,
 *       and writes the entry again before the entry counts.
 *   <li>All three logs are torn and one is damaged, or a stored message is damaged on the leader. The voters start and
 *       name the place. The message arrives whole, and the replica is rebuilt.
 *   <li>The local queues' disk has failing, slow or hung syncs, or is full. The node's clients of clustered stores make
 *       progress. A failed sync is reported as an unknown outcome, and a full disk refuses messages.
 *   <li>A node dies in a hung sync, its local journal is torn, and an older message is damaged. The node starts, cuts
 *       off the tail, and sets the message aside.
 *   <li>One of the leader's lanes hangs. Another voter leads, and {@code /health} says that a lane is stuck.
 *   <li>The wall clocks of a voter and of the local queues' node step a day forward and back. All clients make
 *       progress.
 * </ul>
 */
enum Fault {
    KILL_LEADER(Crashes::killLeader),
    KILL_FOLLOWER(Crashes::killFollower),
    KILL_BOTH_FOLLOWERS(Crashes::killBothFollowers),
    KILL_ALL_VOTERS(Crashes::killAllVoters),
    KILL_ALL_NODES(Crashes::killAllNodes),
    FREEZE_LEADER(Crashes::freezeLeader),
    FREEZE_NON_VOTER(Crashes::freezeNonVoter),
    UNCOMMITTED_ENTRIES(Crashes::returnWithUncommittedEntries),
    ROLLING_RESTART(Crashes::restartInTurn),
    REPLACE_LEADER(Snapshots::replaceLeader),
    REPLACE_FOLLOWER(Snapshots::replaceFollower),
    WIPE_VOTER(Snapshots::wipeVoter),
    LONG_ABSENCE(Snapshots::stayAway),
    CUT_OFF_LEADER(Partitions::cutOffLeader),
    CUT_OFF_FOLLOWER(Partitions::cutOffFollower),
    CUT_ONE_LINK(Partitions::cutOneLink),
    CUT_PACKETS_FROM_LEADER(Partitions::dropPacketsFromLeader),
    CUT_PACKETS_TO_LEADER(Partitions::dropPacketsToLeader),
    CUT_CALLS_FROM_LEADER(Partitions::dropCallsFromLeader),
    CUT_CALLS_TO_LEADER(Partitions::dropCallsToLeader),
    CUT_CALLS_TO_FOLLOWER(Partitions::dropCallsToFollower),
    DISK_SLOW_LOG(DiskFaults::slowLeadersLog),
    DISK_FAILING_LOG(DiskFaults::failLeadersLog),
    DISK_FAILING_JOURNAL(DiskFaults::failLeadersJournal),
    DISK_HUNG_JOURNAL(DiskFaults::hangLeadersJournal),
    DISK_HUNG(DiskFaults::hangLeadersDisk),
    DISK_NEARLY_FULL(DiskFaults::nearlyFillLeadersDisk),
    DISK_FULL(DiskFaults::fillFollowersDisk),
    DISK_ONE_FAILED_SYNC(DiskFaults::failOneSyncOfOnlyFollower),
    DISK_TORN_LOGS(DiskFaults::tearLogs),
    DISK_DAMAGED_EVENT(DiskFaults::damageLeadersEvent),
    DISK_LOCAL_FAILING(LocalDiskFaults::failSyncs),
    DISK_LOCAL_FULL(LocalDiskFaults::fill),
    DISK_LOCAL_CRASH(LocalDiskFaults::slowDownHangAndCrash),
    LANE_HUNG(DiskFaults::hangLeadersLane),
    CLOCK_STEPS(DiskFaults::stepClocks);

    interface Script {
        void play(Scene scene) throws Exception;
    }

    final Script script;

    Fault(Script script) {
        this.script = script;
    }

    /** Reads names with commas between them. */
    static List<Fault> parse(String names) {
        return Stream.of(names.split(",")).map(Fault::valueOf).toList();
    }

    static String format(List<Fault> faults) {
        return faults.stream().map(Fault::name).collect(Collectors.joining(","));
    }

    boolean needsEquipment() {
        return name().startsWith("DISK_") || name().startsWith("LANE_") || name().startsWith("CLOCK_");
    }

    boolean isPartition() {
        return name().startsWith("CUT_");
    }
}
