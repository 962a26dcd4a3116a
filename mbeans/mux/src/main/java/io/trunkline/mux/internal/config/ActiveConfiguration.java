package io.trunkline.mux.internal.config;

import io.trunkline.base.spi.xml.PropertyExpander;
import io.trunkline.mux.internal.config.draft.StackFindings;
import io.trunkline.mux.internal.connectivity.ConnectivityCheck;
import io.trunkline.mux.spi.ConfigurationException;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jgroups.JChannel;
import org.jspecify.annotations.Nullable;

/**
 * The stack file that a factory has in force, and the channels made from it. A new file replaces it only after all of
 * it has been checked, and only if it breaks no stack that is usable now. Thread-safe; it calls no one back while it holds a lock.
 *
 * <p>A new file may have an unusable stack only if that stack was unusable before, or if it is new and has no mistake
 * but needs something that this node lacks or refuses.
 */
public final class ActiveConfiguration {
    private static final System.Logger LOG = System.getLogger(ActiveConfiguration.class.getName());

    /** Taken before this object's own lock, and held while reading, so that a slow URL delays only other loads. */
    private final Object loading = new Object();

    private final ClassLoader resources;
    private final RunningStacks running = new RunningStacks();
    private final Map<String, StackDefinition> preferred = new HashMap<>();

    // Guarded by loading.
    private StackFileLocation location;
    private String unreportedSave = "";

    private volatile StackFile file;
    private volatile FileFingerprints lastLoad = new FileFingerprints();
    private volatile String problem = "";
    private @Nullable SaveWatcher watcher;

    /** Loads a path, URL or resource, or the built-in stacks if the location is blank. */
    public ActiveConfiguration(String location, ClassLoader resources) {
        this.resources = resources;
        this.location = find(location, resources);
        this.file = StackFiles.load(this.location, resources, PropertyExpander.system(), lastLoad);
        file.translations().forEach(translation -> LOG.log(Level.WARNING, translation));
        problem = file.describeUnusable();
        if (!problem.isEmpty()) {
            LOG.log(Level.WARNING, problem);
        }
    }

    public StackFile file() {
        return file;
    }

    /** Why the last read was refused, or else which stacks are unusable and why; empty if all is well. */
    public String problem() {
        return problem;
    }

    /** Makes an unconnected channel, which counts as the stack in use until it is closed. */
    public synchronized JChannel newChannel(String stack, int portOffset) throws Exception {
        StackDefinition definition = preferred.containsKey(stack) ? preferred.get(stack) : definition(stack);
        JChannel channel = definition.newChannel(portOffset);
        ConnectivityCheck.addTo(channel);
        running.opened(channel, definition);
        return channel;
    }

    /** What a stack in use runs with, live changes included. */
    public synchronized Optional<StackDefinition> runningDefinition(String stack) {
        return running.definition(stack);
    }

    /** A stack in use keeps the answer that it started with. */
    public boolean asksForTotalOrder(String stack) {
        return runningDefinition(stack)
                .or(() -> Optional.ofNullable(file.stacks().get(stack)))
                .map(StackDefinition::totalOrder)
                .orElse(false);
    }

    /** Has a stack's channels made from this definition instead of the file's, so that a restart can be taken back. */
    public synchronized void prefer(StackDefinition definition) {
        preferred.put(definition.name(), definition);
    }

    /** Undoes {@link #prefer}. */
    public synchronized void stopPreferring(StackDefinition definition) {
        preferred.remove(definition.name(), definition);
    }

    /** Returns a stack of the file in force, or fails with its problems or with a list of those there are. */
    public StackDefinition definition(String stack) {
        StackFile current = file;
        StackDefinition definition = current.stacks().get(stack);
        if (current.unusable().containsKey(stack)) {
            throw new IllegalArgumentException(current.describeUnusable(stack));
        }
        if (definition == null) {
            throw new IllegalArgumentException("there is no stack '%s' in %s; its stacks are %s"
                    .formatted(
                            stack,
                            current.source(),
                            String.join(", ", current.stacks().keySet())));
        }
        return definition;
    }

    /** The stacks in use that run with something other than what the file says. */
    public synchronized List<String> pendingRestart() {
        return running.pendingRestart(file.stacks());
    }

