package io.trunkline.raft.spi.node;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.base.spi.threads.VitalThreads;
import io.trunkline.raft.internal.fitness.StallTimer;
import io.trunkline.raft.internal.log.ReplicaFiles;
import io.trunkline.raft.internal.membership.NodeMembership;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.internal.server.RatisServer;
import io.trunkline.raft.spi.GroupPeer;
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
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.ratis.util.FileUtils;

/**
 * What the Raft groups of a node share: its id, its server and port, and its threads. It founds or joins a first group, and
 * can {@linkplain #startGroup start further ones}. Its user finds the other nodes, by passing {@linkplain #announcement()
 * announcements} between them.
 *
 * <p>One thread does all that may wait for the disk. A second keeps the connections, and a third watches the replicas.
 */
public final class RaftNode {
    private static final System.Logger LOG = System.getLogger(RaftNode.class.getName());
    private static final long TICK_MILLIS = 25;
    private static final long PATIENCE_SECONDS = 60;

    private record FurtherGroup(VoterGroup group, GroupMember member) {}

    private final Path directory;
    private final List<LeaderClient> firstClients;
    private final LongSupplier clockNanos;
    private final ScheduledExecutorService thread = newThread("trunkline-replication");
    private final ScheduledExecutorService caller = newThread("trunkline-replication-caller");
    private final ScheduledExecutorService watcher = newThread("trunkline-replication-watcher");
    private final RatisServer server = new RatisServer();
    private final NodeMembership membership;
    private final GroupMember first;
    private final Map<String, FurtherGroup> further = new ConcurrentHashMap<>();
    private volatile Runnable announcer = () -> {};
    private boolean ticking;

