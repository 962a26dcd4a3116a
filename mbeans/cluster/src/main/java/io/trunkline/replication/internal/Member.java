package io.trunkline.replication.internal;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.base.spi.threads.VitalThreads;
import io.trunkline.broker.internal.Answers;
import io.trunkline.broker.internal.Clerk;
import io.trunkline.broker.internal.cluster.Seat;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's part in the group: it comes by the group, keeps a replica running and the gateway connected.
 * One thread does all that may wait for the disk. A second keeps the connections, and a third watches the replica.
 */
public final class Member {
    private static final System.Logger LOG = System.getLogger(Member.class.getName());
    private static final long TICK_MILLIS = 25;

    /** What the multiplexer service has heard from the other nodes, and whether that is from all that it sees. */
    private record Company(List<Announcement> others, boolean complete) {}

    private final Seat seat;
    private final Peer node;
    private final List<String> firstVoters;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(Clerk.named("replication"));
    private final ScheduledExecutorService caller = Executors.newSingleThreadScheduledExecutor(
            DaemonThreads.named("trunkline-replication-caller", Member.class));
    private final ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor(
            DaemonThreads.named("trunkline-replication-watcher", Member.class));
    private final VoterPolls polls = new VoterPolls();
    private final ReplicaSupervisor supervisor;
    private final AtomicReference<@Nullable Standing> news = new AtomicReference<>();
    private volatile Identity identity;
    private volatile Company company = new Company(List.of(), false);
    private volatile Runnable announcer = () -> {};
    private volatile @Nullable Dialer dialer;
    private volatile String foundingObstacle =
            "the group of voters is not founded yet: the other nodes have not been heard";
    /** As the replica last had it. A deposed leader, which knows older voters, must not make it delete itself. */
    private long configuration = Long.MAX_VALUE;

    private boolean ticking;
    private volatile String warned = "";

    /** The node's id is not given, but found in its data directory. */
    public Member(Seat seat, Peer node, List<String> firstVoters) throws IOException {
        this.seat = seat;
        this.node = node;
        this.firstVoters = firstVoters;
        RatisSettings.check();
        supervisor = new ReplicaSupervisor(
                seat, this::present, () -> dialer().map(Dialer::leader).orElse(""), polls);
        identity = Identity.read(seat.directory());
        if (identity.peer().isEmpty() && !firstVoters.isEmpty()) {
            identity = new Identity(Peer.newId(), null, false).write(seat.directory());
        }
        try {
            Answers.await(CompletableFuture.runAsync(this::begin, thread));
        } catch (IllegalStateException e) {
            thread.shutdown();
            throw new IOException(e.getMessage(), e);
        }
        seat.gateway().explainBy(this::obstacle);
        thread.execute(this::wake);
    }

    private void begin() {
        // Ratis and gRPC find their parts through this loader, and the threads that they start inherit it.
        Thread.currentThread().setContextClassLoader(Member.class.getClassLoader());
        Group group = identity.group();
        try {
            if (group != null) {
                group.voters().forEach(AddressBook::suggest);
                startReplica(group);
            }
        } catch (IOException e) {
            throw new IllegalStateException("this node's replica cannot start: " + e.getMessage(), e);
        }
    }

    Peer self() {
        return node.withId(identity.peer());
    }

    public Optional<Group> group() {
        return Optional.ofNullable(identity.group());
    }

    Optional<Replica> replica() {
        return supervisor.replica();
    }

    Optional<Dialer> dialer() {
        return Optional.ofNullable(dialer);
    }

    /** Why this node's replica does not do its part, or why the leader commits nothing. */
    public String replicaProblem() {
        String own = supervisor.problem();
        return own.isEmpty() ? dialer().map(Dialer::leadersProblem).orElse("") : own;
    }

    /** Why the disk of this node's replica is nearly full, or nothing. */
    public String replicaWarning() {
        return supervisor.warning();
    }

    public Announcement announcement() {
        return new Announcement(self(), firstVoters, identity.group());
    }

    /** The step runs whenever the {@link #announcement()} has changed. */
    public void announceBy(Runnable step) {
        announcer = step;
    }

