package io.trunkline.journal.internal.reclaim;

import io.trunkline.journal.internal.segment.JournalFormat;
import io.trunkline.journal.internal.segment.Segment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Decides which segments are worth reclaiming. Called once a round, under the catalog's monitor.
 *
 * <p>A segment is reclaimed when more than half of it is dead, or an eighth while the disk is nearly full. An idle
 * journal also reclaims its active segment, if that is mostly dead and would free 1 MiB.
 */
final class ReclaimPolicy {
    /** How many rounds a mostly dead segment is spared while it keeps losing entries, as it may soon need no copying. */
    private static final int PATIENCE_ROUNDS = 20;

    private static final int SMALL_SEGMENTS = 4;

    private record Watch(long liveBytes, int rounds) {}

    private final int segmentBytes;
    private final Predicate<Segment> isDamaged;
    private Map<Segment, Watch> watched = new HashMap<>();
    private long lastEnd;

    ReclaimPolicy(int segmentBytes, Predicate<Segment> isDamaged) {
        this.segmentBytes = segmentBytes;
        this.isDamaged = isDamaged;
    }

    /** Whether to end the active segment early, which no write may come to do. */
    boolean shouldRoll(Segment active, boolean nearlyFull) {
        boolean idle = lastEnd == active.location(active.length);
        lastEnd = active.location(active.length);
        return isDamaged.test(active)
                || ((idle || nearlyFull) && gain(active) >= segmentBytes / 32 && isMostlyDead(active, nearlyFull));
    }

    /** All the dead segments, and as many damaged or mostly dead ones as one kept segment and half the free room can take. */
    List<Segment> choose(List<Segment> ended, long usableBytes, boolean nearlyFull) {
        List<Segment> chosen = new ArrayList<>();
        List<Segment> ripe = new ArrayList<>();
        List<Segment> small = new ArrayList<>();
        Map<Segment, Watch> stillWatched = new HashMap<>();
        for (Segment segment : ended) {
            if (segment.liveEntries == 0) {
                chosen.add(segment);
            } else if (isDamaged.test(segment)) {
                ripe.add(segment);
            } else if (isMostlyDead(segment, nearlyFull)) {
                Watch before = watched.getOrDefault(segment, new Watch(-1, 0));
                stillWatched.put(segment, new Watch(segment.liveBytes, before.rounds + 1));
                if (nearlyFull || before.liveBytes == segment.liveBytes || before.rounds >= PATIENCE_ROUNDS) {
                    ripe.add(segment);
                }
            } else if (segment.length < segmentBytes / 8) {
                small.add(segment);
            }
        }
        watched = stillWatched;
        ripe.sort(Comparator.comparingDouble(segment -> (double) segment.copyBytes() / segment.length));
        if (small.size() >= SMALL_SEGMENTS && !nearlyFull) {
            ripe.addAll(small);
        }
        long copyBytes = 0;
        for (Segment segment : ripe) {
            long total = copyBytes + segment.copyBytes();
            if (total <= usableBytes / 2 && (copyBytes == 0 || total <= segmentBytes)) {
                chosen.add(segment);
                copyBytes = total;
            }
        }
        return chosen;
    }

    private static boolean isMostlyDead(Segment segment, boolean nearlyFull) {
        return gain(segment) > segment.length / (nearlyFull ? 8 : 2);
    }

    private static long gain(Segment segment) {
        return segment.length - JournalFormat.FILE_HEADER - segment.copyBytes();
    }
}
