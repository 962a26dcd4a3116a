package io.trunkline.raft.internal.membership;

import io.trunkline.raft.internal.fitness.Fitness;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.internal.wire.ReplicationProto.VoterChange;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.GroupStatus;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.RatisSettings;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.jspecify.annotations.Nullable;

/** What the leader knows of the voters, and how it changes them. Its methods block. */
public final class Voters {
    private static final System.Logger LOG = System.getLogger(Voters.class.getName());
    private static final long HAND_OVER_MILLIS = 3_000;
    private static final Duration NOTICE_PATIENCE = Duration.ofSeconds(15);
    public static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    public static final Duration CHANGE_PATIENCE = Duration.ofHours(1);

    private final RaftServer.Division division;
    private final Supplier<List<PeerAnnouncement>> present;
    private final Function<String, Fitness> fitness;
    private final LongSupplier clockNanos;

    /** The {@code present} nodes are those of this group that are in sight. */
    public Voters(
            RaftServer.Division division,
            Supplier<List<PeerAnnouncement>> present,
            Function<String, Fitness> fitness,
            LongSupplier clockNanos) {
        this.fitness = fitness;
        this.division = division;
        this.present = present;
        this.clockNanos = clockNanos;
    }

    /** As this replica's own log has them. */
    public List<GroupPeer> list() {
        return division.getRaftConf().getAllPeers().stream()
                .map(it -> AddressBook.find(it.getId().toString()))
                .sorted(Comparator.comparing(GroupPeer::name).thenComparing(GroupPeer::id))
                .toList();
    }

    public GroupStatus status() throws IOException {
        DivisionInfo info = division.getInfo();
        List<ServerRpcProto> followers = info.getRoleInfoProto().getLeaderInfo().getFollowerInfoList();
        long[] matched = info.getFollowerMatchIndices();
        if (!info.isLeaderReady() || matched == null || matched.length != followers.size()) {
            throw new IOException("it does not lead, or the voters are changing");
        }
        RaftLog log = division.getRaftLog();
        Map<String, GroupStatus.Progress> progress = new HashMap<>();
        for (int i = 0; i < matched.length; i++) {
            String id = followers.get(i).getId().getId().toStringUtf8();
            progress.put(
                    id,
                    new GroupStatus.Progress(
                            AddressBook.find(id), matched[i], followers.get(i).getLastRpcElapsedTimeMs()));
        }
        RaftConfiguration voters = division.getRaftConf();
        boolean settled =
                voters.getPreviousPeers().isEmpty() && voters.getLogEntryIndex() <= log.getLastCommittedIndex();
        return new GroupStatus(
                division.getId().toString(),
                settled ? voters.getLogEntryIndex() : -1,
                log.getLastCommittedIndex(),
                list().stream()
                        .map(peer -> progress.getOrDefault(
                                peer.id(), new GroupStatus.Progress(peer, log.getFlushIndex(), 0)))
                        .toList(),
                "");
    }

    /** Returns once the new voter has caught up and the change is committed. */
    public void change(VoterChange change) throws IOException {
        awaitNoticeOfRemoval(change.getJoining());
        List<GroupPeer> voters = new ArrayList<>(list());
        if (!change.getLeaving().isEmpty()) {
            voters.remove(voter(change.getLeaving()));
        }
        if (!change.getJoining().isEmpty()) {
            voters.add(newcomer(change.getJoining(), voters));
        }
        if (voters.isEmpty()) {
            throw new IllegalArgumentException(change.getLeaving() + " is the only voter; add another first");
        }
        if (change.getJoining().isEmpty()) {
            requireMajorityOf(voters);
        }
        List<RaftPeer> peers =
                voters.stream().map(it -> AddressBook.raftPeer(it.id())).toList();
        check(division.getRaftServer()
                .setConfiguration(
                        new SetConfigurationRequest(ClientId.randomId(), division.getId(), group(), 0, peers)));
        LOG.log(Level.INFO, () -> "the voters are now " + GroupPeer.names(voters));
    }

