package io.trunkline.base.spi.secret;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.files.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.HexFormat;

/** The secret that all nodes of one account on one machine share. The first that needs it makes it. */
final class AccountSecret {
    private static final int BYTES = 32;

    private AccountSecret() {}

    static ClusterSecret load() throws IOException {
        try {
            return load(Path.of(System.getProperty("user.home", "")), Path.of(System.getProperty("java.io.tmpdir")));
        } catch (IOException e) {
            throw new IOException(
                    "cannot use this account's secret (%s); mend that, or give the node its own in conf/%s"
                            .formatted(e.getClass() == IOException.class ? e.getMessage() : e, ClusterSecret.FILE_NAME),
                    e);
        }
    }

    /** A file's lock excludes other processes, and the monitor other threads. */
    static synchronized ClusterSecret load(Path userHome, Path temporary) throws IOException {
        Path directory = directory(userHome, temporary);
        Path file = directory.resolve(ClusterSecret.FILE_NAME);
        if (isMissing(file)) {
            try (FileChannel lock =
                    PrivateFiles.open(PrivateFiles.directory(directory).resolve(".lock"))) {
                lock.lock();
                if (isMissing(file)) {
                    DurableFiles.write(file, HexFormat.of().formatHex(ClusterSecret.random(BYTES)) + "\n");
                }
            }
        }
        return ClusterSecret.read(file);
    }

    private static boolean isMissing(Path file) throws IOException {
        return Files.notExists(file) || DurableFiles.isBlank(file);
    }

    /** A service's or a container's account often has no home directory that it can write to. */
    private static Path directory(Path userHome, Path temporary) throws IOException {
        Path usual = userHome.resolve(".trunkline");
        boolean hasHome = userHome.isAbsolute() && Files.isDirectory(userHome);
        if (hasHome && (Files.isWritable(userHome) || Files.exists(usual.resolve(ClusterSecret.FILE_NAME)))) {
            return usual;
        }
        UserPrincipal self = ownAccount(temporary);
        Path own = DurableFiles.createDirectories(
                temporary.resolve("trunkline-account-" + self.getName().replaceAll("\\W", "_")));
        // Any account can make a directory of this name first.
        if (Files.isSymbolicLink(own)
                || !Files.getOwner(own, LinkOption.NOFOLLOW_LINKS).equals(self)) {
            throw new IOException(own + " is a link, or belongs to another account");
        }
        return PrivateFiles.directory(own);
    }

    /** Unlike the property {@code user.name}, this also works for an account that has only a number. */
    private static UserPrincipal ownAccount(Path temporary) throws IOException {
        Path probe = Files.createTempFile(temporary, "trunkline-", ".tmp");
        try {
            return Files.getOwner(probe);
        } finally {
            Files.delete(probe);
        }
    }
}
