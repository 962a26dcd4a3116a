package io.trunkline.coordination.internal.link;

import io.trunkline.raft.spi.RatisSettings;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The times of a node's coordination, and where it puts snapshots that are on their way.
 *
 * @param timeout of a write, and of the wait for a leader
 */
public record CoordinationSettings(Duration timeout, Duration lockLease, Duration singletonLease, Path spool) {
    private static final long MOST_MILLIS = Duration.ofHours(1).toMillis();

    /** Throws for a system property that is out of range. */
    public static CoordinationSettings fromSystemProperties() {
        return new CoordinationSettings(
                millis("trunkline.coordination.timeout.millis", 10_000),
                millis("trunkline.lock.lease.millis", 5_000),
                millis("trunkline.singleton.lease.millis", 2_500),
                Path.of(System.getProperty("trunkline.spool.dir", System.getProperty("java.io.tmpdir"))));
    }

    private static Duration millis(String property, long usual) {
        return Duration.ofMillis(RatisSettings.number(property, usual, 1_000, MOST_MILLIS));
    }
}