    /** Any thread may call. */
    public void heard(List<Announcement> others, boolean complete) {
        company = new Company(others, complete);
        others.stream()
                .map(Announcement::peer)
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
                && (!identity.peer().isEmpty() || company.others().stream().anyMatch(it -> it.group() != null))) {
            ticking = true;
            seat.gateway().want();
            repeat(thread, TICK_MILLIS, this::tick);
            repeat(caller, TICK_MILLIS, () -> group().ifPresent(this::call));
            repeat(watcher, StallTimer.TICK_MILLIS, () -> supervisor.watch(identity.peer()));
        }
        warnOfStrangers();
    }

    /** The executor would end the ticks without a word after the first that throws. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private static void repeat(ScheduledExecutorService executor, long millis, Runnable step) {
        executor.scheduleWithFixedDelay(VitalThreads.guard(step), 0, millis, TimeUnit.MILLISECONDS);
    }

    private void warnOfStrangers() {
        String own = group().map(Group::id).orElse("");
        for (Announcement other : company.others()) {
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
            Group group = identity.group();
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
        Company heard = company;
        Founding founding = Founding.judge(announcement(), heard.others(), heard.complete());
        Group group = founding.group();
        if (group == null) {
            foundingObstacle = founding.obstacle();
            return;
        }
        group.voters().forEach(AddressBook::suggest);
        String id = identity.peer().isEmpty() ? Peer.newId() : identity.peer();
        become(new Identity(id, group, false));
        LOG.log(
                Level.INFO,
                () -> "this node belongs to the group " + group.id() + " of the voters " + Peer.names(group.voters()));
        if (!group.hasVoter(id)
                && group.voters().stream().anyMatch(it -> it.name().equals(node.name()))) {
            warn(
                    "this node is empty, and so is not the voter that had its name; to make it one, run 'trunkline voter replace "
                            + node.name() + " " + node.name() + "'");
        }
    }

    private void become(Identity next) throws IOException {
        identity = next.write(seat.directory());
        announcer.run();
    }

    private void tend(Group group) throws IOException {
        try {
            if (supervisor.isDue()) {
                startReplica(group);
            }
            replica().ifPresent(it -> configuration = it.configuration());
            supervisor.tick(files(group));
        } catch (IOException | RuntimeException e) {
            supervisor.fail(e);
        }
        Standing standing = news.getAndSet(null);
        Optional<Replica> voter = replica().filter(it -> it.counts(identity.peer()));
        if (standing != null) {
            follow(standing);
        } else if (voter.isPresent()) {
            remember(voter.get().voters().list());
        }
    }

    /** It never waits for the disk, so that this node's clients reach the leader whatever ails its replica. */
    private void call(Group group) {
        String self = identity.peer();
        Dialer line = dialer == null ? new Dialer(seat.gateway(), group.id()) : dialer;
        dialer = line;
        line.tick(self, replica(), () -> candidates(group));
        line.poll().ifPresent(news::set);
        polls.tick(
                group.id(),
                group.voters().stream()
                        .map(Peer::id)
                        .filter(id -> group.hasVoter(self) && !id.equals(self))
                        .toList());
    }

    private List<String> candidates(Group group) {
        return Stream.concat(group.voters().stream(), present().stream().map(Announcement::peer))
                .map(Peer::id)
                .distinct()
                .toList();
    }

    private ReplicaFiles files(Group group) {
        return new ReplicaFiles(seat.directory().resolve(group.id()), group.id());
    }

    private void startReplica(Group group) throws IOException {
        ReplicaFiles files = files(group);
        if (identity.hasStorage() && files.term().isEmpty()) {
            // It must never vote again under an id whose votes it has lost. Its journal may be the last one.
            Path aside = seat.directory().resolve("damaged-" + identity.peer());
            boolean kept = Files.exists(files.directory());
            if (kept) {
                DurableFiles.rename(files.directory(), aside);
            }
            warn("the replica in " + files.directory() + " is incomplete, so this node starts again as an empty one"
                    + (kept ? ", and keeps the files in " + aside : "")
                    + "; if it was a voter, run 'trunkline voter replace'");
            become(new Identity(Peer.newId(), group, false));
        }
        AddressBook.put(self());
        supervisor.start(files, group, self());
        if (!identity.hasStorage()) {
            become(new Identity(identity.peer(), group, true));
        }
    }

    private void follow(Standing standing) throws IOException {
        standing.peers().forEach(AddressBook::suggest);
        Group before = requireNonNull(identity.group());
        if (standing.configuration() < 0 || standing.configuration() < configuration) {
            return;
        }
        List<Peer> voters =
                standing.peers().stream().map(it -> AddressBook.find(it.id())).toList();
        if (before.hasVoter(identity.peer()) && !before.withVoters(voters).hasVoter(identity.peer())) {
            LOG.log(Level.INFO, "this node is no longer a voter, and deletes its replica");
            supervisor.forget();
            Directories.delete(files(before).directory());
            become(new Identity(Peer.newId(), before.withVoters(voters), false));
        } else {
            remember(voters);
        }
    }

    private void remember(List<Peer> voters) throws IOException {
        Group group = requireNonNull(identity.group());
        if (!voters.equals(group.voters())) {
            become(new Identity(identity.peer(), group.withVoters(voters), identity.hasStorage()));
        }
    }

    /** The nodes of this group that the multiplexer sees, with this one. */
    private List<Announcement> present() {
        String own = group().map(Group::id).orElse("");
        return Stream.concat(
                        Stream.of(announcement()),
                        company.others().stream()
                                .filter(it ->
                                        it.group() != null && it.group().id().equals(own)))
                .toList();
    }

    private String obstacle() {
        Group group = identity.group();
        if (group == null) {
            return foundingObstacle;
        }
        String leader = replica().map(Replica::leader).orElse("");
        String reason = !leader.isEmpty()
                ? "the leader " + AddressBook.find(leader).name() + " is taking over, or is out of reach"
                : "this node reaches no leader, which needs a majority of "
                        + (group.voters().size() / 2 + 1) + " of the voters " + Peer.names(group.voters())
                        + "; start them, or mend the network";
        return Stream.of(reason, dialer().map(Dialer::lastFailure).orElse(""), supervisor.problem())
                .filter(it -> !it.isEmpty())
                .collect(Collectors.joining("; "));
    }

    /** The gateway's links stay, and wait. */
    public void close() {
        seat.gateway().explainBy(() -> "the replication service is stopped");
        watcher.shutdown();
        try {
            Answers.await(CompletableFuture.runAsync(
                    () -> {
                        thread.shutdown();
                        supervisor.close();
                    },
                    thread));
        } finally {
            Answers.await(CompletableFuture.runAsync(
                    () -> {
                        caller.shutdown();
                        polls.close();
                        dialer().ifPresent(Dialer::hangUp);
                    },
                    caller));
        }
    }
}
