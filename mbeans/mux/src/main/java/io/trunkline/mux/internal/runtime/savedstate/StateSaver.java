package io.trunkline.mux.internal.runtime.savedstate;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.mux.internal.protocol.endpoint.SavedHoldings;
import io.trunkline.mux.internal.protocol.endpoint.StateChange;
import io.trunkline.mux.internal.runtime.service.ApplicationCallbacks;
import io.trunkline.mux.internal.runtime.spool.BatchLog;
import io.trunkline.mux.internal.runtime.spool.BatchRecords;
import io.trunkline.mux.internal.runtime.spool.ReplaySpool;
import io.trunkline.mux.internal.runtime.spool.SpoolFile;
import io.trunkline.mux.internal.runtime.stack.MuxSettings;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.internal.runtime.transfer.ProvidedSnapshots;
import io.trunkline.mux.internal.wire.MalformedFrameException;
import io.trunkline.mux.internal.wire.StateHoldings;
import io.trunkline.mux.spi.SavedStateHeader;
import io.trunkline.mux.spi.SavedStates;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jgroups.Address;
import org.jgroups.StateTransferException;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/** Carries a service's state from one connection on this node to the next, through the files of the state directory. */
public final class StateSaver {
    private final String serviceId;
    private final ApplicationCallbacks application;
    private final BiConsumer<StateChange, String> report;
    private final Consumer<String> alarm;
    private final ReplaySpool spool;
    private final MuxSettings settings;
    private final String group;
    private final CountDownLatch retired = new CountDownLatch(1);
    private final AtomicLong writes = new AtomicLong();
    private volatile @Nullable CompletableFuture<SpoolFile> checkpoint;

    public StateSaver(
            String serviceId,
            ApplicationCallbacks application,
            BiConsumer<StateChange, String> report,
            Consumer<String> alarm,
            ReplaySpool spool,
            MuxSettings settings,
            String stack) {
        this.serviceId = serviceId;
        this.application = application;
        this.report = report;
        this.alarm = alarm;
        this.spool = spool;
        this.settings = settings;
        group = settings.groupName(stack);
    }

    public boolean saves() {
        return settings.stateDirectory() != null;
    }

    /** Without a state directory, only a state that is set aside is written. */
    Path file(SavedStates.Kind kind) {
        return new SavedStates(Objects.requireNonNullElse(settings.stateDirectory(), settings.spoolDirectory()))
                .file(settings.domain(), group, serviceId, kind);
    }

    void report(StateChange change, String text) {
        report.accept(change, text);
    }

    public boolean hasFiles() {
        return saves() && (Files.exists(file(SavedStates.Kind.STATE)) || Files.exists(file(SavedStates.Kind.HANDOVER)));
    }

    // Resuming

    /** Gives the application the saved snapshot, on this thread, and the spool the saved batches. */
    public @Nullable SavedHoldings restore() throws StateTransferException {
        if (!hasFiles()) {
            return null;
        }
        try (SavedStateFile handover = open(SavedStates.Kind.HANDOVER);
                SavedStateFile state = open(SavedStates.Kind.STATE)) {
            boolean resumed = state != null && resume(state, handover != null);
            long spoolBytes = 0;
            for (SavedStateFile file : Arrays.asList(state, handover)) {
                if (file != null) {
                    spool.addAll(file.batches()).join();
                    spoolBytes += file.spoolBytes;
                }
            }
            return new SavedHoldings(
                    resumed ? requireNonNull(state).holdings : null,
                    handover == null ? null : handover.holdings,
                    spoolBytes);
        }
    }

    @Nullable
    SavedStateFile open(SavedStates.Kind kind) throws StateTransferException {
        Path path = file(kind);
        try {
            return Files.exists(path) ? new SavedStateFile(path) : null;
        } catch (IOException | MalformedFrameException e) {
            throw unreadable(path, e.getMessage(), "use the release that wrote it, or put back a copy", e);
        }
    }

    /** A snapshot that other hosts have gone on from must not stop an upgrade, so it is only set aside. */
    boolean resume(SavedStateFile state, boolean superseded) throws StateTransferException {
        Path path = file(SavedStates.Kind.STATE);
        try {
            application.withItsLoader(() -> application.setState(state.snapshot()));
            report.accept(
                    StateChange.RESUMED,
                    "the state that was saved at " + Instant.ofEpochMilli(state.header.savedAtMillis())
                            + " is loaded from " + path);
            return true;
        } catch (Exception | LinkageError e) {
            if (!superseded) {
                throw unreadable(path, "setState failed: " + e, "deploy a version that reads it", e);
            }
            Path aside = file(SavedStates.Kind.SET_ASIDE);
            try {
                DurableFiles.rename(path, aside);
            } catch (IOException stuck) {
                throw unreadable(path, "setState failed: " + e, "deploy a version that reads it", stuck);
            }
            report.accept(
                    StateChange.SET_ASIDE, "an outdated saved state cannot be read (" + e + "), and is now " + aside);
            return false;
        }
    }