    /**
     * The service and the clients are those of the first group. Each client gets a connection of its own.
     *
     * @param directory has the node's identity and its replicas
     * @param node its id is not given, but found in the directory
     * @param firstVoters the names of the nodes that found the first group, in the same order on each of them
     * @param clockNanos a monotonic clock
     */
    public RaftNode(
            Path directory,
            GroupPeer node,
            List<String> firstVoters,
            ReplicatedService service,
            List<LeaderClient> clients,
            LongSupplier clockNanos)
            throws IOException {
        this.directory = directory;
        this.firstClients = clients;
        this.clockNanos = clockNanos;
        RatisSettings.check();
        membership = new NodeMembership(directory, node, firstVoters, () -> announcer.run());
        first = new GroupMember(server, membership::group, membership::present, false, service, clients, clockNanos);
        try {
            runOn(thread, () -> group().ifPresent(this::resume));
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

    private void resume(VoterGroup group) {
        try {
            group.voters().forEach(AddressBook::suggest);
            startFirstReplica(group);
        } catch (IOException e) {
            throw new IllegalStateException("this node's replica cannot start: " + e.getMessage(), e);
        }
    }

    /** The first group, once the node knows it. */
    public Optional<VoterGroup> group() {
        return membership.group();
    }

    /** Of the first group. */
    public GroupAdmin admin() {
        return first.admin();
    }

    /** See {@link GroupMember#replicaProblem()}, of the first group. */
    public String replicaProblem() {
        return first.replicaProblem();
    }

    /** See {@link GroupMember#replicaWarning()}, of the first group. */
    public String replicaWarning() {
        return first.replicaWarning();
    }

    /** Why no leader of the first group serves this node, if none does. */
    public String obstacle() {
        return group().isEmpty() ? membership.foundingObstacle() : first.obstacle();
    }

    /**
     * Takes part in a further group until the node closes. The node runs a replica if it is one of the voters, and otherwise
     * only the client. The voters are fixed. The caller stores the group, and gives the same one to every node at every start.
     *
     * <p>Ratis's server has one id and one election timeout. A node that takes a new id in the first group therefore no longer
     * votes in a further one, and a replica that must abstain cannot run beside one that does not. A further replica that has
     * lost its files stays stopped.
     *
     * @param group its id is a UUID in lower case, and all its voters are founders
     */
    public GroupMember startGroup(VoterGroup group, ReplicatedService service, LeaderClient client) {
        if (group().isEmpty() || watcher.isShutdown()) {
            throw new IllegalStateException("this node is closed, or has yet to join its first group");
        }
        if (!UUID.fromString(group.id()).toString().equals(group.id())
                || group.voters().isEmpty()
                || !group.voters().stream().allMatch(it -> group.founders().contains(it.id()))
                || !group.founders().stream().allMatch(group::hasVoter)) {
            throw new IllegalArgumentException(group
                    + " needs a UUID in lower case for its id, and one or more voters that are also its founders");
        }
        var member =
                new GroupMember(server, () -> Optional.of(group), List::of, true, service, List.of(client), clockNanos);
        runOn(thread, () -> {
            if (further.containsKey(group.id()) || group().orElseThrow().id().equals(group.id())) {
                throw new IllegalStateException("this node already takes part in the group " + group.id());
            }
            group.voters().forEach(AddressBook::suggest);
            client.expectLeader();
            further.put(group.id(), new FurtherGroup(group, member));
        });
        return member;
    }

    public PeerAnnouncement announcement() {
        return membership.announcement();
    }

    /** The step runs whenever the {@link #announcement()} has changed. */
    public void announceBy(Runnable step) {
        announcer = step;
    }

    /** The others are {@code complete} if every node that is in sight has been heard. Any thread may call. */
    public void heard(List<PeerAnnouncement> others, boolean complete) {
        membership.heard(others, complete);
        try {
            thread.execute(this::wake);
        } catch (RejectedExecutionException e) {
            LOG.log(Level.DEBUG, "the replication service has stopped");
        }
    }

    /** A node that has nothing to do with any group does not tick. */
    private void wake() {
        if (!ticking && !watcher.isShutdown() && membership.expectsGroup()) {
            ticking = true;
            firstClients.forEach(LeaderClient::expectLeader);
            repeat(thread, TICK_MILLIS, this::tick);
            repeat(caller, TICK_MILLIS, () -> forEachMember(it -> it.call(id(), clockNanos.getAsLong())));
            repeat(
                    watcher,
                    StallTimer.TICK_MILLIS,
                    () -> forEachMember(it -> it.supervisor().watch(id())));
        }
        membership.warnOfConflicts();
    }

    /** The executor would end the ticks without a word after the first that throws. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private static void repeat(ScheduledExecutorService executor, long millis, Runnable step) {
        executor.scheduleWithFixedDelay(VitalThreads.guard(step), 0, millis, TimeUnit.MILLISECONDS);
    }

    private String id() {
        return membership.self().id();
    }

    private void forEachMember(Consumer<GroupMember> step) {
        step.accept(first);
        further.values().forEach(it -> step.accept(it.member()));
    }

    private ReplicaFiles files(VoterGroup group) {
        return new ReplicaFiles(directory.resolve(group.id()), group.id());
    }

    private void tick() {
        try {
            VoterGroup group = group().orElse(null);
            if (group == null) {
                membership.seekGroup();
            } else {
                first.tend(files(group), () -> startFirstReplica(group));
                followVoters(group);
            }
        } catch (IOException | RuntimeException e) {
            membership.noteFailure(e);
        }
        for (FurtherGroup each : further.values()) {
            if (each.group().hasVoter(id())) {
                each.member().tend(files(each.group()), () -> startFurtherReplica(each));
            }
        }
    }

    private void startFirstReplica(VoterGroup group) throws IOException {
        membership.checkStorage(files(group));
        // The server has one id. If the node has taken a new one, the replicas of the old one must stop.
        for (FurtherGroup each : further.values()) {
            if (!each.group().hasVoter(id())) {
                each.member().supervisor().forget();
            }
        }
        AddressBook.put(membership.self());
        first.supervisor().start(files(group), group, membership.self());
        membership.noteStorage();
    }

    /** The node's id also votes in the other groups, so a replica that has lost its votes cannot start again under a new one. */
    private void startFurtherReplica(FurtherGroup starting) throws IOException {
        ReplicaFiles files = files(starting.group());
        Path marker = directory.resolve(files.group() + ".started");
        boolean hasRun = !Files.notExists(marker);
        if (hasRun && files.term().isEmpty()) {
            throw new IOException(
                    "the replica in " + files.directory()
                            + " is incomplete, and must not vote again under this node's id; the other voters go on without it");
        }
        starting.member().supervisor().start(files, starting.group(), membership.self());
        if (!hasRun) {
            DurableFiles.write(marker, "");
        }
    }

    private void followVoters(VoterGroup before) throws IOException {
        Optional<VoterGroup> told = first.takeLeadersVoters().map(before::withVoters);
        if (told.isEmpty()) {
            membership.remember(first.loggedVoters(id()).map(before::withVoters).orElse(before));
        } else if (before.hasVoter(id()) && !told.get().hasVoter(id())) {
            LOG.log(Level.INFO, "this node is no longer a voter, and deletes its replica");
            first.supervisor().forget();
            FileUtils.deleteFully(files(before).directory());
            membership.leaveVoters(told.get());
        } else {
            membership.remember(told.get());
        }
    }

    /** A leader hands over first. */
    public void close() {
        watcher.shutdown();
        try {
            runOn(thread, () -> {
                thread.shutdown();
                forEachMember(it -> it.supervisor().close());
            });
        } finally {
            runOn(caller, () -> {
                caller.shutdown();
                forEachMember(GroupMember::hangUp);
            });
        }
    }
}
