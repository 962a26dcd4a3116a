package io.trunkline.broker.internal.cluster;

import io.trunkline.broker.internal.Answers;
import io.trunkline.broker.internal.access.AccessEntry;
import io.trunkline.broker.internal.access.SharedAccess;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;

/** The cluster's users and lists on the leader, which keeps them as bytes. The nodes judge each change themselves. */
final class SharedEntries implements SharedAccess {
    private final Journal journal;
    private final Reign reign;
    private final Object changing = new Object();
    /** Replaced whole. A version of another reign matches none of these. */
    private volatile Frame.Shared all;

    SharedEntries(Journal journal, Reign reign) throws IOException {
        this.journal = journal;
        this.reign = reign;
        all = new Frame.Shared(new SecureRandom().nextLong(), AccessEntry.readAll(journal));
    }

    Frame.Shared all() {
        return all;
    }

    @Override
    public boolean change(long version, List<AccessEntry> changes) {
        synchronized (changing) {
            if (version != all.version()) {
                return false;
            }
            Answers.await(journal.commit(AccessEntry.toChanges(changes)));
            all = new Frame.Shared(version + 1, AccessEntry.merge(all.entries(), changes));
            reign.announce(new Frame.Shared(version + 1, changes));
            return true;
        }
    }

    @Override
    public void adopt(List<AccessEntry> offered) {
        synchronized (changing) {
            List<AccessEntry> missing = AccessEntry.missingFrom(all.entries(), offered);
            if (!missing.isEmpty()) {
                change(all.version(), missing);
            }
        }
    }
}