    /** Puts another file in force. A bad one changes nothing, the location included. */
    public void switchTo(String newLocation) {
        synchronized (loading) {
            try {
                StackFileLocation found = find(newLocation, resources);
                FileFingerprints fingerprints = new FileFingerprints();
                StackFile loaded = loadReplacement(found, fingerprints);
                location = found;
                lastLoad = fingerprints;
                unreportedSave = "";
                install(loaded);
            } catch (ConfigurationException e) {
                problem = String.join("\n", e.problems());
                throw e;
            }
        }
    }

    /** Reads the file again and returns the differences. A bad one changes nothing. */
    public String reload() {
        synchronized (loading) {
            String changes = readAgain();
            // Whoever saves the file and then asks wants to hear what the save did, even if the watcher was quicker.
            if (changes.isEmpty() && !unreportedSave.isEmpty()) {
                changes = "Already applied when the file was saved:\n" + unreportedSave;
            }
            unreportedSave = "";
            return (withPending(changes) + "\n" + file.describeUnusable()).stripTrailing();
        }
    }

    /** From now on, saving the file or one that it includes reads it again, and then calls {@code afterSave}. */
    public synchronized void startWatching(Runnable afterSave) {
        if (watcher == null) {
            watcher = new SaveWatcher(() -> lastLoad, () -> {
                saved();
                afterSave.run();
            });
        }
    }

    /** Returns once the watching thread has ended. */
    public void stopWatching() {
        SaveWatcher stopping;
        synchronized (this) {
            stopping = watcher;
            watcher = null;
        }
        if (stopping != null) {
            stopping.stop();
        }
    }

    private static StackFileLocation find(String location, ClassLoader resources) {
        return location.isBlank() ? StackFileLocation.builtIn() : StackFileLocation.find(location, resources);
    }

    private void saved() {
        synchronized (loading) {
            try {
                String changes = readAgain();
                if (!changes.isEmpty()) {
                    unreportedSave = changes;
                }
            } catch (ConfigurationException e) {
                LOG.log(Level.ERROR, "The saved stack file is refused, and nothing has changed:\n" + e.getMessage());
            }
        }
    }

    private String readAgain() {
        FileFingerprints fingerprints = new FileFingerprints();
        try {
            return install(loadReplacement(location, fingerprints));
        } catch (ConfigurationException e) {
            problem = String.join("\n", e.problems());
            throw e;
        } finally {
            lastLoad = fingerprints;
        }
    }

    /** An edit must neither take a working stack away, nor be half applied because of a slip in a new one. */
    private StackFile loadReplacement(StackFileLocation from, FileFingerprints fingerprints) {
        StackFile loaded = StackFiles.load(from, resources, PropertyExpander.system(), fingerprints);
        if (loaded.unusable().entrySet().stream()
                .anyMatch(stack -> file.stacks().containsKey(stack.getKey())
                        || (stack.getValue().mistaken() && !file.unusable().containsKey(stack.getKey())))) {
            throw new ConfigurationException(loaded.problems());
        }
        return loaded;
    }

    private synchronized String install(StackFile loaded) {
        Map<String, StackDefinition> before = file.stacks();
        Set<String> reported =
                file.translations().stream().map(StackFindings::withoutPlaces).collect(Collectors.toSet());
        List<String> lines = new ArrayList<>(running.update(before, loaded.stacks()));
        loaded.translations().stream()
                .filter(translation -> !reported.contains(StackFindings.withoutPlaces(translation)))
                .forEach(lines::add);
        boolean newlyUnusable =
                !file.unusable().keySet().containsAll(loaded.unusable().keySet());
        file = loaded;
        problem = loaded.describeUnusable();
        if (newlyUnusable) {
            LOG.log(Level.WARNING, problem);
        }
        String changes = String.join("\n", lines);
        if (!changes.isEmpty()) {
            LOG.log(Level.INFO, "Read " + loaded.source() + ":\n" + withPending(changes));
        }
        return changes;
    }

    private String withPending(String changes) {
        List<String> pending = pendingRestart();
        return (changes.isEmpty() ? "No changes" : changes)
                + (pending.isEmpty() ? "" : "\nPending restart: " + String.join(", ", pending) + "; call restartStack");
    }
}