    /** A node that hears of its removal gives up its replica and its id, so until then it cannot be added again. */
    private void awaitNoticeOfRemoval(String name) throws IOException {
        long start = clockNanos.getAsLong();
        while (present.get().stream()
                .anyMatch(it -> it.peer().name().equals(name) && it.claimsToVote() && !isVoter(it.peer()))) {
            if (clockNanos.getAsLong() - start > NOTICE_PATIENCE.toNanos()) {
                throw new IOException(
                        "'" + name + "' has not heard that it was removed; see that it reaches the leader");
            }
            LockSupport.parkNanos(LOOK_NANOS);
        }
    }

    private boolean isVoter(GroupPeer peer) {
        return list().stream().anyMatch(it -> it.id().equals(peer.id()));
    }

    /** The change could not be committed otherwise, and nor could anything after it. */
    private void requireMajorityOf(List<GroupPeer> voters) throws IOException {
        List<GroupPeer> silent = status().voters().stream()
                .filter(it -> voters.contains(it.peer()) && !isResponsive(it))
                .map(GroupStatus.Progress::peer)
                .toList();
        if (2 * silent.size() >= voters.size()) {
            throw new IllegalArgumentException(
                    "the voters " + GroupPeer.names(voters) + " would have no majority, as nothing is heard from "
                            + GroupPeer.names(silent) + "; remove or start those first");
        }
    }

    private static boolean isResponsive(GroupStatus.Progress voter) {
        return voter.silentMillis() < 2 * RatisSettings.electionMillis();
    }

    private GroupPeer voter(String name) {
        return list().stream()
                .filter(it -> it.name().equals(name) || it.id().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + name + "' is no voter; the voters are " + GroupPeer.names(list())));
    }

    private GroupPeer newcomer(String name, List<GroupPeer> staying) {
        List<GroupPeer> nodes =
                present.get().stream().map(PeerAnnouncement::peer).toList();
        List<GroupPeer> named =
                nodes.stream().filter(it -> it.name().equals(name)).toList();
        if (named.size() != 1) {
            throw new IllegalArgumentException(
                    named.isEmpty()
                            ? "no node named '" + name + "' is in the cluster; start it first. These are: "
                                    + GroupPeer.names(nodes)
                            : named.size() + " nodes are named '" + name + "'; give each its own --name");
        }
        if (isVoter(named.get(0))) {
            throw new IllegalArgumentException("'" + name + "' is a voter already");
        }
        if (staying.stream().anyMatch(it -> it.name().equals(name))) {
            throw new IllegalArgumentException(
                    "a voter named '" + name + "' had another data directory; replace it by the new one instead");
        }
        return named.get(0);
    }

    /** An empty name stands for the fittest voter that is furthest on. */
    public void handOver(String name) throws IOException {
        String self = division.getId().toString();
        GroupPeer successor = !name.isEmpty()
                ? voter(name)
                : status().voters().stream()
                        .filter(it -> !it.peer().id().equals(self) && isResponsive(it))
                        .min(Comparator.comparing((GroupStatus.Progress it) ->
                                        fitness.apply(it.peer().id()))
                                .thenComparing(GroupStatus.Progress::matchIndex, Comparator.reverseOrder()))
                        .orElseThrow(() -> new IOException("no other voter can take over"))
                        .peer();
        transfer(RaftPeerId.valueOf(successor.id()), HAND_OVER_MILLIS);
    }

    /**
     * Gives up the lead in any case, and throws if the successor has not taken it. Ratis hands over only once it has
     * committed, and not while the voters change.
     */
    public void leave(String successor) throws IOException {
        long patienceMillis = RatisSettings.patience().toMillis();
        try {
            transfer(RaftPeerId.valueOf(successor), patienceMillis);
        } catch (IOException e) {
            if (division.getInfo().isLeader()) {
                transfer(null, patienceMillis);
            }
            throw e;
        }
    }

    /** Without a successor the leader only steps down. */
    private void transfer(@Nullable RaftPeerId successor, long patienceMillis) throws IOException {
        check(division.getRaftServer()
                .transferLeadership(new TransferLeadershipRequest(
                        ClientId.randomId(), division.getId(), group(), 0, successor, patienceMillis)));
    }

    private RaftGroupId group() {
        return division.getMemberId().getGroupId();
    }

    private static void check(RaftClientReply reply) throws IOException {
        if (!reply.isSuccess()) {
            throw new IOException(String.valueOf(reply.getException().getMessage()));
        }
    }
}
