package io.trunkline.coordination.internal.leader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.coordination.internal.host.HostEnvironment;
import io.trunkline.coordination.internal.lease.LeaseSession;
import io.trunkline.coordination.internal.link.CoordinationSettings;
import io.trunkline.coordination.internal.link.LeaderLink;
import io.trunkline.coordination.internal.objects.ReplicatedCounter;
import io.trunkline.coordination.internal.objects.ReplicatedMap;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.file.FileJournal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A leader on a journal of version 1, whose bytes are written out here so that no change of the format goes unnoticed. */
class StoredRecordsTest {
    private static final long FIRST_LOG_SPACE = (1L << 61) + 2;
    private static final long FIRST_CHUNK = 1L << 24;
    private static final String ENTRY_HEAD = "01 0000000000000077 0000000000000001";

    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final ExecutorService workers = Executors.newCachedThreadPool();
    private final LeaderLink link = new LeaderLink("A", new Random(1), thread, System::nanoTime);
    private FileJournal journal;

    @TempDir
    Path directory;

    @BeforeEach
    void open() throws IOException {
        journal = FileJournal.open(directory.resolve("journal"));
    }

    @AfterEach
    void close() throws IOException {
        link.stop();
        thread.shutdownNow();
        workers.shutdownNow();
        journal.close();
    }

    private void put(long space, long id, String head, String body) {
        journal.commit(new Changes().put(space, id, bytes(head), bytes(body))).join();
    }

    private static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }

    private HostEnvironment lead() throws IOException {
        var leader = new CoordinationLeader("A", journal, thread, thread, System::nanoTime, 1 << 20);
        leader.open(System.nanoTime());
        link.connect(
                toNode -> Optional.of(new CoordinationEndpoint.LocalSink(leader.accept(toNode), thread)), () -> {});
        Duration patience = Duration.ofMinutes(1);
        var settings = new CoordinationSettings(patience, patience, patience, directory);
        return new HostEnvironment(link, settings, workers, thread, System::nanoTime, new LongAdder());
    }

    @Test
    void aCounterIsItsSnapshotAndTheEntriesAfterIt() throws IOException {
        put(8, 1, "01", "0a05 0801 1a016e  1001  1801  2206 0801 1001 1809");
        put(FIRST_LOG_SPACE + 1, FIRST_CHUNK, "01", "01 0000000000000028");
        // A crash has left an entry that was trimmed.
        put(FIRST_LOG_SPACE, 1, ENTRY_HEAD, "0a0101 1209 01 0000000000000064");
        put(FIRST_LOG_SPACE, 2, ENTRY_HEAD, "0a0101 1209 01 0000000000000002");

        assertThat(new ReplicatedCounter("n", lead()).get()).isEqualTo(42);
    }

    @Test
    void aMapIsItsSnapshotAndTheEntriesAfterIt() throws IOException {
        put(8, 1, "01", "0a05 0802 1a016d  1001  2204 0801 1811");
        put(FIRST_LOG_SPACE + 1, FIRST_CHUNK, "01", "01 00000001 00000001006b 000000010076");
        put(FIRST_LOG_SPACE, 1, ENTRY_HEAD, "0a0101 120d 00 000000010061 0000000100e4");

        assertThat(new ReplicatedMap("m", lead()).toMap()).isEqualTo(Map.of("k", "v", "a", "ä"));
    }

    @Test
    void tokensBeginAboveTheLastReservation() throws Exception {
        put(9, 300_000, "01", "");
        var session = new LeaseSession(LeaseKind.LOCK, Duration.ofMinutes(1), System::nanoTime);
        link.add(link.newId(), session);
        lead();

        LeaseSession.Claim claim = session.claim("l", true);

        assertThat(claim.granted.get()).isTrue();
        assertThat(claim.token()).isEqualTo(300_001);
    }

    @Test
    void aLaterVersionIsRefused() {
        put(8, 1, "02", "");

        assertThatThrownBy(this::lead).hasMessageContaining("of version 2, and this release reads version 1");
    }
}