    private StateTransferException unreadable(Path path, @Nullable String cause, String wayOut, Throwable failure) {
        return new StateTransferException(
                "the saved state of service '" + serviceId + "' cannot be read (" + cause + "). It is kept in " + path
                        + "; " + wayOut + ", or discard it with 'trunkline state forget " + serviceId
                        + "' and deploy again",
                failure);
    }

    // Leaving

    /** Keeps the state as it is after the deliveries so far. */
    public void retired(boolean wantsCheckpoint) {
        if (wantsCheckpoint) {
            takeCheckpoint();
        }
        retired.countDown();
    }

    private void takeCheckpoint() {
        var taken = new CompletableFuture<SpoolFile>();
        checkpoint = taken;
        application.inbox.execute(() -> {
            SpoolFile file = null;
            try {
                file = new SpoolFile(settings.spoolDirectory());
                try (OutputStream out = file.output()) {
                    writeState(out);
                }
                if (!taken.complete(file)) {
                    file.close();
                }
            } catch (IOException e) {
                Util.close(file);
                taken.completeExceptionally(e);
            }
        });
    }

    /**
     * The application may clear its state once this returns, so a checkpoint that is not whole by then is given up.
     *
     * @param drain waits until the inbox is empty, and fails after that many milliseconds without progress
     */
    public void awaitRetired(long corePatienceMillis, LongPredicate drain) {
        MuxThreads.awaitQuietly(retired, corePatienceMillis);
        CompletableFuture<SpoolFile> taken = checkpoint;
        long patienceMillis = settings.limits().transferTimeoutMillis();
        if (taken != null && !drain.test(patienceMillis)) {
            taken.completeExceptionally(new IOException("a callback made no progress for " + patienceMillis + " ms"));
        }
    }

    public long progress() {
        return writes.get();
    }

    private void writeState(OutputStream out) throws IOException {
        try {
            application.withItsLoader(() -> application.getState(ProvidedSnapshots.counting(out, writes)));
        } catch (Exception | Error e) {
            throw new IOException("getState failed: " + e, e);
        }
    }

    /** Whether saving this needs the application, after it has had the messages in its inbox. */
    public boolean needsApplication(@Nullable SavedHoldings saved) {
        CompletableFuture<SpoolFile> taken = checkpoint;
        return saves() && saved != null && saved.state() != null && (taken == null || !taken.isDone());
    }

    /** No callback may be running. Returns false if a state should have been saved, and was not. */
    public boolean save(SavedHoldings saved) {
        BatchLog.Contents batches = spool.contents().join();
        StateHoldings state = saved.state();
        boolean failed = state != null && !saveState(state, batches);
        if (state == null || failed) {
            StateHoldings handover = state != null ? state : requireNonNull(saved.handover());
            Path path = file(SavedStates.Kind.HANDOVER);
            try {
                if (state == null || !handover.spooled().isEmpty()) {
                    SavedStateFile.write(path, header(), handover, out -> batches.copy(handover.spooled(), out));
                }
            } catch (IOException e) {
                alarm.accept("cannot write " + path + ": " + e);
            }
        }
        return !failed;
    }

    private boolean saveState(StateHoldings state, BatchLog.Contents batches) {
        Path path = file(SavedStates.Kind.STATE);
        CompletableFuture<SpoolFile> taken = checkpoint;
        try {
            SavedStateFile.write(path, header(), state, out -> {
                batches.copy(state.spooled(), out);
                if (taken == null) {
                    writeState(out);
                } else {
                    taken.join().input(0).transferTo(out);
                }
            });
            Files.deleteIfExists(file(SavedStates.Kind.HANDOVER));
            report.accept(
                    StateChange.SAVED,
                    "no other host stays, so the state is saved in " + path + " (" + Files.size(path) + " bytes)");
            return true;
        } catch (IOException | CompletionException e) {
            report.accept(
                    StateChange.NOT_SAVED,
                    "STATE LOST, unless another host has it: it cannot be saved in " + path + " (" + e.getMessage()
                            + ")");
            return false;
        }
    }

    /** Runs between two deliveries. */
    public void setAside(StateHoldings state, Address provider) throws IOException {
        Path path = file(SavedStates.Kind.SET_ASIDE);
        SavedStateFile.write(path, header(), state, out -> {
            BatchRecords.writeEnd(out);
            writeState(out);
        });
        report.accept(
                StateChange.SET_ASIDE,
                "this state and that of " + provider
                        + " each have updates that the other lacks and that are in no spool; this one is replaced, and is kept in "
                        + path);
    }

    private SavedStateHeader header() {
        return new SavedStateHeader(settings.domain(), group, serviceId, System.currentTimeMillis());
    }

    public void close() {
        retired.countDown();
        CompletableFuture<SpoolFile> taken = checkpoint;
        if (taken != null) {
            application.inbox.execute(() -> {
                if (!taken.isCompletedExceptionally()) {
                    taken.join().close();
                }
            });
        }
    }
}
