package io.trunkline.cluster.internal.raft;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.broker.Event;
import io.trunkline.broker.EventQueue;
import io.trunkline.broker.Stores;
import io.trunkline.journal.spi.file.JournalRepair;
import io.trunkline.raft.internal.log.ReplicaFiles;
import io.trunkline.raft.internal.state.ReplicaJournal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Voters whose files are damaged. */
@Tag("slow")
class RebuildTest extends LocalVoters {
    private static final String PRECIOUS = "a precious event";
    private String group = "";

    /** These tests wait for many elections. */
    @BeforeAll
    static void electSooner() {
        System.setProperty(ELECTION_TIMEOUT, "1000");
    }

    private static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(60));
    }

    private Node found(List<String> names) throws IOException {
        for (String name : names) {
            start(name, names);
        }
        awaitServing();
        Node a = nodes.get("A");
        a.admin().handOver("A");
        group = a.raft().group().orElseThrow().id();
        publish(a, "first");
        return a;
    }

    private ReplicaFiles files(String name) {
        return new ReplicaFiles(homes.resolve(name).resolve("cluster").resolve(group), group);
    }

    private Path journal(String name) {
        return files(name).directory().resolve(ReplicaJournal.JOURNAL);
    }

    private void awaitApplied() {
        eventually()
                .until(() -> nodes.values().stream()
                                .map(it -> it.admin().appliedIndex())
                                .distinct()
                                .count()
                        == 1);
    }

    private void awaitSound() {
        eventually().untilAsserted(() -> assertThat(nodes.values())
                .allSatisfy(it -> assertThat(it.raft().replicaProblem()).isEmpty())
                .allSatisfy(it -> assertThat(it.admin().replica()).isPresent()));
        awaitServing();
    }

    private static void damage(Path directory, String text) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.filter(it -> it.toFile().length() > 0).toList()) {
                byte[] bytes = Files.readAllBytes(file);
                int offset = new String(bytes, ISO_8859_1).indexOf(text);
                if (offset >= 0) {
                    bytes[offset] ^= 1;
                    Files.write(file, bytes);
                    return;
                }
            }
        }
        throw new AssertionError("no file in " + directory + " holds '" + text + "'");
    }

    private void assertEachLeaderHas(Object... bodies) {
        nodes.forEach((name, node) -> {
            node.admin().handOver(name);
            try (EventQueue queue = Stores.queue(node.broker(), "q")) {
                assertThat(queue.peek(0, 10).stream().map(Event::body)).containsExactly(bodies);
            }
            assertThat(node.leader()).isEqualTo(name);
        });
    }

    @Test
    void aVoterThatLostACommittedEntryElectsNoLeaderThatLacksIt() throws IOException {
        Node a = found(FIRST);
        awaitApplied();
        stop("C");
        Path earlier = homes.resolve("earlier");
        publish(a, PRECIOUS);
        stop("A");
        stop("B");
        // B has synced the entry, and is put back to before it heard of the commit.
        Files.move(journal("B"), earlier);
        Files.createDirectory(journal("B"));
        try (Stream<Path> files = Files.list(journal("C"))) {
            for (Path file : files.toList()) {
                Files.copy(file, journal("B").resolve(file.getFileName()));
            }
        }
        damage(files("B").log(), PRECIOUS);

        Node b = start("B", FIRST);
        Node c = start("C", FIRST);
        eventually().until(() -> b.raft().replicaProblem().contains("abstains"));
        // Longer than two rounds of elections.
        eventually().during(Duration.ofSeconds(4)).until(() -> Stream.of(b, c)
                .allMatch(it -> it.admin().replica().orElseThrow().leader().isEmpty()));

        start("A", FIRST);
        awaitSound();
        assertThat(files("B").abstention()).doesNotExist();
        assertEachLeaderHas("first", PRECIOUS);
    }

    @Test
    void damagedJournalsAreKeptUntilASoundVoterReturnsAndAreThenRebuilt() throws IOException {
        publish(found(FIRST), PRECIOUS);
        awaitApplied();
        stopAll();
        damage(journal("A"), PRECIOUS);
        Files.delete(journal("B").resolve("checkpoint"));

        Node a = start("A", FIRST);
        Node b = start("B", FIRST);
        eventually().until(() -> Stream.of(a, b)
                .allMatch(it -> it.raft().replicaProblem().contains("waits for a voter with a sound journal")));
        assertThat(JournalRepair.verify(journal("B")).entries()).isPositive();

        start("C", FIRST);
        awaitSound();
        assertEachLeaderHas("first", PRECIOUS);
    }

    @Test
    void oneOfTwoVotersRebuildsAMissingJournal() throws IOException {
        List<String> two = List.of("A", "B");
        publish(found(two), PRECIOUS);
        stop("B");
        FileUtils.deleteFully(journal("B"));

        start("B", two);
        awaitSound();
        assertEachLeaderHas("first", PRECIOUS);
    }

    @Test
    void aLeaderThatCannotReadWhatAFollowerLacksMendsItsLog() throws IOException {
        Node a = found(FIRST);
        stop("C");
        publish(a, "readable");
        publish(a, PRECIOUS);
        // Each term begins a segment, and a start keeps only the last two in memory.
        for (String name : List.of("B", "A", "B")) {
            a.admin().handOver(name);
        }
        stop("A");
        a = start("A", FIRST);
        awaitServing();
        a.admin().handOver("A");
        damage(files("A").log(), PRECIOUS);

        start("C", FIRST);
        awaitApplied();
        awaitSound();
        assertEachLeaderHas("first", "readable", PRECIOUS);
    }
}
