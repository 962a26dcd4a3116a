package io.trunkline.raft.internal.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.raft.internal.log.LogSegmentFile.Name;
import io.trunkline.raft.internal.log.LogSegmentFile.Span;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLog;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.FileUtils;
import org.apache.ratis.util.SizeInBytes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A log that Ratis has written, in term 3: entries 0 to 3 in a closed segment, and 4 to 7 in the open one. */
class LogRecoveryTest {
    private static final long TERM = 3;

    @TempDir
    Path directory;

    private ReplicaFiles files;
    private Name closed;
    private Name open;

    @BeforeEach
    void writeLog() throws IOException {
        FileUtils.deleteFully(directory.resolve("replica"));
        files = new ReplicaFiles(directory.resolve("replica"), "group");
        files.enterTerm(TERM);
        closed = write(Name.of(files.log(), 0, 3), 3);
        open = write(Name.of(files.log(), 4, LogSegmentFile.UNKNOWN), 7);
        Files.write(open.file(), Arrays.copyOf(Files.readAllBytes(open.file()), 4096));
    }

    private static Name write(Name name, long last) throws IOException {
        try (var out = new SegmentedRaftLogOutputStream(
                name.file().toFile(), false, 1 << 20, 4096, ByteBuffer.allocate(4096))) {
            for (long index = name.first(); index <= last; index++) {
                out.write(entry(index));
            }
        }
        return name;
    }

    private static LogEntryProto entry(long index) {
        return LogEntryProto.newBuilder()
                .setTerm(TERM)
                .setIndex(index)
                .setStateMachineLogEntry(StateMachineLogEntryProto.newBuilder()
                        .setLogData(ByteString.copyFromUtf8(("entry " + index).repeat(20))))
                .build();
    }

    private static Span span(Name segment, long index) throws IOException {
        return LogSegmentFile.read(segment).entries().get((int) (index - segment.first()));
    }

    private static void flip(Name segment, int offset, int bits) throws IOException {
        byte[] bytes = Files.readAllBytes(segment.file());
        bytes[offset] ^= (byte) bits;
        Files.write(segment.file(), bytes);
    }

    private void recover(long applied) throws IOException {
        LogRecovery.run(files, new AppliedPosition(TERM, applied, 0, 0), false);
    }

    /** The entries that Ratis then finds, having checked that it takes the next. */
    private List<Long> openWithRatis(long applied) throws IOException {
        RaftStorage storage = RaftStorage.newBuilder()
                .setDirectory(files.log().getParent().toFile())
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setStorageFreeSpaceMin(SizeInBytes.ZERO)
                .build();
        storage.initialize();
        List<Long> found = new ArrayList<>();
        try (SegmentedRaftLog log = SegmentedRaftLog.newBuilder()
                .setMemberId(RaftGroupMemberId.valueOf(RaftPeerId.valueOf("a"), RaftGroupId.randomId()))
                .setStateMachine(new BaseStateMachine())
                .setStorage(storage)
                .setSnapshotIndexSupplier(() -> applied)
                .setProperties(new RaftProperties())
                .build()) {
            log.open(applied, entry -> found.add(entry.getIndex()));
            log.appendEntry(entry(log.getNextIndex())).join();
        }
        return found;
    }

    private List<Long> indexes() throws IOException {
        List<Long> found = new ArrayList<>();
        for (Name name : Name.list(files.log())) {
            LogSegmentFile segment = LogSegmentFile.read(name);
            assertThat(segment.damage()).isEmpty();
            assertThat(segment.tornAt()).isZero();
            segment.entries().forEach(it -> found.add(it.index()));
        }
        return found;
    }

    private static List<Long> range(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }

    @Test
    void aSoundLogStaysWhole() throws IOException {
        recover(1);

        assertThat(files.abstention()).doesNotExist();
        assertThat(openWithRatis(1)).isEqualTo(range(0, 7));
    }

    @Test
    void anEntryTornAtAnyByteIsCutOffAndTheVoterStillVotes() throws IOException {
        Span last = span(open, 7);
        byte[] whole = Files.readAllBytes(open.file());
        for (int end = last.from() + 1; end <= last.to() - 4; end += 3) {
            byte[] torn = Arrays.copyOf(whole, end);
            Files.write(open.file(), end % 2 == 0 ? torn : Arrays.copyOf(torn, whole.length));
            recover(1);

            assertThat(indexes()).isEqualTo(range(0, 6));
            assertThat(files.abstention()).as("torn at %d", end).doesNotExist();
        }
        assertThat(openWithRatis(1)).isEqualTo(range(0, 6));
    }

