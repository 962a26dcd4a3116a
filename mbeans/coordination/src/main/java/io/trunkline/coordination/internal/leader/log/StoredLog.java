package io.trunkline.coordination.internal.leader.log;

import io.trunkline.coordination.internal.format.CoordinationRecords;
import io.trunkline.coordination.internal.leader.context.LeaderJournal;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogDefinition;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKey;
import io.trunkline.coordination.internal.wire.CoordinationProto.OrderedEntry;
import io.trunkline.coordination.internal.wire.CoordinationProto.SnapshotChunk;
import io.trunkline.coordination.internal.wire.CoordinationProto.StoredSnapshot;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.DamagedJournalException;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** One log in the journal. Its index and its snapshot show only what is committed. */
final class StoredLog {
    final long id;
    final LogIndex index;

    private final LeaderJournal journal;

    /** As it was last submitted. */
    private LogDefinition definition;

    private Optional<StoredSnapshot> snapshot;
    private long appendedIndex;

    private StoredLog(LeaderJournal journal, long id, LogDefinition definition) {
        this.journal = journal;
        this.id = id;
        this.definition = definition;
        index = new LogIndex(definition);
        snapshot = definition.hasSnapshot() ? Optional.of(definition.getSnapshot()) : Optional.empty();
    }

    static StoredLog create(LeaderJournal journal, long id, LogKey key) {
        var log = new StoredLog(
                journal, id, LogDefinition.newBuilder().setKey(key).build());
        log.define(log.definition.toBuilder(), () -> {});
        return log;
    }

    /** Blocks. A damaged entry keeps its place, and stops only a host that needs it. */
    static StoredLog load(LeaderJournal journal, long id, LogDefinition definition) throws IOException {
        var log = new StoredLog(journal, id, definition);
        journal.journal().scan(CoordinationRecords.entrySpace(id), new Journal.Visitor() {
            @Override
            public void visit(long entry, ByteBuffer head, int bodyBytes) {
                CoordinationRecords.checkVersion(head);
                log.restore(entry, head.getLong(), head.getLong(), bodyBytes);
            }

            @Override
            public void damaged(long entry, DamagedJournalException damage) {
                log.restore(entry, 0, 0, 0);
            }
        });
        log.appendedIndex = log.index.lastIndex();
        long generation = definition.getSnapshot().getGeneration();
        journal.append(log.outdated(generation)
                .remove(
                        CoordinationRecords.chunkSpace(id),
                        CoordinationRecords.chunkId(generation + 1, 0),
                        Long.MAX_VALUE));
        return log;
    }

    /** A repair of the journal may have left out entries. They keep their places too. */
    private void restore(long entry, long sender, long sequence, int bodyBytes) {
        while (index.lastIndex() < entry - 1) {
            index.add(0, 0, 0);
        }
        if (entry > index.lastIndex()) {
            index.add(sender, sequence, bodyBytes);
        }
    }

    /** Removes the trimmed entries, and the chunks of earlier generations. */
    private Changes outdated(long generation) {
        var changes = new Changes().remove(CoordinationRecords.entrySpace(id), 0, index.trimmedIndex());
        return generation == 0
                ? changes
                : changes.remove(CoordinationRecords.chunkSpace(id), 0, CoordinationRecords.chunkId(generation, 0) - 1);
    }

    LogKey key() {
        return definition.getKey();
    }

    boolean hasState() {
        return definition.getHasState();
    }

    Optional<StoredSnapshot> snapshot() {
        return snapshot;
    }

    Optional<String> obstacle() {
        return journal.obstacle();
    }

    private void define(LogDefinition.Builder next, Runnable committed) {
        definition = next.build();
        journal.commit(
                new Changes().put(CoordinationRecords.LOGS, id, CoordinationRecords.head(), definition.toByteArray()),
                committed);
    }

    /** From now on, only a snapshot lets entries go. */
    void requireState() {
        define(definition.toBuilder().setHasState(true), () -> {});
    }

    /** Runs the step once all that has been submitted is committed. */
    void afterCommit(Runnable step) {
        journal.commit(new Changes(), step);
    }

    /** The step runs when the entry is committed, and is the last of the index. */
    void append(OrderedEntry entry, Runnable committed) {
        byte[] head = CoordinationRecords.entryHead(entry.getSender(), entry.getSequence());
        journal.commit(
                new Changes()
                        .put(
                                CoordinationRecords.entrySpace(id),
                                ++appendedIndex,
                                head,
                                entry.getBody().toByteArray()),
                () -> {
                    index.add(
                            entry.getSender(),
                            entry.getSequence(),
                            entry.getBody().size());
                    committed.run();
                });
    }

    boolean isTrimming() {
        return definition.getTrimmedIndex() > index.trimmedIndex();
    }

    /** Lets the entries through an index go, with a new snapshot if the log has state. They are removed only when nobody is sent to them. */
    void trim(long through, Optional<StoredSnapshot> next, Runnable committed) {
        long last = Math.max(through, definition.getTrimmedIndex());
        LogDefinition.Builder trimmed = index.prepareTrim(last, definition.toBuilder());
        next.ifPresent(trimmed::setSnapshot);
        define(trimmed, () -> {
            index.trim(last);
            snapshot = next;
            journal.append(outdated(next.map(StoredSnapshot::getGeneration).orElse(0L)));
            committed.run();
        });
    }

    void readEntries(long first, long last, Consumer<List<Optional<byte[]>>> step, Consumer<Throwable> failed) {
        journal.read(
                CoordinationRecords.entrySpace(id),
                LongStream.rangeClosed(first, last).toArray(),
                step,
                failed);
    }

    void readChunk(SnapshotChunk wanted, Consumer<Optional<byte[]>> step, Consumer<Throwable> failed) {
        long[] ids = {CoordinationRecords.chunkId(wanted.getGeneration(), wanted.getNumber())};
        journal.read(CoordinationRecords.chunkSpace(id), ids, bodies -> step.accept(bodies.get(0)), failed);
    }

    void putChunk(SnapshotChunk chunk, Runnable committed) {
        long chunkId = CoordinationRecords.chunkId(chunk.getGeneration(), chunk.getNumber());
        journal.commit(
                new Changes()
                        .put(
                                CoordinationRecords.chunkSpace(id),
                                chunkId,
                                CoordinationRecords.head(),
                                chunk.getData().toByteArray()),
                committed);
    }

    void removeChunks(long generation) {
        journal.append(new Changes()
                .remove(
                        CoordinationRecords.chunkSpace(id),
                        CoordinationRecords.chunkId(generation, 0),
                        CoordinationRecords.chunkId(generation + 1, 0) - 1));
    }

    void delete(Runnable committed) {
        journal.commit(
                new Changes()
                        .remove(CoordinationRecords.LOGS, id, id)
                        .remove(CoordinationRecords.entrySpace(id), 0, Long.MAX_VALUE)
                        .remove(CoordinationRecords.chunkSpace(id), 0, Long.MAX_VALUE),
                committed);
    }
}
