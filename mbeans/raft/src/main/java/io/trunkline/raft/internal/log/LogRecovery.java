package io.trunkline.raft.internal.log;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.raft.internal.log.LogSegmentFile.Name;
import io.trunkline.raft.internal.log.LogSegmentFile.Span;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.ratis.util.FileUtils;

/**
 * Makes Ratis's log fit to be opened. Ratis refuses a torn or damaged one, and takes whatever it can read for synced.
 *
 * <p>What stays is the unbroken run of entries that connects to the journal's position. Damage before the position loses nothing,
 * since the journal has applied those entries. Damage after it loses entries that this voter may have acknowledged, so the
 * voter {@linkplain Abstention abstains} until it has them again. A crash at any step leaves a log that this repairs.
 */
public final class LogRecovery {
    private static final System.Logger LOG = System.getLogger(LogRecovery.class.getName());

    private final ReplicaFiles files;
    private final AppliedPosition position;
    private final List<LogSegmentFile> segments = new ArrayList<>();
    private final NavigableMap<Long, Span> intact = new TreeMap<>();

    private LogRecovery(ReplicaFiles files, AppliedPosition position) throws IOException {
        this.files = files;
        this.position = position;
        for (Name name : Name.list(files.log())) {
            LogSegmentFile segment = LogSegmentFile.read(name);
            segments.add(segment);
            segment.entries().forEach(entry -> intact.put(entry.index(), entry));
        }
    }

    /** The journal must be synced up to the position. A voter that is {@code alone} has nobody to get lost entries from. */
    public static void run(ReplicaFiles files, AppliedPosition position, boolean alone) throws IOException {
        new LogRecovery(files, position).run(alone);
    }

    private void run(boolean alone) throws IOException {
        Span atPosition = intact.get(position.index());
        // A copy of another voter's journal can overtake entries that were never committed.
        boolean superseded = atPosition != null && atPosition.term() != position.term();
        long first = position.index() + 1;
        long last = position.index();
        while (!superseded && intact.containsKey(first - 1)) {
            first--;
        }
        while (!superseded && intact.containsKey(last + 1)) {
            last++;
        }
        List<String> damage =
                segments.stream().flatMap(it -> it.damage().stream()).toList();
        if (!superseded
                && !segments.isEmpty()
                && segments.get(segments.size() - 1).lastIndex() > last) {
            giveUpFrom(last + 1, damage, alone);
        } else if (!damage.isEmpty()) {
            LOG.log(
                    Level.ERROR,
                    () -> "the replica's log is damaged: " + String.join("; ", damage)
                            + ". Its journal has those entries, so nothing is lost, and they are cut from the log");
        }
        for (int i = segments.size() - 1; i >= 0; i--) {
            keep(segments.get(i), first, last, i == segments.size() - 1);
        }
        DurableFiles.syncDirectory(files.log());
    }

    private void giveUpFrom(long index, List<String> damage, boolean alone) throws IOException {
        String what = "the replica's log is damaged: "
                + (damage.isEmpty() ? "entry " + index + " is missing in " + files.log() : String.join("; ", damage));
        if (alone) {
            throw new IOException(
                    what + ". There is no other voter to repair it from; to go on without the entries after "
                            + position.index() + ", move the files log_* out of that directory");
        }
        Abstention.begin(files);
        Path aside = files.damagedLog();
        FileUtils.deleteFully(aside);
        for (LogSegmentFile segment : segments) {
            if (segment.lastIndex() >= index) {
                Path file = segment.name().file();
                DurableFiles.copy(file, aside.resolve(file.getFileName()));
            }
        }
        LOG.log(
                Level.ERROR,
                () -> what + ". The entries from " + index + " on are cut off, and are repaired from the other voters."
                        + " The files as they were are in " + aside);
    }

    private void keep(LogSegmentFile segment, long first, long last, boolean isNewest) throws IOException {
        Path file = segment.name().file();
        if (segment.tornAt() > 0) {
            LOG.log(Level.WARNING, () -> "cutting off a torn tail in " + file + " at offset " + segment.tornAt());
        }
        List<Span> kept = segment.entries().stream()
                .filter(it -> it.index() >= first && it.index() <= last)
                .toList();
        if (kept.isEmpty()) {
            Files.delete(file);
            return;
        }
        if (kept.size() < segment.entries().size() || segment.damage().isPresent()) {
            DurableFiles.write(file, segment.contentWith(kept));
        } else if (segment.name().isOpen()) {
            rewrite(file, segment.contentWith(kept));
        }
        long end = segment.name().isOpen() && isNewest
                ? LogSegmentFile.UNKNOWN
                : kept.get(kept.size() - 1).index();
        Path renamed = Name.of(files.log(), kept.get(0).index(), end).file();
        if (!renamed.equals(file)) {
            DurableFiles.rename(file, renamed);
        }
    }

    /** In place, which needs no room. Syncing alone would not do: Linux counts the pages of a failed sync as written. */
    private static void rewrite(Path file, byte[] content) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            // In pieces, since the JDK keeps a direct buffer of each write's size.
            for (int done = 0; done < content.length; ) {
                done += channel.write(ByteBuffer.wrap(content, done, Math.min(256 << 10, content.length - done)));
            }
            channel.truncate(content.length);
            channel.force(false);
        }
    }
}
