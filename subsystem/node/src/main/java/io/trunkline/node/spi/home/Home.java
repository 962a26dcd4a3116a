package io.trunkline.node.spi.home;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.WRITE;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.files.PrivateFiles;
import io.trunkline.base.spi.files.SingleLine;
import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.broker.spi.cluster.ClusterFiles;
import io.trunkline.node.spi.NodeException;
import io.trunkline.security.spi.tls.NodeTls;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A node's directory: its configuration, deployments, data and logs. */
public record Home(Path directory) {
    public static final String REPLICATION_DESCRIPTOR = "replication-service.xml";

    public static final String DIRECTORY_DESCRIPTOR = "node-directory-service.xml";

    private static final int PASSWORD_BYTES = 16;
    private static final String FORMAT = "2";
    private static final String RELEASED_FORMAT = "1";

    public Home {
        directory = directory.toAbsolutePath().normalize();
    }

    public Path stacks() {
        return directory.resolve("conf/stacks.xml");
    }

    public Path passwordFile() {
        return directory.resolve("conf/admin.password");
    }

    public Path tls() {
        return directory.resolve("conf/tls");
    }

    /** The home's own secret, which it need not have. */
    public Path secretFile() {
        return directory.resolve("conf").resolve(ClusterSecret.FILE_NAME);
    }

    public Path monitorPasswordFile() {
        return directory.resolve("conf/monitor.password");
    }

    public Path auditFile() {
        return directory.resolve("log/audit.log");
    }

    public Path deployments() {
        return directory.resolve("deployments");
    }

    /** Holds jars for stacks and deployments. A home need not have it. */
    public Path lib() {
        return directory.resolve("lib");
    }

    public Path logFile() {
        return directory.resolve("log/trunkline.log");
    }

    public Path data() {
        return directory.resolve("data");
    }

    /** Where services save their states. */
    public Path states() {
        return data().resolve("state");
    }

    Path formatFile() {
        return data().resolve("format");
    }

    /** Present while a backup is being written into this home. */
    Path unfinishedBackupFile() {
        return directory.resolve("backup-unfinished");
    }

    Path lockFile() {
        return data().resolve("node.lock");
    }

    /** Whether a node, or a command that works on the stopped node, has the home. */
    public boolean isLocked() throws IOException {
        Path file = lockFile();
        if (!Files.isWritable(file)) {
            return Files.exists(file);
        }
        try (FileChannel probe = FileChannel.open(file, WRITE)) {
            return probe.tryLock() == null;
        }
    }

    void requireKnownFormat() throws IOException {
        if (Files.exists(unfinishedBackupFile())) {
            throw new NodeException(directory + " is a backup that was never finished; delete it, and use another");
        }
        if (Files.exists(formatFile()) && !List.of(RELEASED_FORMAT, FORMAT).contains(format())) {
            throw new NodeException("%s does not say format %s or %s; use the version of Trunkline that made this home"
                    .formatted(formatFile(), RELEASED_FORMAT, FORMAT));
        }
    }

    /** Only a release that did not sync this file can have left it blank, and those all wrote format 1. */
    private String format() throws IOException {
        return DurableFiles.isBlank(formatFile())
                ? RELEASED_FORMAT
                : Files.readString(formatFile(), ISO_8859_1).strip();
    }

    /** Takes the home for this process, until the result is closed or the process ends, however it ends. */
    public Closeable lock() throws IOException {
        FileChannel file;
        try {
            DurableFiles.createDirectories(data());
            file = PrivateFiles.open(lockFile());
        } catch (IOException e) {
            throw new NodeException(
                    "cannot write to the home %s (%s); name a directory that you can write to with --home"
                            .formatted(directory, NodeException.describe(e)),
                    e);
        }
        if (file.tryLock() == null) {
            file.close();
            String owner = Endpoints.read(this)
                    .map(endpoints -> " (process " + endpoints.pid() + ")")
                    .orElse("");
            throw new NodeException(
                    "the home %s is in use by another node%s; stop it, or give this one its own --home and --port-offset"
                            .formatted(directory, owner));
        }
        return file;
    }

