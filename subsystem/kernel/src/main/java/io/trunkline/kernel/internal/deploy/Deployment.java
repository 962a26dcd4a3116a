package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.internal.lifecycle.Bean;
import io.trunkline.kernel.spi.content.DeploymentContent;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One name in the directory. A version of it is first a candidate, then once loaded the latest, and then, when its
 * predecessor has gone, the installed one. Owned by the loop.
 */
final class Deployment {
    final String name;

    @Nullable
    DeploymentContent candidate;

    @Nullable
    DeploymentVersion latest;

    @Nullable
    DeploymentVersion installed;

    /** Why the candidate does not load. */
    @Nullable
    LoadProblem unloadable;

    /** Why the file gives no candidate. */
    @Nullable
    LoadProblem unreadable;

    boolean removed;

    /** Deployments that changed together share a number, and are swapped together. */
    long swap;

    private final List<DeploymentContent> contents = new ArrayList<>();
    private final List<DeploymentVersion> units = new ArrayList<>();

    Deployment(String name) {
        this.name = name;
    }

    void accept(FileChange change) {
        candidate = change instanceof FileChange.Read read ? read.content() : null;
        unreadable = change instanceof FileChange.Unreadable bad ? bad.obstacle() : null;
        unloadable = null;
        removed = change instanceof FileChange.Removed;
        if (candidate != null) {
            contents.add(candidate);
        }
        if (removed) {
            latest = null;
        }
    }

    void loaded(DeploymentVersion unit) {
        units.add(unit);
        latest = unit;
        candidate = null;
        unloadable = null;
    }

    boolean awaitsSwap() {
        return latest != installed;
    }

    List<Bean> beans() {
        return installed == null ? List.of() : installed.beans();
    }

    /** Frees the modules and copies of versions that are no longer in use. */
    void dropOldVersions(DeploymentModules modules) {
        for (Iterator<DeploymentVersion> each = units.iterator(); each.hasNext(); ) {
            DeploymentVersion unit = each.next();
            if (unit != latest && unit != installed) {
                modules.unload(unit.loaded);
                each.remove();
            }
        }
        for (Iterator<DeploymentContent> each = contents.iterator(); each.hasNext(); ) {
            DeploymentContent content = each.next();
            if (!content.equals(candidate) && units.stream().noneMatch(unit -> unit.content.equals(content))) {
                content.discard();
                each.remove();
            }
        }
    }
}
