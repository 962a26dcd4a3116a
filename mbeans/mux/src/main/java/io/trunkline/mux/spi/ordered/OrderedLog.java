package io.trunkline.mux.spi.ordered;

import io.trunkline.mux.ServiceBacklogException;
import io.trunkline.mux.UnknownOutcomeException;
import io.trunkline.mux.WriteRefusedException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One host's end of a service's replicated log. Any thread may call. */
public interface OrderedLog extends AutoCloseable {
    /** Figures for operators. Entries are batches of records. */
    record Progress(long appliedIndex, long backlogBytes, long snapshotsInstalled) {}

    /** Names the sender of the records that follow, in a form that {@link OrderedState#apply} reads on every host. */
    void setOrigin(byte[] origin);

    /**
     * Takes a record, and resends it until a majority has synced it. It waits while no leader is in reach, the host is not ready,
     * or too many of its own records are not applied yet. A callback never waits.
     *
     * @throws WriteRefusedException if that wait is too long, or the host has ended
     * @throws ServiceBacklogException if a callback has used up its overdraft
     */
    void append(LogRecord record) throws InterruptedException;

    /**
     * Like {@link #append}, and throws as that does. The future gets the record's result on the state's executor, once this host
     * has applied it. Otherwise it fails in time, with {@link UnknownOutcomeException} or {@link WriteRefusedException}.
     */
    CompletableFuture<@Nullable Object> submit(LogRecord record) throws InterruptedException;

    /** Like {@link #submit}, with no record. It completes once this host has applied all that was committed before the call. */
    CompletableFuture<@Nullable Object> barrier() throws InterruptedException;

    /** Whether the host has applied all that the log had when it joined, and has not ended. Losing the leader does not change it. */
    boolean isReady();

    /** Returns false at once if the host has ended. */
    boolean awaitReady(Duration timeout) throws InterruptedException;

    /** Waits until the leader knows of this host, so that it misses no later record. It does not wait long for a leader. */
    void awaitJoined() throws InterruptedException;

    /** Why the host has stopped or cannot write, or nothing. */
    String problem();

    Progress progress();

    /**
     * The application may clear its state once this returns, so no further snapshot of it counts. Records still flow, but only the
     * calling thread can still wait for results.
     */
    void retire();

    /** Waits until its records are committed, for a bounded time, and ends the host. A callback that is running may go on. */
    @Override
    void close();
}
