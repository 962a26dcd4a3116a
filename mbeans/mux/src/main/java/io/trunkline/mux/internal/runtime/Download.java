package io.trunkline.mux.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.Holdings;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;
import java.nio.file.Path;

/** Copies one transfer to the joiner's spool. It pulls, so little is in memory, and installs only a whole copy. */
final class Download {
    private static final int AHEAD_BYTES = 2 * Snapshots.PULL_BYTES;

    final long transfer;
    private final CoreLink link;
private final Path spoolDirectory;
    final Address provider;
    private final long bytes;
    private final long spoolBytes;
    private final long timeoutMillis;

    /** An empty element ends the wait of an abandoned download. */
    private final BlockingQueue<Optional<Frame.Chunk>> arrivals = new LinkedBlockingQueue<>();

    // Guarded by this.
    private @Nullable SpoolFile file;
    private boolean abandoned;

    Download(CoreLink link, Path spoolDirectory, Frame.Offer offer, Address provider, long timeoutMillis) {
        this.link = link;
this.spoolDirectory = spoolDirectory;
        transfer = offer.transfer();
        this.provider = provider;
        bytes = offer.bytes();
        spoolBytes = offer.spoolBytes();
        this.timeoutMillis = timeoutMillis;
    }

    void receive(Address member, Frame.Chunk chunk) {
        if (chunk.transfer() == transfer && member.equals(provider)) {
            arrivals.add(Optional.of(chunk));
        }
    }

    void run() {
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
                    pulled < bytes && pulled + Snapshots.PULL_BYTES <= target.size() + AHEAD_BYTES;
                    pulled += Snapshots.PULL_BYTES) {
                link.send(provider, new Frame.Pull(link.serviceId, transfer, pulled, Snapshots.PULL_BYTES));
            }
            Optional<Frame.Chunk> arrival = arrivals.poll(timeoutMillis, TimeUnit.MILLISECONDS);
            if (arrival == null) {
                throw new IOException("nothing came for " + timeoutMillis + " ms, after " + target.size() + " of "
                        + bytes + " bytes");
            }
            Frame.Chunk chunk = arrival.orElseThrow(() -> new IOException("it was abandoned"));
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

    InputStream batches() {
        return spooled(0);
    }

    InputStream snapshot() {
return spooled(spoolBytes);
}

long snapshotBytes() {
return bytes - spoolBytes;
}

private synchronized InputStream spooled(long start) {
        return requireNonNull(file).input(start);
    }

    synchronized void abandon() {
        abandoned = true;
        arrivals.add(Optional.empty());
        if (file != null) {
            file.close();
        }
    }
}
