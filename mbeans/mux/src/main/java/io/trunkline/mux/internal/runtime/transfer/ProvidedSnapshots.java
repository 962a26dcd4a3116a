package io.trunkline.mux.internal.runtime.transfer;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.mux.internal.protocol.endpoint.SnapshotRecipient;
import io.trunkline.mux.internal.runtime.service.ApplicationCallbacks;
import io.trunkline.mux.internal.runtime.service.ServiceCoreLink;
import io.trunkline.mux.internal.runtime.service.ServiceCounters;
import io.trunkline.mux.internal.runtime.spool.SpoolFile;
import io.trunkline.mux.internal.runtime.threads.MuxExecutor;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.internal.wire.MuxFrame;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** The provider's spooled transfers of one service: batches, then a snapshot. The service is paused only while one is written. */
public final class ProvidedSnapshots {
    static final int PULL_BYTES = 1 << 20;
    private static final int CHUNK_BYTES = 58_000;

    private static final class Snapshot {
        volatile @Nullable SpoolFile file;
        volatile boolean discarded;

        void discard() {
            discarded = true;
            SpoolFile spooled = file;
            if (spooled != null) {
                spooled.close();
            }
        }
    }

    private final ServiceCoreLink link;
    private final Path spoolDirectory;
    private final ApplicationCallbacks application;
    private final ServiceCounters counters;
    private final Consumer<String> alarm;
    private final Map<SnapshotRecipient, Snapshot> byRecipient = new ConcurrentHashMap<>();
    private final MuxExecutor readers = MuxExecutor.serial();
    private final AtomicLong writes = new AtomicLong();

    public ProvidedSnapshots(
            ServiceCoreLink link,
            Path spoolDirectory,
            ApplicationCallbacks application,
            ServiceCounters counters,
            Consumer<String> alarm) {
        this.link = link;
        this.spoolDirectory = spoolDirectory;
        this.application = application;
        this.counters = counters;
        this.alarm = alarm;
    }

    /** Rises with every write of the application, also one that only fills the buffer. */
    public long progress() {
        return writes.get();
    }

    /** Returns the task to run between two deliveries. {@code batches} writes the batch records of the transfer. */
    public Runnable order(SnapshotRecipient recipient, DurableFiles.Content batches, boolean state) {
        var snapshot = new Snapshot();
        byRecipient.put(recipient, snapshot);
        return () -> take(recipient, snapshot, batches, state);
    }

    private void take(SnapshotRecipient recipient, Snapshot snapshot, DurableFiles.Content batches, boolean state) {
        try {
            var file = new SpoolFile(spoolDirectory);
            snapshot.file = file;
            if (snapshot.discarded) {
                file.close();
                return;
            }
            try (OutputStream out = counting(file.output(), writes)) {
                batches.writeTo(out);
            }
            long spoolBytes = file.size();
            if (state) {
                try (OutputStream out = counting(file.output(), writes)) {
                    application.getState(out);
                }
                counters.statesProvided.increment();
            }
            link.request(it -> it.snapshotTaken(recipient, file.size(), spoolBytes));
        } catch (Exception | Error e) {
            if (!snapshot.discarded) {
                snapshot.discard();
                alarm.accept("getState failed for " + recipient.joiner() + ": " + e);
                link.request(it -> it.snapshotFailed(recipient, e.toString()));
            }
        }
    }

    public static OutputStream counting(OutputStream target, AtomicLong writes) {
        return new FilterOutputStream(target) {
            @Override
            public void write(int value) throws IOException {
                writes.lazySet(writes.get() + 1);
                out.write(value);
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                writes.lazySet(writes.get() + 1);
                out.write(bytes, from, length);
            }
        };
    }

    public void receive(Address joiner, MuxFrame.Pull pull) {
        readers.execute(() -> {
            Snapshot snapshot = byRecipient.get(new SnapshotRecipient(joiner, pull.transfer()));
            SpoolFile file = snapshot == null ? null : snapshot.file;
            if (file != null) {
                send(joiner, pull, file);
            }
        });
    }

    private void send(Address joiner, MuxFrame.Pull pull, SpoolFile file) {
        long end = Math.min(file.size(), pull.offset() + Math.min(pull.length(), PULL_BYTES));
        try {
            for (long offset = pull.offset(); offset < end; offset += CHUNK_BYTES) {
                byte[] bytes = file.read(offset, (int) Math.min(CHUNK_BYTES, end - offset));
                link.send(joiner, new MuxFrame.Chunk(link.serviceId, pull.transfer(), offset, new ByteArray(bytes)));
            }
        } catch (IOException e) {
            link.request(it -> it.snapshotFailed(new SnapshotRecipient(joiner, pull.transfer()), e.toString()));
        }
    }

    public void discard(SnapshotRecipient recipient) {
        Snapshot snapshot = byRecipient.remove(recipient);
        if (snapshot != null) {
            MuxThreads.POOL.execute(snapshot::discard);
        }
    }

    public void discardAll() {
        byRecipient.keySet().forEach(this::discard);
    }
}