    /** For a node that is given no voters. */
    public void prepare(Installation installation, boolean withSamples) throws IOException {
        prepare(installation, withSamples, ClusterFiles.expectsGroup(List.of(), data()));
    }

    /**
     * Supplies what a node cannot run without. Samples go only into a home that has never run, so that one which is
     * undeployed stays so.
     */
    public void prepare(Installation installation, boolean withSamples, boolean clustered) throws IOException {
        requireKnownFormat();
        keepPrivate();
        requireContent(installation.defaults());
        boolean isNew = Files.notExists(formatFile());
        boolean isOld = !isNew && format().equals(RELEASED_FORMAT);
        if (isOld) {
            MeshUpgrade.run(this, clustered);
        }
        copyMissing(installation.defaults(), directory, file -> isNew || !file.endsWith(REPLICATION_DESCRIPTOR));
        if (isNew && Files.notExists(lib()) && Files.isWritable(directory)) {
            Files.createDirectory(lib());
        }
        if (isNew && withSamples) {
            copyMissing(
                    installation.samples(),
                    deployments(),
                    file -> clustered
                            || Installation.SAMPLES_THAT_NEED_VOTERS.stream().noneMatch(file::endsWith));
        }
        if (isNew || isOld) {
            DurableFiles.write(formatFile(), FORMAT + "\n");
        }
        generateIfMissing(passwordFile());
        // The monitor is optional, so a conf/ that cannot be written does without it.
        if (Files.isWritable(directory.resolve("conf"))) {
            generateIfMissing(monitorPasswordFile());
        }
    }

    /** Closes to other accounts whatever can hold messages, hashes, passwords or keys, however the home was made. */
    public void keepPrivate() throws IOException {
        PrivateFiles.directory(data());
        for (Path path : List.of(
                directory.resolve("log"),
                stacks(),
                passwordFile(),
                monitorPasswordFile(),
                directory.resolve("conf/router.conf"),
                tls().resolve(NodeTls.KEY_FILE))) {
            PrivateFiles.restrict(path);
        }
    }

    /** The default does not take a blank file's place unasked, since the file may have named other ports or directories. */
    private void requireContent(Path defaults) throws IOException {
        for (Path source : filesIn(defaults)) {
            Path file = directory.resolve(defaults.relativize(source));
            if (DurableFiles.isBlank(file)) {
                throw new NodeException(blankFile(file));
            }
        }
    }

    /** What to tell of a file that has a default, and has lost its content. */
    public static String blankFile(Path file) {
        return file + " is empty, as after a crash; restore it, or delete it to get the default again";
    }

    private static void generateIfMissing(Path passwordFile) throws IOException {
        if (Files.notExists(passwordFile)) {
            DurableFiles.write(passwordFile, HexFormat.of().formatHex(ClusterSecret.random(PASSWORD_BYTES)) + "\n");
        }
    }

    /** A node that is not clustered may do without this descriptor, which keeps the port of stack tcp in use. */
    public void supplyReplication(Installation installation) throws IOException {
        copyMissing(installation.defaults(), directory, file -> file.endsWith(REPLICATION_DESCRIPTOR));
    }

    /** Reads the admin password, which the user may have replaced with any editor. */
    public String password() throws IOException {
        return passwordIn(passwordFile());
    }

    /** The password of the user who may only read, if the home has one. */
    public Optional<String> monitorPassword() throws IOException {
        return Files.exists(monitorPasswordFile()) ? Optional.of(passwordIn(monitorPasswordFile())) : Optional.empty();
    }

    private static String passwordIn(Path file) throws IOException {
        return SingleLine.of(Files.readAllBytes(file), file.toString())
                .orElseThrow(() -> new NodeException(
                        file + " must hold the password on one line; fix it, or delete it to have one generated"))
                .strip();
    }

    private static void copyMissing(Path from, Path to, Predicate<Path> wanted) throws IOException {
        for (Path source : filesIn(from)) {
            Path target = to.resolve(from.relativize(source));
            if (wanted.test(source) && Files.notExists(target)) {
                DurableFiles.copy(source, target);
            }
        }
    }

    /** The files in and below a directory. Links are followed. */
    static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> tree = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            return tree.filter(Files::isRegularFile).toList();
        } catch (UncheckedIOException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }
}
