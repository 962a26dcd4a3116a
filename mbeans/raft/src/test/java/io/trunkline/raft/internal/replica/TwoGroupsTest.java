package io.trunkline.raft.internal.replica;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.raft.internal.election.VoterPolls;
import io.trunkline.raft.internal.fitness.FitnessMonitor;
import io.trunkline.raft.internal.log.Abstention;
import io.trunkline.raft.internal.log.ReplicaFiles;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.internal.rpc.PeerChannel;
import io.trunkline.raft.internal.rpc.VoterCalls;
import io.trunkline.raft.internal.server.RatisServer;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.LeaderTerm;
import io.trunkline.raft.spi.ReplicatedService;
import io.trunkline.raft.spi.VoterGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.thirdparty.io.grpc.ServerMethodDefinition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three real Ratis servers, each with one port and a replica of two groups. */
class TwoGroupsTest {
    private static final String ELECTION_TIMEOUT = "trunkline.election.timeout.millis";
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final long SPACE = 100;

    private record Place(GroupPeer node, VoterGroup group) {}

    private final Map<GroupPeer, RatisServer> servers = new HashMap<>();
    private final Map<Place, GroupReplica> replicas = new HashMap<>();
    private final Map<Place, Journal> journals = new HashMap<>();

    @TempDir
    Path homes;

    private VoterGroup first;
    private VoterGroup second;

    /** Keeps the journal of the latest term, and has no clients. */
    private final class Service implements ReplicatedService {
        private final Place place;

        Service(Place place) {
            this.place = place;
        }

        @Override
        public LeaderTerm lead(Journal journal, String group) {
            journals.put(place, journal);
            var over = new AtomicBoolean();
            return new LeaderTerm() {
                @Override
                public void open(long term, long index, long inheritedNanos) {}

                @Override
                public boolean isOver() {
                    return over.get();
                }

                @Override
                public void disconnectClients() {
                    over.set(true);
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public List<ServerMethodDefinition<?, ?>> methods(String group) {
            return List.of();
        }

        @Override
        public List<Long> laneSteps() {
            return List.of();
        }
    }

    @BeforeEach
    void startBothGroups() throws IOException {
        System.setProperty(ELECTION_TIMEOUT, "1000");
        List<ServerSocket> reserved = new ArrayList<>();
        for (String name : List.of("A", "B", "C")) {
            var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
            reserved.add(free);
            servers.put(new GroupPeer(GroupPeer.newId(), name, "127.0.0.1", free.getLocalPort()), new RatisServer());
        }
        for (ServerSocket free : reserved) {
            free.close();
        }
        List<GroupPeer> voters = List.copyOf(servers.keySet());
        List<String> ids = voters.stream().map(GroupPeer::id).toList();
        voters.forEach(AddressBook::put);
        first = new VoterGroup(UUID.randomUUID().toString(), ids, voters);
        second = new VoterGroup(UUID.randomUUID().toString(), ids, voters);
        for (GroupPeer node : voters) {
            start(new Place(node, first));
            start(new Place(node, second));
        }
    }

    @AfterEach
    void stopAll() {
        System.clearProperty(ELECTION_TIMEOUT);
        // The followers go first, so that no leader waits for a hand-over.
        replicas.values().stream().filter(it -> !it.leads()).toList().forEach(it -> {
            replicas.values().remove(it);
            it.close();
        });
        replicas.values().forEach(GroupReplica::close);
    }

    private ReplicaFiles files(Place place) {
        String id = place.group().id();
        return new ReplicaFiles(homes.resolve(place.node().name()).resolve(id), id);
    }

    private void start(Place place) throws IOException {
        replicas.put(
                place,
                new GroupReplica(
                        servers.get(place.node()),
                        files(place),
                        place.group(),
                        place.node(),
                        new Service(place),
                        List::of,
                        new VoterPolls(),
                        new FitnessMonitor(PATIENCE.toMillis()),
                        System::nanoTime));
    }

    private Place awaitLeader(VoterGroup group) {
        return await().pollInSameThread()
                .atMost(PATIENCE)
                .until(
                        () -> {
                            for (GroupReplica replica : replicas.values()) {
                                replica.tick();
                            }
                            return replicas.keySet().stream()
                                    .filter(it -> it.group().equals(group)
                                            && replicas.get(it).leads())
                                    .findAny();
                        },
                        Optional::isPresent)
                .orElseThrow();
    }

    private void commit(VoterGroup group, long id, String text) {
        journals.get(awaitLeader(group))
                .commit(new Changes().put(SPACE, id, new byte[0], text.getBytes(UTF_8)))
                .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    private List<String> read(VoterGroup group) {
        return journals.get(awaitLeader(group)).read(SPACE, new long[] {1, 2}).join().stream()
                .flatMap(Optional::stream)
                .map(it -> new String(it, UTF_8))
                .toList();
    }

    @Test
    void oneGroupElectsANewLeaderAndTakesTheOldOneBackWhileTheOtherGoesOn() throws IOException {
        commit(first, 1, "first, before");
        commit(second, 1, "second, before");
        assertThat(replicas.keySet())
                .allSatisfy(it -> assertThat(files(it).term()).isPresent());

        // The replica leaves its server without handing over, as in a crash.
        Place lost = awaitLeader(first);
        servers.get(lost.node()).remove(RaftGroupId.valueOf(UUID.fromString(first.id())));
        replicas.remove(lost).close();

        commit(second, 2, "second, after");
        commit(first, 2, "first, after");
        assertThat(read(first)).containsExactly("first, before", "first, after");
        assertThat(read(second)).containsExactly("second, before", "second, after");
        assertThat(reporter(new Place(lost.node(), second)))
                .isEqualTo(lost.node().id());
        assertThatThrownBy(() -> reporter(lost)).hasMessageContaining("Method not found");

        start(lost);
        long applied = replicas.get(awaitLeader(first)).appliedIndex();
        await().atMost(PATIENCE).until(() -> replicas.get(lost).appliedIndex() >= applied);
        assertThat(reporter(lost)).isEqualTo(lost.node().id());

        replicas.remove(lost).close();
        Abstention.begin(files(lost));
        assertThatThrownBy(() -> start(lost)).hasMessageContaining("abstains from elections cannot share its server");
    }

    private static String reporter(Place place) throws IOException {
        try (var channel = new PeerChannel(place.group().id(), place.node().id())) {
            return channel.call(VoterCalls.REPORT, VoterCalls.EMPTY, PATIENCE, () -> true)
                    .id();
        }
    }
}
