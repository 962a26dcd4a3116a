package io.trunkline.peering.internal.directory;

import java.security.SecureRandom;
import java.util.Comparator;
import java.util.concurrent.TimeUnit;

/**
 * A node's process, as it was at one moment.
 *
 * @param id random
 * @param startedAtMillis by its own wall clock
 * @param ageMillis by its monotonic clock
 */
public record ProcessLifetime(long id, long startedAtMillis, long ageMillis) {
    static final Comparator<ProcessLifetime> BY_START =
            Comparator.comparingLong(ProcessLifetime::startedAtMillis).thenComparingLong(ProcessLifetime::id);

    /** Ages closer than this cannot be compared, since an announcement takes time to arrive. */
    private static final long MARGIN_MILLIS = 1_000;

    // Of the process, so that a redeployment makes no newcomer of a node.
    private static final long ID = new SecureRandom().nextLong();
    private static final long STARTED_AT_MILLIS = System.currentTimeMillis();
    private static final long STARTED_AT_NANOS = System.nanoTime();

    public static ProcessLifetime now() {
        return new ProcessLifetime(
                ID, STARTED_AT_MILLIS, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - STARTED_AT_NANOS));
    }

    /** Of two processes that each ask this about the other, never both get a yes. */
    boolean isYoungerThan(ProcessLifetime heard) {
        return Math.abs(heard.ageMillis - ageMillis) > MARGIN_MILLIS
                ? heard.ageMillis > ageMillis
                : BY_START.compare(heard, this) < 0;
    }
}
