package io.trunkline.kernel.internal.deploy;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.kernel.internal.lifecycle.EventLoop;
import io.trunkline.kernel.internal.lifecycle.LifecycleCall;
import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.DeploymentStatus;
import io.trunkline.kernel.spi.content.DeploymentContent;
import io.trunkline.kernel.spi.content.FileTrees;
import io.trunkline.kernel.spi.content.Stager;
import io.trunkline.kernel.spi.content.Truncation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The deployments directory, which alone says what is deployed: commands change its files too. It is polled, as that
 * works alike on every file system and for every depth of an exploded archive.
 */
public final class DeploymentDirectory {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");
    private static final long POLL_MILLIS = 200;

    /** The JDK has no types for these failures, only the system's words. */
    private static final Pattern SHORTAGE =
            Pattern.compile("No space left on device|Disk quota exceeded|Too many open files");

    private final Path directory;
    private final Stager stager;
    private final Deployer deployer;
    private final CountDownLatch closed = new CountDownLatch(1);

    // Guarded by this, which is never held while waiting for an application.
    private final ChangeTracker tracker = new ChangeTracker();
    private Set<String> ignored = Set.of();
    private boolean watching;
    private @Nullable String refusal;

    public DeploymentDirectory(Path directory, Stager stager, Deployer deployer) {
        this.directory = directory;
        this.stager = stager;
        this.deployer = deployer;
    }

    /** Deploys what is there, begins to poll, and returns once the first deployments have settled. */
    public void watch() throws IOException {
        Optional<CompletableFuture<?>> settled;
        synchronized (this) {
            if (watching || isClosed()) {
                return;
            }
            settled = poll(true);
            watching = true;
            EventLoop.thread("trunkline-deployment-scanner", this::pollUntilClosed)
                    .start();
        }
        settled.ifPresent(CompletableFuture::join);
    }

    /** Acts on every change without waiting for quiet, and returns when all deployments have settled. */
    public void scan() throws IOException {
        poll(true).ifPresent(DeploymentDirectory::await);
        await(deployer.submit(() -> Set.copyOf(deployer.deployments().keySet())));
    }

    public DeploymentStatus deploy(String name, byte[] bytes) throws DeploymentException {
        if (name.startsWith(".")
                || !DeploymentContent.isDeployable(name)
                || name.chars().anyMatch(c -> c < ' ' || c == '/' || c == '\\')) {
            throw new DeploymentException(
                    "'%s' cannot be deployed: give a plain file name that ends in .sar or -service.xml"
                            .formatted(name));
        }
        try {
            return statusAfter(name, write(name, bytes));
        } catch (IOException e) {
            throw new DeploymentException(name + ": cannot be written: " + FileTrees.describe(e));
        } catch (InvalidPathException e) {
            throw new DeploymentException(name + ": is not a valid file name here; rename it");
        }
    }

    public void undeploy(String name) throws DeploymentException {
        CompletableFuture<?> settled;
        synchronized (this) {
            Path file = existing(name);
            try {
                FileTrees.delete(file);
                DurableFiles.syncDirectory(directory);
            } catch (IOException e) {
                throw new DeploymentException(name + ": cannot be deleted: " + FileTrees.describe(e));
            }
            tracker.applied(name, Fingerprint.ABSENT);
            settled = deployer.remove(name);
        }
        await(settled);
    }

    /** Reads a file again although it has not changed. */
    public DeploymentStatus redeploy(String name) throws DeploymentException {
        CompletableFuture<Map<String, DeploymentReport>> settled;
        synchronized (this) {
            Path file = existing(name);
            Fingerprint fingerprint = Fingerprint.of(file);
            DeploymentContent content = accepted(file, name);
            tracker.applied(name, fingerprint);
            settled = deployer.put(List.of(content));
        }
        return statusAfter(name, settled);
    }

    public synchronized void close() {
        closed.countDown();
    }

    /** Closes the directory of a kernel that another container feeds; requests are told what to do instead. */
    public synchronized void refuse(String advice) {
        refusal = advice;
        close();
    }

    private boolean isClosed() {
        return closed.getCount() == 0;
    }

    private synchronized CompletableFuture<Map<String, DeploymentReport>> write(String name, byte[] bytes)
            throws IOException, DeploymentException {
        requireOpen();
        Path target = directory.resolve(name);
        Path upload = directory.resolve(".upload-" + name);
        try {
            DurableFiles.write(upload, bytes);
            DeploymentContent content = accepted(upload, name);
            try {
                if (Files.isDirectory(target, LinkOption.NOFOLLOW_LINKS)) {
                    FileTrees.delete(target);
                }
                DurableFiles.rename(upload, target);
            } catch (IOException e) {
                content.discard();
                throw e;
            }
            tracker.applied(name, Fingerprint.of(target));
            return deployer.put(List.of(content));
        } finally {
            Files.deleteIfExists(upload);
        }
    }

