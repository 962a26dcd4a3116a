package io.trunkline.journal.internal.disk;

import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Knows whether the disk is nearly full, and whether it fails or hangs. Sets room aside for when it is full. */
public final class DiskHealth {
    /** Holds a little of the disk back from other programs, so that consumers can go on when they have filled it. */
    public static final String RESERVE_FILE = "reserve";

    private static final Logger LOG = System.getLogger("io.trunkline.journal");
    private static final long IDLE = Long.MIN_VALUE;

    private final Disk disk;
    private final Path directory;
    private final long reserveBytes;
    private final int reserveFileBytes;
    private volatile @Nullable IOException failure;
    private volatile @Nullable String shortage;
    private volatile long stepBeganNanos = IDLE;

    public DiskHealth(Disk disk, Path directory, long reserveBytes) {
        this.disk = disk;
        this.directory = directory;
        this.reserveBytes = reserveBytes;
        reserveFileBytes = (int) Math.min(2 << 20, reserveBytes / 16);
    }

    public Optional<String> shortage() {
        return Optional.ofNullable(shortage);
    }

    /** Why writes do not get through, if one has failed or has taken longer than this. */
    public Optional<String> trouble(Duration patience) {
        IOException failed = failure;
        if (failed != null) {
            return Optional.ofNullable(failed.getMessage());
        }
        long began = stepBeganNanos;
        return began == IDLE || disk.nanoTime() - began < patience.toNanos()
                ? Optional.empty()
                : Optional.of("a write or sync of the journal in " + directory + " has hung for more than "
                        + patience.toMillis() + " ms; check the disk");
    }

    public @Nullable IOException failure() {
        return failure;
    }

    /** The writer is about to wait for the disk. */
    public void beginStep() {
        stepBeganNanos = disk.nanoTime();
    }

    public void endSteps() {
        stepBeganNanos = IDLE;
    }

    public boolean isNearlyFull() {
        return shortage != null;
    }

    /** How much may be written between two looks at the disk. */
    public long lookEveryBytes() {
        return Math.min(reserveBytes / 16, 4 << 20);
    }

    /** Asks the disk how much room it has. */
    public synchronized long look() throws IOException {
        long usable = disk.usableBytes(directory);
        // It takes a little more to clear than to raise, so that publishers do not stop and start with each event.
        long enough = reserveBytes + reserveBytes / 8;
        if (shortage == null && usable < reserveBytes) {
            String reason = "the disk of the journal in " + directory + " is nearly full: less than " + reserveBytes
                    + " bytes were free; consume or purge events, or make room, until " + enough + " are";
            shortage = reason;
            LOG.log(Level.WARNING, reason);
        } else if (shortage != null && usable >= enough) {
            shortage = null;
            LOG.log(Level.INFO, "the disk of the journal in " + directory + " has room again");
        }
        return usable;
    }

    /** Returns what to tell those whose commits were in flight. */
    public IOException fail(IOException cause) {
        IOException failed = new IOException(
                "the journal in " + directory + " could not write or sync (" + cause
                        + "); it keeps trying, and goes on by itself once the disk works and has room",
                cause);
        if (failure == null) {
            LOG.log(Level.ERROR, failed.getMessage(), cause);
        }
        failure = failed;
        try {
            look();
            releaseReserveIfDiskIsFull();
        } catch (IOException e) {
            failed.addSuppressed(e);
        }
        return failed;
    }

    public void recover() {
        failure = null;
        LOG.log(Level.INFO, "the journal in " + directory + " has written and synced everything, and works again");
    }

    public void failForGood(Throwable cause) {
        failure = new IOException(
                "the journal in " + directory + " has stopped (" + cause + "); restart the node", cause);
    }

    /** Writes the reserve file while there is plenty of room, unless it is there. */
    public void keepReserve() throws IOException {
        Path file = directory.resolve(RESERVE_FILE);
        if (shortage == null && failure == null && file.toFile().length() < reserveFileBytes) {
            // Zeros would take no room on a file system that compresses.
            byte[] noise = new byte[Math.min(reserveFileBytes, 256 << 10)];
            ThreadLocalRandom.current().nextBytes(noise);
            try (FileChannel channel = disk.open(file)) {
                for (int offset = 0; offset < reserveFileBytes; offset += noise.length) {
                    disk.write(file, channel, ByteBuffer.wrap(noise), offset);
                }
            }
        }
    }

    public void releaseReserveIfDiskIsFull() throws IOException {
        if (disk.usableBytes(directory) < reserveFileBytes) {
            disk.delete(directory.resolve(RESERVE_FILE));
        }
    }
}
