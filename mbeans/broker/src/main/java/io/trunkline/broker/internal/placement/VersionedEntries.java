package io.trunkline.broker.internal.placement;

import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.DamagedJournalException;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/** The entries of one journal space, each of which has its version as its head. */
final class VersionedEntries implements Journal.Visitor {
    /** The bodies by id, in the order of the ids. */
    final Map<Long, byte[]> bodies = new LinkedHashMap<>();

    /** What is wrong with the entries that cannot be read, and the changes that remove them. */
    final List<String> damage = new ArrayList<>();

    final Changes repairs = new Changes();
    long lastId;

    private final long space;
    private final LongStream.Builder found = LongStream.builder();
    private int newestVersion;

    private VersionedEntries(long space) {
        this.space = space;
    }

    /** Reads a journal that has just been opened. The error for a later version calls the entries a list of {@code what}. */
    static VersionedEntries read(Journal journal, long space, int version, String what) throws IOException {
        var entries = new VersionedEntries(space);
        journal.scan(space, entries);
        if (entries.newestVersion > version) {
            throw new IOException("the journal's list of " + what + " has format version " + entries.newestVersion
                    + ", and this release reads version " + version + "; use the release that wrote it");
        }
        long[] ids = entries.found.build().toArray();
        List<Optional<byte[]>> bodies = Answers.await(journal.read(space, ids));
        for (int i = 0; i < ids.length; i++) {
            entries.bodies.put(ids[i], bodies.get(i).orElseThrow());
        }
        return entries;
    }

    @Override
    public void visit(long id, ByteBuffer head, int bodyBytes) {
        newestVersion = Math.max(newestVersion, Byte.toUnsignedInt(head.get()));
        found.add(id);
        lastId = id;
    }

    @Override
    public void damaged(long id, DamagedJournalException problem) {
        damage.add(String.valueOf(problem.getMessage()));
        repairs.remove(space, id, id);
        lastId = id;
    }
}