    private DeploymentContent accepted(Path file, String name) throws DeploymentException {
        DeploymentContent content = stager.stage(file, name);
        Optional<String> objection = deployer.objection(content);
        if (objection.isPresent()) {
            content.discard();
            throw new DeploymentException(objection.get());
        }
        return content;
    }

    /** Takes the name from the listing, so that no request can reach outside the directory. */
    private Path existing(String name) throws DeploymentException {
        requireOpen();
        try {
            Set<String> names = deployableNames();
            if (!names.contains(name)) {
                throw new DeploymentException("there is no deployment '%s'; there are: %s"
                        .formatted(name, names.isEmpty() ? "none" : String.join(", ", names)));
            }
            return directory.resolve(name);
        } catch (IOException e) {
            throw new DeploymentException(FileTrees.describe(e));
        }
    }

    private void requireOpen() throws DeploymentException {
        if (refusal != null) {
            throw new DeploymentException(refusal);
        }
        if (isClosed()) {
            throw EventLoop.closed();
        }
    }

    private void pollUntilClosed() {
        String lastFailure = "";
        try {
            while (!closed.await(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                try {
                    poll(false);
                    lastFailure = "";
                } catch (IOException | RuntimeException e) {
                    if (!e.toString().equals(lastFailure)) {
                        LOG.errorf("Cannot scan %s, so the deployments stay as they are: %s", directory, e);
                    }
                    lastFailure = e.toString();
                }
            }
        } catch (InterruptedException e) {
            LOG.warnf("Interrupted; %s is no longer watched", directory);
        }
    }

    /** Applies the changes that are due, if any, and gives what completes when they have settled. */
    private synchronized Optional<CompletableFuture<?>> poll(boolean now) throws IOException {
        List<FileChange> changes = new ArrayList<>();
        if (!isClosed()) {
            Map<String, Fingerprint> present = new HashMap<>();
            deployableNames().forEach(name -> present.put(name, Fingerprint.of(directory.resolve(name))));
            long nowMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
            tracker.due(present, nowMillis, now)
                    .forEach((name, seen) -> read(name, seen, nowMillis).ifPresent(changes::add));
        }
        return changes.isEmpty() ? Optional.empty() : Optional.of(deployer.apply(changes));
    }

    /** Gives nothing for a file that changed while it was read; a later poll sees it again. */
    private Optional<FileChange> read(String name, Fingerprint seen, long nowMillis) {
        Path file = directory.resolve(name);
        FileChange change;
        try {
            change = seen.equals(Fingerprint.ABSENT)
                    ? new FileChange.Removed(name)
                    : new FileChange.Read(stager.stage(file, name));
        } catch (DeploymentException e) {
            if (SHORTAGE.matcher(String.valueOf(e.getMessage())).find()) {
                tracker.applied(name, Fingerprint.UNREAD);
                return Optional.of(new FileChange.Unreadable(
                        name,
                        LoadProblem.failed(name
                                + ": the node lacks disk space or file descriptors to read it, and keeps trying")));
            }
            if (Truncation.looksUnfinished(file) && !tracker.isOverdue(name, seen, nowMillis)) {
                tracker.unfinished(name, seen, nowMillis);
                return Optional.of(new FileChange.Unreadable(
                        name, LoadProblem.waiting("waiting for the rest of the file: " + e.getMessage())));
            }
            change = new FileChange.Unreadable(name, LoadProblem.failed(String.valueOf(e.getMessage())));
        }
        if (!Fingerprint.of(file).equals(seen)) {
            if (change instanceof FileChange.Read read) {
                read.content().discard();
            }
            return Optional.empty();
        }
        tracker.applied(name, seen);
        return Optional.of(change);
    }

    private Set<String> deployableNames() throws IOException {
        List<String> names;
        try (Stream<Path> entries = Files.list(directory)) {
            names = entries.map(entry -> String.valueOf(entry.getFileName()))
                    .filter(name -> !name.startsWith("."))
                    .toList();
        }
        Set<String> lookalikes = names.stream()
                .filter(name -> !DeploymentContent.isDeployable(name) && name.matches("(?i).*\\.(xml|jar|war|ear|zip)"))
                .collect(Collectors.toSet());
        lookalikes.stream()
                .filter(name -> !ignored.contains(name))
                .forEach(name ->
                        LOG.warnf("%s is ignored: only names that end in .sar or -service.xml are deployed", name));
        ignored = lookalikes;
        return names.stream().filter(DeploymentContent::isDeployable).collect(Collectors.toCollection(TreeSet::new));
    }

    private static DeploymentStatus statusAfter(String name, CompletableFuture<Map<String, DeploymentReport>> settled) {
        if (LifecycleCall.isCurrentThread()) {
            return new DeploymentStatus(name, DeploymentState.WAITING, name + " is starting", null);
        }
        DeploymentReport report = settled.join().get(name);
        return report != null
                ? report.status()
                : new DeploymentStatus(name, DeploymentState.STOPPED, name + " was undeployed meanwhile", null);
    }

    private static void await(CompletableFuture<?> settled) {
        if (!LifecycleCall.isCurrentThread()) {
            settled.join();
        }
    }
}
