package io.trunkline.raft.internal.log;

import java.lang.reflect.Field;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.util.AwaitToRun;

/**
 * Avoids a deadlock in Ratis 3.3.0. Its log, as it closes, holds its write lock and waits for the thread that trims its
 * cache, which may be waiting for that lock. A new term wakes the thread, so a leader that has just handed over is at risk.
 */
public final class CacheEviction {
    private CacheEviction() {}

    /** Ends the thread while no lock is held. Ratis has no public way to it. */
    public static void stop(RaftLog log) {
        try {
            Field field = log.getClass().getDeclaredField("cacheEviction");
            field.setAccessible(true);
            ((AwaitToRun) field.get(log)).close();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Ratis's log has changed; see whether it still needs this class", e);
        }
    }
}
