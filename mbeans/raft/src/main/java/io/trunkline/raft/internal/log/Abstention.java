package io.trunkline.raft.internal.log;

import io.trunkline.base.spi.files.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.ratis.server.protocol.TermIndex;

/**
 * The state of a voter that has lost entries which it may have acknowledged. Its log no longer shows what a leader must
 * have, so it does not stand for election, and votes only for a log that is known to have all that was committed. It takes
 * entries like any follower.
 *
 * <p>It ends when a new leader has brought it up to date, or when it has heard from all other voters and its log is as
 * long as theirs.
 *
 * @param term no lost entry is of a later one
 * @param sinceNanos what other voters said before this may be older than the lost entries
 */
public record Abstention(long term, long sinceNanos) {
    /** Due before the entries are cut off, while Ratis is stopped. */
    public static void begin(ReplicaFiles files) throws IOException {
        long term = files.term().orElseThrow(() -> new IOException("the term in " + files.log() + " is unreadable"));
        DurableFiles.write(files.abstention(), "version=1\nterm=" + term + "\n");
    }

    /** The voter enters a later term, which deposes a leader that still counts on the lost entries. */
    public static Optional<Abstention> resume(ReplicaFiles files, long nowNanos) throws IOException {
        if (Files.notExists(files.abstention())) {
            return Optional.empty();
        }
        OptionalLong stored = ReplicaFiles.number(files.abstention(), "term", "version", "1");
        if (stored.isEmpty()) {
            begin(files);
            return resume(files, nowNanos);
        }
        if (files.term().orElse(Long.MAX_VALUE) <= stored.getAsLong()) {
            files.enterTerm(stored.getAsLong() + 1);
        }
        return Optional.of(new Abstention(stored.getAsLong(), nowNanos));
    }

    public static void end(ReplicaFiles files) throws IOException {
        Files.deleteIfExists(files.abstention());
        DurableFiles.syncDirectory(files.directory());
    }

    /**
     * Whether a log that ends here has every committed entry that any voter still has. It does if a leader of a later term
     * wrote its end, or if it is no further back than the log of any other voter.
     *
     * @param furthest the latest end among the other voters' logs, once each of them has told its own
     */
    public boolean isComplete(TermIndex end, Optional<TermIndex> furthest) {
        return end.getTerm() > term
                || furthest.filter(it -> end.compareTo(it) >= 0).isPresent();
    }
}
