package io.trunkline.broker.spi.catalog;

import io.trunkline.broker.internal.access.AccessFormat;
import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.broker.spi.cluster.SharedAccess;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** The cluster's users and lists in the leader's journal, which keeps them as bytes. The nodes judge each change themselves. */
public final class JournalAccess implements SharedAccess {
    /** All entries, or the changes to them, with the version that they make. */
    public record Revision(long version, List<AccessEntry> entries) {}

    private final Journal journal;
    private final Consumer<Revision> changed;
    private final Object changing = new Object();
    /** Replaced whole. A version of another leader matches none of these. */
    private volatile Revision all;

    /** {@code changed} gets each committed change, after {@link #all()} has it. */
    public JournalAccess(Journal journal, long firstVersion, Consumer<Revision> changed) throws IOException {
        this.journal = journal;
        this.changed = changed;
        all = new Revision(firstVersion, AccessFormat.readAll(journal));
    }

    public Revision all() {
        return all;
    }

    @Override
    public boolean change(long version, List<AccessEntry> changes) {
        synchronized (changing) {
            if (version != all.version()) {
                return false;
            }
            Answers.await(journal.commit(AccessEntry.toChanges(changes)));
            all = new Revision(version + 1, AccessEntry.merge(all.entries(), changes));
            changed.accept(new Revision(version + 1, changes));
            return true;
        }
    }

    @Override
    public void adopt(List<AccessEntry> offered) {
        synchronized (changing) {
            List<AccessEntry> missing = AccessFormat.missingFrom(all.entries(), offered);
            if (!missing.isEmpty()) {
                change(all.version(), missing);
            }
        }
    }
}
