package io.trunkline.journal.internal;

import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Knows whether the disk is nearly full, and whether it has failed. */
final class Health {
    private static final Logger LOG = System.getLogger("io.trunkline.journal");

    private final Disk disk;
    private final Path directory;
    private final long reserveBytes;
    private volatile @Nullable IOException failure;
    private volatile @Nullable String shortage;

    Health(Disk disk, Path directory, long reserveBytes) {
        this.disk = disk;
        this.directory = directory;
        this.reserveBytes = reserveBytes;
    }

    Optional<String> obstacle() {
        IOException failed = failure;
        return Optional.ofNullable(failed == null ? shortage : failed.getMessage());
    }

    @Nullable
    IOException failure() {
        return failure;
    }

    boolean isNearlyFull() {
        return shortage != null;
    }

    /** How much may be written between two looks at the disk. */
    long lookEveryBytes() {
        return Math.min(reserveBytes / 16, 4 << 20);
    }

    /** Asks the disk how much room it has. */
    synchronized long look() throws IOException {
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

    /** For good: after a failed sync the system may have dropped the data, and yet report the next sync as done. */
    synchronized void fail(Throwable cause) {
        if (failure == null) {
            IOException failed = new IOException(
                    "the journal in " + directory + " could not write or sync (" + cause
                            + "); mend the cause, then restart the node",
                    cause);
            failure = failed;
            LOG.log(Level.ERROR, failed.getMessage(), cause);
        }
    }
}
