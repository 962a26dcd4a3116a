package io.trunkline.raft.spi.node;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.base.spi.threads.VitalThreads;
import io.trunkline.raft.internal.election.LeaderTracker;
import io.trunkline.raft.internal.election.VoterPolls;
import io.trunkline.raft.internal.fitness.StallTimer;
import io.trunkline.raft.internal.log.Directories;
import io.trunkline.raft.internal.log.ReplicaFiles;
import io.trunkline.raft.internal.membership.GroupFounding;
import io.trunkline.raft.internal.membership.PeerIdentity;
import io.trunkline.raft.internal.replica.GroupReplica;
import io.trunkline.raft.internal.replica.ReplicaSupervisor;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.internal.server.RatisServer;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.GroupStatus;
import io.trunkline.raft.spi.LeaderClient;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.RatisSettings;
import io.trunkline.raft.spi.ReplicatedService;
import io.trunkline.raft.spi.VoterGroup;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's part in a Raft group. It founds or joins the group, keeps a replica running, and keeps its client connected to the
 * leader. Its user finds the other nodes, by passing {@linkplain #announcement() announcements} between them.
 *
 * <p>One thread does all that may wait for the disk. A second keeps the connections, and a third watches the replica.
 */
public final class RaftNode {
    private static final System.Logger LOG = System.getLogger(RaftNode.class.getName());
    private static final long TICK_MILLIS = 25;
    private static final long PATIENCE_SECONDS = 60;

    /** What the other nodes have announced, and whether every node that is in sight has been heard. */
    private record HeardNodes(List<PeerAnnouncement> others, boolean complete) {}

    private final Path directory;
    private final LeaderClient client;
    private final LongSupplier clockNanos;
    private final GroupPeer node;
    private final List<String> firstVoters;
    private final ScheduledExecutorService thread = newThread("trunkline-replication");
    private final ScheduledExecutorService caller = newThread("trunkline-replication-caller");
    private final ScheduledExecutorService watcher = newThread("trunkline-replication-watcher");
    private final VoterPolls polls = new VoterPolls();
    private final LeaderTracker tracker;
    private final ReplicaSupervisor supervisor;
    private final GroupAdmin admin;
    private final AtomicReference<@Nullable GroupStatus> leadersStatus = new AtomicReference<>();
    private volatile PeerIdentity identity;
    private volatile HeardNodes heardNodes = new HeardNodes(List.of(), false);
    private volatile Runnable announcer = () -> {};

    private volatile String foundingObstacle =
            "the group of voters is not founded yet: the other nodes have not been heard";
    /** As the replica last had it. A deposed leader, which knows older voters, must not make it delete itself. */
    private long configuration = Long.MAX_VALUE;

    private boolean ticking;
    private volatile String warned = "";

    /**
     * @param directory has the node's identity and its replica
     * @param node its id is not given, but found in the directory
     * @param firstVoters the names of the nodes that found the group, in the same order on each of them
     */
    public RaftNode(
            Path directory,
            GroupPeer node,
            List<String> firstVoters,
            ReplicatedService service,
            LeaderClient client,
            LongSupplier clockNanos)
            throws IOException {
        this.directory = directory;
        this.client = client;
        this.clockNanos = clockNanos;
        this.node = node;
        this.firstVoters = firstVoters;
        RatisSettings.check();
        tracker = new LeaderTracker(client, clockNanos);
        supervisor =
                new ReplicaSupervisor(new RatisServer(), service, this::present, tracker::leader, polls, clockNanos);
        admin = new GroupAdmin(this::group, supervisor::replica, tracker, clockNanos);
        identity = PeerIdentity.read(directory);
        if (identity.peer().isEmpty() && !firstVoters.isEmpty()) {
            identity = new PeerIdentity(GroupPeer.newId(), null, false).write(directory);
        }
        try {
            runOn(thread, this::begin);
        } catch (IllegalStateException e) {
            thread.shutdown();
            throw new IOException(e.getMessage(), e);
        }

        thread.execute(this::wake);
    }

    /** Ratis and gRPC find their parts through the thread's context class loader, and the threads that they start inherit it. */
    private static ScheduledExecutorService newThread(String name) {
        return Executors.newSingleThreadScheduledExecutor(DaemonThreads.named(name, RaftNode.class));
    }

    private static void runOn(Executor executor, Runnable step) {
        try {
            CompletableFuture.runAsync(step, executor).get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new IllegalStateException(requireNonNull(e.getCause()).getMessage(), e);
        } catch (TimeoutException e) {
            throw new IllegalStateException(
                    "the replica has not started or stopped in " + PATIENCE_SECONDS + " s; check the disk", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("the wait for the replica was interrupted", e);
        }
    }

    private void begin() {
        VoterGroup group = identity.group();
        try {
            if (group != null) {
                group.voters().forEach(AddressBook::suggest);
                startReplica(group);
            }
        } catch (IOException e) {
            throw new IllegalStateException("this node's replica cannot start: " + e.getMessage(), e);
        }
    }

    private GroupPeer self() {
        return node.withId(identity.peer());
    }

    public Optional<VoterGroup> group() {
        return Optional.ofNullable(identity.group());
    }

    public GroupAdmin admin() {
        return admin;
    }

    /** Why this node's replica does not do its part, or why the leader commits nothing. */
    public String replicaProblem() {
        String own = supervisor.problem();
        return own.isEmpty() ? tracker.leadersProblem() : own;
    }

    /** Why the disk of this node's replica is nearly full, or nothing. */
    public String replicaWarning() {
        return supervisor.warning();
    }

    public PeerAnnouncement announcement() {
        return new PeerAnnouncement(self(), firstVoters, identity.group());
    }

    /** The step runs whenever the {@link #announcement()} has changed. */
    public void announceBy(Runnable step) {
        announcer = step;
    }

    /** The others are {@code complete} if every node that is in sight has been heard. Any thread may call. */
    public void heard(List<PeerAnnouncement> others, boolean complete) {
        heardNodes = new HeardNodes(others, complete);
        others.stream()
                .map(PeerAnnouncement::peer)
                .filter(it -> !it.id().isEmpty() && !it.id().equals(identity.peer()))
                .forEach(AddressBook::put);
        try {
            thread.execute(this::wake);
        } catch (RejectedExecutionException e) {
            LOG.log(Level.DEBUG, "the replication service has stopped");
        }
    }

    /** A node that has nothing to do with any group does not tick. */
    private void wake() {
        if (!ticking
                && !watcher.isShutdown()
                && (!identity.peer().isEmpty() || heardNodes.others().stream().anyMatch(it -> it.group() != null))) {
            ticking = true;
            client.expectLeader();
            repeat(thread, TICK_MILLIS, this::tick);
            repeat(caller, TICK_MILLIS, () -> group().ifPresent(this::call));
            repeat(watcher, StallTimer.TICK_MILLIS, () -> supervisor.watch(identity.peer()));
        }
        warnOfConflicts();
    }

    /** The executor would end the ticks without a word after the first that throws. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private static void repeat(ScheduledExecutorService executor, long millis, Runnable step) {
        executor.scheduleWithFixedDelay(VitalThreads.guard(step), 0, millis, TimeUnit.MILLISECONDS);
    }

    private void warnOfConflicts() {
        String own = group().map(VoterGroup::id).orElse("");
        for (PeerAnnouncement other : heardNodes.others()) {
            if (!own.isEmpty() && other.group() != null && !other.group().id().equals(own)) {
                warn(
                        other.peer().name()
                                + " belongs to another group of voters, whose stores are not this one's; give the two groups different --cluster names");
            } else if (!own.isEmpty()
                    && other.peer().id().equals(identity.peer())
                    && !other.peer().equals(self())) {
                warn(
                        other.peer().name()
                                + " has a copy of this node's data directory, which can lose events; stop it, and delete its data/cluster");
            }
        }
    }

    private void warn(String text) {
        if (!text.equals(warned)) {
            warned = text;
            LOG.log(Level.WARNING, () -> text);
        }
    }

    private void tick() {
        try {
            VoterGroup group = identity.group();
            if (group == null) {
                seekGroup();
            } else {
                tend(group);
            }
        } catch (IOException | RuntimeException e) {
            foundingObstacle = "the replication service is failing: " + e.getMessage();
            warn("the replication service is failing: " + e);
        }
    }

    private void seekGroup() throws IOException {
        HeardNodes heard = heardNodes;
        GroupFounding founding = GroupFounding.judge(announcement(), heard.others(), heard.complete());
        VoterGroup group = founding.group();
        if (group == null) {
            foundingObstacle = founding.obstacle();
            return;
        }
        group.voters().forEach(AddressBook::suggest);
        String id = identity.peer().isEmpty() ? GroupPeer.newId() : identity.peer();
        become(new PeerIdentity(id, group, false));
        LOG.log(
                Level.INFO,
                () -> "this node belongs to the group " + group.id() + " of the voters "
                        + GroupPeer.names(group.voters()));
        if (!group.hasVoter(id)
                && group.voters().stream().anyMatch(it -> it.name().equals(node.name()))) {
            warn(
                    "this node is empty, and so is not the voter that had its name; to make it one, run 'trunkline voter replace "
                            + node.name() + " " + node.name() + "'");
        }
    }

    private void become(PeerIdentity next) throws IOException {
        identity = next.write(directory);
        announcer.run();
    }

    private void tend(VoterGroup group) throws IOException {
        try {
            if (supervisor.isDue()) {
                startReplica(group);
            }
            supervisor.replica().ifPresent(it -> configuration = it.configuration());
            supervisor.tick(files(group));
        } catch (IOException | RuntimeException e) {
            supervisor.fail(e);
        }
        GroupStatus status = leadersStatus.getAndSet(null);
        Optional<GroupReplica> voter = supervisor.replica().filter(it -> it.counts(identity.peer()));
        if (status != null) {
            follow(status);
        } else if (voter.isPresent()) {
            remember(voter.get().voters().list());
        }
    }

    /** It never waits for the disk, so that this node's clients reach the leader whatever ails its replica. */
    private void call(VoterGroup group) {
        String self = identity.peer();
        Optional<GroupReplica> replica = supervisor.replica();
        String followed =
                replica.filter(it -> it.counts(self)).map(GroupReplica::leader).orElse("");
        tracker.tick(
                group.id(), self, followed, replica.filter(GroupReplica::leads).isPresent(), () -> candidates(group));
        tracker.poll().ifPresent(leadersStatus::set);
        polls.tick(
                group.id(),
                group.voters().stream()
                        .map(GroupPeer::id)
                        .filter(id -> group.hasVoter(self) && !id.equals(self))
                        .toList(),
                clockNanos.getAsLong());
    }

    private List<String> candidates(VoterGroup group) {
        return Stream.concat(group.voters().stream(), present().stream().map(PeerAnnouncement::peer))
                .map(GroupPeer::id)
                .distinct()
                .toList();
    }

    private ReplicaFiles files(VoterGroup group) {
        return new ReplicaFiles(directory.resolve(group.id()), group.id());
    }

    private void startReplica(VoterGroup group) throws IOException {
        ReplicaFiles files = files(group);
        if (identity.hasStorage() && files.term().isEmpty()) {
            // It must never vote again under an id whose votes it has lost. Its journal may be the last one.
            Path aside = directory.resolve("damaged-" + identity.peer());
            boolean kept = Files.exists(files.directory());
            if (kept) {
                DurableFiles.rename(files.directory(), aside);
            }
            warn("the replica in " + files.directory() + " is incomplete, so this node starts again as an empty one"
                    + (kept ? ", and keeps the files in " + aside : "")
                    + "; if it was a voter, run 'trunkline voter replace'");
            become(new PeerIdentity(GroupPeer.newId(), group, false));
        }
        AddressBook.put(self());
        supervisor.start(files, group, self());
        if (!identity.hasStorage()) {
            become(new PeerIdentity(identity.peer(), group, true));
        }
    }

    private void follow(GroupStatus status) throws IOException {
        status.peers().forEach(AddressBook::suggest);
        VoterGroup before = requireNonNull(identity.group());
        if (status.configuration() < 0 || status.configuration() < configuration) {
            return;
        }
        List<GroupPeer> voters =
                status.peers().stream().map(it -> AddressBook.find(it.id())).toList();
        if (before.hasVoter(identity.peer()) && !before.withVoters(voters).hasVoter(identity.peer())) {
            LOG.log(Level.INFO, "this node is no longer a voter, and deletes its replica");
            supervisor.forget();
            Directories.delete(files(before).directory());
            become(new PeerIdentity(GroupPeer.newId(), before.withVoters(voters), false));
        } else {
            remember(voters);
        }
    }

    private void remember(List<GroupPeer> voters) throws IOException {
        VoterGroup group = requireNonNull(identity.group());
        if (!voters.equals(group.voters())) {
            become(new PeerIdentity(identity.peer(), group.withVoters(voters), identity.hasStorage()));
        }
    }

    /** The nodes of this group that are in sight, with this one. */
    private List<PeerAnnouncement> present() {
        String own = group().map(VoterGroup::id).orElse("");
        return Stream.concat(
                        Stream.of(announcement()),
                        heardNodes.others().stream()
                                .filter(it ->
                                        it.group() != null && it.group().id().equals(own)))
                .toList();
    }

    /** Why no leader serves this node, if none does. */
    public String obstacle() {
        VoterGroup group = identity.group();
        if (group == null) {
            return foundingObstacle;
        }
        String leader = supervisor.replica().map(GroupReplica::leader).orElse("");
        String reason = !leader.isEmpty()
                ? "the leader " + AddressBook.find(leader).name() + " is taking over, or is out of reach"
                : "this node reaches no leader, which needs a majority of "
                        + (group.voters().size() / 2 + 1) + " of the voters " + GroupPeer.names(group.voters())
                        + "; start them, or mend the network";
        return Stream.of(reason, tracker.lastFailure(), supervisor.problem())
                .filter(it -> !it.isEmpty())
                .collect(Collectors.joining("; "));
    }

    /** A leader hands over first. */
    public void close() {
        watcher.shutdown();
        try {
            runOn(thread, () -> {
                thread.shutdown();
                supervisor.close();
            });
        } finally {
            runOn(caller, () -> {
                caller.shutdown();
                polls.close();
                tracker.hangUp();
            });
        }
    }
}
