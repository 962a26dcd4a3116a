package io.trunkline.security.spi.tls;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;

/** Keeps the last sound reading of a node's files, so that a renewal needs no restart and a bad one does no harm. */
final class CredentialFiles {
    private static final System.Logger LOG = System.getLogger(NodeTls.class.getName());

    private final Path directory;
    private String stamp;
    private String refusedStamp = "";
    private volatile Credentials current;
    private volatile Credentials previous;

    CredentialFiles(Path directory) throws IOException {
        this.directory = directory;
        stamp = stamp(directory);
        current = new Credentials(directory);
        previous = current;
    }

    Credentials current() {
        return current;
    }

    /** A handshake that began before a renewal ends with the key that it chose. */
    Credentials named(String alias) {
        Credentials latest = current;
        return latest.alias().equals(alias) ? latest : previous;
    }

    synchronized void refresh() {
        String found = stamp(directory);
        if (found.equals(stamp)) {
            return;
        }
        try {
            var read = new Credentials(directory);
            stamp = found;
            previous = current;
            current = read;
            LOG.log(
                    Level.INFO,
                    "Read {0} again; the certificate is valid until {1}",
                    directory,
                    read.chain.get(0).getNotAfter().toInstant());
        } catch (IOException e) {
            // The same files are tried again, since the cause may pass, as a lack of file descriptors does.
            if (!found.equals(refusedStamp)) {
                LOG.log(Level.WARNING, "Keeping the certificate in use, since {0}", e.getMessage());
            }
            refusedStamp = found;
        }
    }

    private static String stamp(Path directory) {
        var stamp = new StringBuilder();
        for (String name : NodeTls.FILES) {
            try {
                var file = Files.readAttributes(directory.resolve(name), BasicFileAttributes.class);
                stamp.append(Arrays.asList(file.fileKey(), file.lastModifiedTime(), file.size()));
            } catch (IOException e) {
                stamp.append("unreadable");
            }
        }
        return stamp.toString();
    }
}
