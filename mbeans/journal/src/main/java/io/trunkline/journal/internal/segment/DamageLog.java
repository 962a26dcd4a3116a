package io.trunkline.journal.internal.segment;

import io.trunkline.journal.internal.disk.Disk;
import io.trunkline.journal.spi.Damage;
import io.trunkline.journal.spi.DamagedJournalException;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Hears of the damage that an open journal meets. It logs each record once, and copies its bytes aside. */
public final class DamageLog {
    private static final Logger LOG = System.getLogger("io.trunkline.journal");

    private final Disk disk;
    private final Path directory;
    private final Set<DamagedPut> copied = new HashSet<>();
    private final Set<Path> files = ConcurrentHashMap.newKeySet();
    private volatile @Nullable String first;

    public DamageLog(Disk disk, Path directory) {
        this.disk = disk;
        this.directory = directory;
    }

    public Optional<String> first() {
        return Optional.ofNullable(first);
    }

    /** Whether reclaiming should replace the segment, however much of it is live. */
    public boolean affects(Segment segment) {
        return files.contains(segment.file);
    }

    /** For damage that belongs to no known entry. */
    public synchronized void report(Segment segment, DamagedJournalException damage) {
        files.add(segment.file);
        note(damage);
    }

    public synchronized DamagedJournalException report(DamagedPut record) {
        Damage damage = new Damage(record.file(), record.offset(), record.problem());
        Path copy = directory.resolve("damaged-" + record.space() + "-" + record.id() + ".record");
        try {
            boolean isNew = !copied.contains(record);
            // A placeholder must not replace the copy of the record that it stands for.
            if (isNew && (record.hasContent() || Files.notExists(copy))) {
                files.add(record.file());
                copy(record, copy);
            }
            copied.add(record);
            var found = new DamagedJournalException(damage, copy);
            return isNew ? note(found) : found;
        } catch (IOException e) {
            return note(new DamagedJournalException(damage, e));
        }
    }

    private DamagedJournalException note(DamagedJournalException damage) {
        LOG.log(Level.ERROR, damage.getMessage());
        if (first == null) {
            first = damage.getMessage();
        }
        return damage;
    }

    private void copy(DamagedPut record, Path copy) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(Math.min(record.size(), 256 << 10));
        try (FileChannel from = FileChannel.open(record.file())) {
            disk.copy(from, record.offset(), record.size(), copy, buffer);
        }
        disk.syncDirectory(directory);
    }
}