    @Test
    void noFlippedBitPassesForATornTail() throws IOException {
        byte[] whole = Files.readAllBytes(open.file());
        for (Span span : List.of(span(open, 6), span(open, 7))) {
            for (int bit = 0; bit < 8 * 16; bit++) {
                Files.write(open.file(), whole);
                flip(open, span.from() + bit / 8, 1 << bit % 8);

                LogSegmentFile segment = LogSegmentFile.read(open);
                assertThat(segment.damage()).as("bit %d of %s", bit, span).isPresent();
                assertThat(segment.lastIndex()).isGreaterThanOrEqualTo(7);
            }
        }
    }

    @Test
    void damageThatTheJournalHasAppliedLosesNothing() throws IOException {
        flip(closed, span(closed, 1).from() + 40, 1);
        recover(2);

        assertThat(files.abstention()).doesNotExist();
        assertThat(openWithRatis(2)).isEqualTo(range(2, 7));

        writeLog();
        flip(open, span(open, 5).from() + 40, 1);
        recover(5);

        assertThat(files.abstention()).doesNotExist();
        assertThat(openWithRatis(5)).isEqualTo(range(6, 7));
    }

    @Test
    void laterDamageIsCutAndKeptAsideAndTheVoterAbstainsInALaterTerm() throws IOException {
        flip(closed, span(closed, 2).from() + 40, 1);
        byte[] damaged = Files.readAllBytes(closed.file());
        recover(0);

        assertThat(files.damagedLog().resolve("log_0-3")).hasBinaryContent(damaged);
        assertThat(files.damagedLog().resolve("log_inprogress_4")).exists();
        assertThat(Abstention.resume(files, 0).orElseThrow().term()).isEqualTo(TERM);
        assertThat(Abstention.resume(files, 0).orElseThrow().term()).isEqualTo(TERM);
        assertThat(files.term()).hasValue(TERM + 1);
        assertThat(openWithRatis(0)).isEqualTo(range(0, 1));
    }

    @Test
    void aMissingSegmentIsDamageToo() throws IOException {
        Files.delete(closed.file());
        recover(1);

        assertThat(files.abstention()).exists();
        assertThat(openWithRatis(1)).isEmpty();
    }

    @Test
    void theOnlyVoterRefusesToLoseEntriesAndChangesNothing() throws IOException {
        int offset = span(open, 5).from();
        flip(open, offset + 40, 1);
        byte[] damaged = Files.readAllBytes(open.file());

        assertThatThrownBy(() -> LogRecovery.run(files, new AppliedPosition(TERM, 1, 0, 0), true))
                .hasMessageContainingAll(open.file() + " at offset " + offset, "entry 5", "no other voter");
        assertThat(open.file()).hasBinaryContent(damaged);
    }

    @Test
    void aJournalFromAnotherVoterReplacesALogThatItHasOvertaken() throws IOException {
        recover(20);
        assertThat(openWithRatis(20)).isEmpty();

        writeLog();
        LogRecovery.run(files, new AppliedPosition(TERM + 1, 5, 0, 0), false);
        assertThat(indexes()).isEmpty();
        assertThat(files.abstention()).doesNotExist();
    }

    @Test
    void anAbstainingVoterTrustsOnlyALaterTermOrTheFurthestLog() {
        var abstention = new Abstention(TERM, 0);
        Optional<TermIndex> furthest = Optional.of(TermIndex.valueOf(TERM, 7));

        assertThat(abstention.isComplete(TermIndex.valueOf(TERM, 1_000), Optional.empty()))
                .isFalse();
        assertThat(abstention.isComplete(TermIndex.valueOf(TERM, 6), furthest)).isFalse();
        assertThat(abstention.isComplete(TermIndex.valueOf(TERM, 7), furthest)).isTrue();
        assertThat(abstention.isComplete(TermIndex.valueOf(TERM + 1, 2), Optional.empty()))
                .isTrue();
    }
}
