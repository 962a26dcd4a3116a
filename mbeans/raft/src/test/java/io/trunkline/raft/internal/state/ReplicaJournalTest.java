package io.trunkline.raft.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.raft.internal.log.AppliedPosition;
import io.trunkline.raft.spi.RatisSettings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicaJournalTest {
    private static final long SPACE = 16;
    private final UUID group = UUID.randomUUID();

    @TempDir
    Path directory;

    private static BatchEntry begin(long epoch) {
        return new BatchEntry(epoch, 0, true, ByteString.EMPTY);
    }

    private static ByteString put(long id) {
        return encode(new Changes().put(SPACE, id, new byte[] {1}, new byte[] {2, 3}));
    }

    private static ByteString encode(Changes changes) {
        var bytes = ByteBuffer.allocate((int) BatchEntry.sizeOf(changes));
        assertThatNoException()
                .isThrownBy(() -> BatchEntry.write(changes, (part, length) -> bytes.put(part, 0, length)));
        return ByteString.copyFrom(bytes.array());
    }

    private static boolean apply(ReplicaJournal contents, long index, BatchEntry entry) throws IOException {
        return contents.apply(1, index, BatchEntry.decode(entry.encode()));
    }

    private List<Long> ids(ReplicaJournal contents) throws IOException {
        AppliedPosition.of(contents.journal(), group);
        List<Long> ids = new ArrayList<>();
        contents.journal().scan(SPACE, (id, head, size) -> ids.add(id));
        return ids;
    }

    @Test
    void onlyAnUnbrokenPrefixOfTheLatestEpochCounts() throws IOException {
        try (var contents = new ReplicaJournal(directory, group)) {
            apply(contents, 1, begin(7));
            assertThat(apply(contents, 2, new BatchEntry(7, 1, true, put(1)))).isTrue();
            assertThat(apply(contents, 3, new BatchEntry(7, 3, true, put(2)))).isFalse();
            apply(contents, 4, new BatchEntry(7, 2, false, put(3).substring(0, 5)));
            apply(contents, 5, begin(8));
            assertThat(apply(contents, 6, new BatchEntry(7, 1, true, put(4)))).isFalse();
            apply(contents, 7, new BatchEntry(8, 1, true, put(5)));

            assertThat(ids(contents)).containsExactly(1L, 5L);
        }
    }

    @Test
    void aLargeBatchReachesTheJournalThroughAFileThatIsThenDeleted() throws IOException {
        byte[] large = new byte[(int) RatisSettings.BUFFER_BYTES + 12_345];
        new Random(1).nextBytes(large);
        ByteString batch = encode(new Changes()
                .put(SPACE, 2, new byte[Journal.HEAD_BYTES], large)
                .remove(SPACE, 1, 1)
                .put(SPACE, 3, new byte[0], new byte[0])
                .put(SPACE, 4, new byte[] {1}, new byte[] {5}));
        try (var contents = new ReplicaJournal(directory, group)) {
            apply(contents, 1, begin(7));
            apply(contents, 2, new BatchEntry(7, 1, true, put(1)));
            apply(contents, 3, new BatchEntry(7, 2, false, batch.substring(0, large.length)));
            apply(contents, 4, begin(8));
            for (int from = 0, number = 1; from < batch.size(); from += RatisSettings.PIECE_BYTES, number++) {
                int to = Math.min(batch.size(), from + RatisSettings.PIECE_BYTES);
                apply(contents, 4 + number, new BatchEntry(8, number, to == batch.size(), batch.substring(from, to)));
            }
        }
        try (var contents = new ReplicaJournal(directory, group)) {
            assertThat(ids(contents)).containsExactly(2L, 3L, 4L);
            assertThat(contents.journal().read(SPACE, new long[] {2, 3, 4}).join())
                    .map(Optional::orElseThrow)
                    .containsExactly(large, new byte[0], new byte[] {5});
        }
        assertThat(directory.toFile().list()).containsExactly(ReplicaJournal.JOURNAL);
    }

    @Test
    void aRestartInTheMiddleOfABatchGoesOnFromItsFirstEntry() throws IOException {
        var first = new BatchEntry(7, 1, false, put(1).substring(0, 5));
        try (var contents = new ReplicaJournal(directory, group)) {
            apply(contents, 1, begin(7));
            apply(contents, 2, first);
        }
        try (var contents = new ReplicaJournal(directory, group)) {
            assertThat(contents.snapshot().index()).isEqualTo(1);
            apply(contents, 2, first);
            apply(contents, 3, new BatchEntry(7, 2, true, put(1).substring(5)));
            assertThat(ids(contents)).containsExactly(1L);
        }
        assertThatThrownBy(() -> new ReplicaJournal(directory, UUID.randomUUID()))
                .hasMessageContaining("belongs to the group " + group);
    }

    @Test
    void aCopyIsInstalledOnlyIfItIsFurtherOnAndEarlierEntriesThenChangeNothing() throws IOException {
        try (var leader = new ReplicaJournal(directory.resolve("leader"), group);
                var follower = new ReplicaJournal(directory.resolve("follower"), group)) {
            apply(leader, 1, begin(7));
            leader.journal().backup(directory.resolve("old"));
            apply(leader, 2, new BatchEntry(7, 1, true, put(1)));
            leader.journal().backup(directory.resolve("new"));

            assertThat(follower.install(directory.resolve("new")).orElseThrow().index())
                    .isEqualTo(2);
            assertThat(follower.install(directory.resolve("old"))).isEmpty();
            assertThat(apply(follower, 1, begin(7))).isFalse();
            apply(follower, 3, new BatchEntry(7, 2, true, put(2)));
            assertThat(ids(follower)).containsExactly(1L, 2L);
        }
    }
}
