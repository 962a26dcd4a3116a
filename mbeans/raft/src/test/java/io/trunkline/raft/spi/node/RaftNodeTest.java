package io.trunkline.raft.spi.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.GroupStatus;
import io.trunkline.raft.spi.LeaderClient;
import io.trunkline.raft.spi.LeaderTerm;
import io.trunkline.raft.spi.ReplicatedService;
import io.trunkline.raft.spi.Rpc;
import io.trunkline.raft.spi.VoterGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.apache.ratis.thirdparty.io.grpc.ServerMethodDefinition;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real nodes, each with one port, that host a second group beside the first. */
class RaftNodeTest {
    private static final String ELECTION_TIMEOUT = "trunkline.election.timeout.millis";
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final List<String> THREE = List.of("A", "B", "C");
    private static final long SPACE = 100;
    private static final Rpc<String, String> CONNECT =
            Rpc.stream("Connect", Rpc.marshaller(it -> it.getBytes(UTF_8), bytes -> new String(bytes, UTF_8)));

    private final Map<String, Node> nodes = new ConcurrentHashMap<>();
    private final Set<Integer> ports = new HashSet<>();
    private LongSupplier clockNanos = System::nanoTime;

    @TempDir
    Path homes;

    private record Node(RaftNode raft, User first, User second) {}

    private record Messages(Runnable heard, Runnable ended) implements StreamObserver<String> {
        @Override
        public void onNext(String message) {
            heard.run();
        }

        @Override
        public void onError(Throwable failure) {
            ended.run();
        }

        @Override
        public void onCompleted() {
            ended.run();
        }
    }

    private static final class Term implements LeaderTerm {
        final Journal journal;
        private final Set<Runnable> clients = new HashSet<>();
        private volatile boolean over;

        Term(Journal journal) {
            this.journal = journal;
        }

        synchronized void accept(Runnable welcome, Runnable disconnect) {
            if (over) {
                disconnect.run();
            } else {
                clients.add(disconnect);
                welcome.run();
            }
        }

        @Override
        public void open(long term, long index, long inheritedNanos) {}

        @Override
        public boolean isOver() {
            return over;
        }

        @Override
        public synchronized void disconnectClients() {
            over = true;
            clients.forEach(Runnable::run);
            clients.clear();
        }

        @Override
        public void close() {}
    }

    /** One group's service and client on one node. The leader greets a client, and keeps it until its term ends. */
    private static final class User implements ReplicatedService, LeaderClient {
        private volatile @Nullable Term term;
        private volatile Runnable hangUp = () -> {};
        private volatile boolean served;

        Optional<Term> term() {
            return Optional.ofNullable(term).filter(it -> !it.isOver());
        }

        private void accept(Runnable welcome, Runnable disconnect) {
            term().ifPresentOrElse(it -> it.accept(welcome, disconnect), disconnect);
        }

        @Override
        public LeaderTerm lead(Journal journal, String group) {
            var next = new Term(journal);
            term = next;
            return next;
        }

        @Override
        public List<ServerMethodDefinition<?, ?>> methods(String group) {
            return List.of(ServerMethodDefinition.create(CONNECT.in(group), ServerCalls.asyncBidiStreamingCall(out -> {
                accept(() -> out.onNext("welcome"), () -> out.onError(Status.UNAVAILABLE.asException()));
                return new Messages(() -> {}, () -> {});
            })));
        }

        @Override
        public List<Long> laneSteps() {
            return List.of();
        }

        @Override
        public void expectLeader() {}

        @Override
        public void connectLocally(Runnable closed) {
            hangUp = closed;
            accept(() -> served = true, closed);
        }

        @Override
        public void connect(Channel node, String group, Consumer<Throwable> failed, Runnable closed) {
            hangUp = closed;
            ClientCalls.asyncBidiStreamingCall(
                    node.newCall(CONNECT.in(group), CallOptions.DEFAULT), new Messages(() -> served = true, closed));
        }

        @Override
        public void disconnect() {
            hangUp.run();
            served = false;
        }

        @Override
        public boolean isServed() {
            return served;
        }

        @Override
        public long cutOffMillis() {
            return 0;
        }
    }

    @BeforeEach
    void steadyTheLeaders() {
        System.setProperty(ELECTION_TIMEOUT, "1000");
    }

    @AfterEach
    void stopAll() {
        List.copyOf(nodes.keySet()).forEach(this::stop);
        System.clearProperty(ELECTION_TIMEOUT);
    }

    private static ConditionFactory eventually() {
        return await().atMost(PATIENCE);
    }

