package io.trunkline.mux.internal.runtime.transfer;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.runtime.service.ServiceCoreLink;
import io.trunkline.mux.internal.runtime.spool.SpoolFile;
import io.trunkline.mux.internal.wire.MuxFrame;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Copies one transfer to the joiner's spool. It pulls, so little is in memory, and installs only a whole copy. */
public final class SnapshotDownload {
    private static final int AHEAD_BYTES = 2 * ProvidedSnapshots.PULL_BYTES;

    public final long transfer;
    private final ServiceCoreLink link;
    private final Path spoolDirectory;
    public final Address provider;
    private final long bytes;
    private final long spoolBytes;
    private final long timeoutMillis;

    /** An empty element ends the wait of an abandoned download. */
    private final BlockingQueue<Optional<MuxFrame.Chunk>> arrivals = new LinkedBlockingQueue<>();

    // Guarded by this.
    private @Nullable SpoolFile file;
    private boolean abandoned;

    public SnapshotDownload(
            ServiceCoreLink link, Path spoolDirectory, MuxFrame.Offer offer, Address provider, long timeoutMillis) {
        this.link = link;
        this.spoolDirectory = spoolDirectory;
        transfer = offer.transfer();
        this.provider = provider;
        bytes = offer.bytes();
        spoolBytes = offer.spoolBytes();
        this.timeoutMillis = timeoutMillis;
    }

    public void receive(Address member, MuxFrame.Chunk chunk) {
        if (chunk.transfer() == transfer && member.equals(provider)) {
            arrivals.add(Optional.of(chunk));
        }
    }

    public void run() {
        try {
            copy(open());
            link.request(it -> it.downloaded(transfer));
        } catch (IOException | InterruptedException e) {
            link.request(
                    it -> it.transferFailed(transfer, "the download from " + provider + " failed: " + e.getMessage()));
        }
    }

    private synchronized SpoolFile open() throws IOException {
        if (abandoned) {
            throw new IOException("it was abandoned");
        }
        file = new SpoolFile(spoolDirectory);
        return file;
    }

    private void copy(SpoolFile target) throws IOException, InterruptedException {
        long pulled = 0;
        while (target.size() < bytes) {
            for (;
                    pulled < bytes && pulled + ProvidedSnapshots.PULL_BYTES <= target.size() + AHEAD_BYTES;
                    pulled += ProvidedSnapshots.PULL_BYTES) {
                link.send(provider, new MuxFrame.Pull(link.serviceId, transfer, pulled, ProvidedSnapshots.PULL_BYTES));
            }
            Optional<MuxFrame.Chunk> arrival = arrivals.poll(timeoutMillis, TimeUnit.MILLISECONDS);
            if (arrival == null) {
                throw new IOException("nothing came for " + timeoutMillis + " ms, after " + target.size() + " of "
                        + bytes + " bytes");
            }
            MuxFrame.Chunk chunk = arrival.orElseThrow(() -> new IOException("it was abandoned"));
            if (chunk.offset() != target.size()) {
                throw new IOException("the bytes from offset " + target.size() + " were lost");
            }
            target.write(
                    chunk.offset(),
                    chunk.bytes().getArray(),
                    chunk.bytes().getOffset(),
                    chunk.bytes().getLength());
        }
    }

    public InputStream batches() {
        return spooled(0);
    }

    public InputStream snapshot() {
        return spooled(spoolBytes);
    }

    public long snapshotBytes() {
        return bytes - spoolBytes;
    }

    private synchronized InputStream spooled(long start) {
        return requireNonNull(file).input(start);
    }

    public synchronized void abandon() {
        abandoned = true;
        arrivals.add(Optional.empty());
        if (file != null) {
            file.close();
        }
    }
}