    /** A node listens only once it knows a group, so until then the system could give its port out again. */
    private int newPort() throws IOException {
        while (true) {
            try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (ports.add(free.getLocalPort())) {
                    return free.getLocalPort();
                }
            }
        }
    }

    private RaftNode start(String name, List<String> voters) throws IOException {
        var first = new User();
        var raft = new RaftNode(
                homes.resolve(name),
                new GroupPeer("", name, "127.0.0.1", newPort()),
                voters,
                first,
                List.of(first),
                clockNanos);
        nodes.put(name, new Node(raft, first, new User()));
        raft.announceBy(this::announce);
        announce();
        return raft;
    }

    private synchronized void announce() {
        for (Node node : nodes.values()) {
            node.raft()
                    .heard(
                            nodes.values().stream()
                                    .filter(it -> it != node)
                                    .map(it -> it.raft().announcement())
                                    .toList(),
                            true);
        }
    }

    private void stop(String name) {
        nodes.remove(name).raft().close();
        announce();
    }

    /** Starts the nodes, waits for their first group, and returns a second one with these voters. */
    private VoterGroup found(List<String> names, List<String> secondVoters) throws IOException {
        for (String name : names) {
            start(name, names);
        }
        eventually()
                .until(() -> nodes.values().stream().allMatch(it -> it.first().isServed()));
        List<GroupPeer> voters = secondVoters.stream()
                .map(it -> nodes.get(it).raft().announcement().peer())
                .toList();
        return new VoterGroup(
                UUID.randomUUID().toString(), voters.stream().map(GroupPeer::id).toList(), voters);
    }

    private GroupMember join(String name, VoterGroup group) {
        Node node = nodes.get(name);
        return node.raft().startGroup(group, node.second(), node.second());
    }

    private Journal leadersJournal(Function<Node, User> group) {
        return eventually()
                .until(
                        () -> nodes.values().stream()
                                .flatMap(it -> group.apply(it).term().stream())
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow()
                .journal;
    }

    private void commit(Function<Node, User> group, long id, String text) {
        leadersJournal(group)
                .commit(new Changes().put(SPACE, id, new byte[0], text.getBytes(UTF_8)))
                .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    private List<String> read(Function<Node, User> group) {
        return leadersJournal(group).read(SPACE, new long[] {1, 2}).join().stream()
                .flatMap(Optional::stream)
                .map(it -> new String(it, UTF_8))
                .toList();
    }

    @Test
    void eachGroupHasItsOwnLeaderAndJournalThroughAFailoverAndARestart() throws IOException {
        VoterGroup second = found(THREE, THREE);
        GroupMember a = join("A", second);
        join("B", second);
        join("C", second);
        commit(Node::first, 1, "first, before");
        commit(Node::second, 1, "second, before");

        nodes.get("A").raft().admin().handOver("A");
        a.admin().handOver("B");
        eventually()
                .until(() -> nodes.get("A").first().term().isPresent()
                        && nodes.get("B").second().term().isPresent());
        Term firstTerm = nodes.get("A").first().term().orElseThrow();

        stop("B");
        commit(Node::second, 2, "second, after");
        commit(Node::first, 2, "first, after");
        assertThat(firstTerm.isOver()).isFalse();

        stop("A");
        stop("C");
        for (String name : THREE) {
            start(name, THREE);
            join(name, second);
        }
        assertThat(read(Node::first)).containsExactly("first, before", "first, after");
        assertThat(read(Node::second)).containsExactly("second, before", "second, after");
    }

    @Test
    @Tag("slow")
    void aNodeThatLeavesTheVotersKeepsOnlyItsClientOfTheSecondGroup() throws IOException {
        VoterGroup second = found(THREE, THREE);
        GroupMember a = join("A", second);
        join("B", second);
        GroupMember c = join("C", second);
        GroupAdmin first = nodes.get("A").raft().admin();
        first.handOver("A");
        a.admin().handOver("A");

        first.change("C", "");
        // The port must answer to the node's new id, or it could not be added again.
        first.change("", "C");

        assertThat(c.admin().replica()).isEmpty();
        commit(Node::second, 1, "with two of three");
        eventually()
                .until(
                        () -> c.admin().status().map(GroupStatus::leader),
                        Optional.of(second.founders().get(0))::equals);
    }

    @Test
    @Tag("slow")
    void aSecondReplicaThatHasLostItsVotesStaysStoppedAndIsTriedAgainByTheGivenClock() throws IOException {
        List<String> one = List.of("A");
        VoterGroup second = found(one, one);
        join("A", second);
        commit(Node::second, 1, "kept");
        stop("A");
        Path replica = homes.resolve("A").resolve(second.id());
        Path aside = Files.move(replica, homes.resolve("aside"));

        var now = new AtomicLong(-TimeUnit.HOURS.toNanos(1));
        clockNanos = now::get;
        start("A", one);
        GroupMember member = join("A", second);
        eventually().until(member::replicaProblem, it -> it.contains("must not vote again"));
        commit(Node::first, 1, "not affected");
        assertThat(replica).doesNotExist();

        Files.move(aside, replica);
        eventually()
                .during(Duration.ofSeconds(1))
                .until(() -> member.admin().replica().isEmpty());
        now.addAndGet(TimeUnit.SECONDS.toNanos(1));
        assertThat(read(Node::second)).containsExactly("kept");
    }

    @Test
    void aGroupThatCannotBeHostedIsRefused() throws IOException {
        List<String> one = List.of("A");
        VoterGroup second = found(one, one);
        GroupMember member = join("A", second);

        assertThatThrownBy(() -> join("A", second)).hasMessageContaining("already takes part");
        assertThatThrownBy(() -> join("A", nodes.get("A").raft().group().orElseThrow()))
                .hasMessageContaining("already takes part");
        assertThatThrownBy(() -> join("A", new VoterGroup("orders", second.founders(), second.voters())))
                .hasMessageContaining("UUID");
        assertThatThrownBy(() -> join("A", new VoterGroup(UUID.randomUUID().toString(), List.of(), second.voters())))
                .hasMessageContaining("also its founders");
        assertThatThrownBy(() -> member.admin().change("", "B")).hasMessageContaining("are fixed");

        stop("A");
        start("B", List.of());
        assertThatThrownBy(() -> join("B", second)).hasMessageContaining("yet to join its first group");
    }
}
