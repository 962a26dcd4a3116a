package io.trunkline.broker.internal.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.broker.spi.cluster.LocalAccess;
import io.trunkline.broker.spi.cluster.SharedAccess;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.security.spi.acl.AccessList;
import io.trunkline.security.spi.users.User;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The users and lists that are in force, and where a change to them goes. In a cluster the node's journal has a copy of the
 * shared ones, so that they hold from its start; space 3 then names the group that has adopted its own.
 */
public final class AccessLedger implements LocalAccess {
    private static final System.Logger LOG = System.getLogger(AccessLedger.class.getName());
    private static final long ADOPTED_BY = 3;

    /** Users and lists at one moment, by name. */
    record Page(long version, List<AccessEntry> entries, Map<String, User> users, Map<String, AccessList> lists) {
        Page after(long nextVersion, List<AccessEntry> changes) throws IOException {
            Set<Long> changed = changes.stream().map(AccessEntry::id).collect(Collectors.toSet());
            var next = new Page(
                    nextVersion, AccessEntry.merge(entries, changes), new HashMap<>(users), new HashMap<>(lists));
            next.users.values().removeIf(it -> changed.contains(it.id()));
            next.lists.values().removeIf(it -> changed.contains(it.id()));
            for (AccessEntry entry : changes) {
                if (entry.body() != null && entry.space() == AccessFormat.USERS) {
                    User user = AccessFormat.user(entry);
                    next.users.put(user.name(), user);
                } else if (entry.body() != null) {
                    AccessList list = AccessFormat.list(entry);
                    next.lists.put(list.name(), list);
                }
            }
            return next;
        }
    }

    private final Journal journal;
    private final Runnable changed;
    private volatile Page page;
    private volatile @Nullable SharedAccess shared;
    private volatile String group;
    private boolean closed;

    /** The journal has just been opened. */
    AccessLedger(Journal journal, Runnable changed) throws IOException {
        this.journal = journal;
        this.changed = changed;
        page = new Page(0, List.of(), Map.of(), Map.of()).after(0, AccessFormat.readAll(journal));
        group = journal.read(ADOPTED_BY, new long[] {0})
                .join()
                .get(0)
                .map(it -> new String(it, UTF_8))
                .orElse("");
    }

    Page page() {
        return page;
    }

    /** Returns false, having done nothing, if the page is no longer the current one. */
    boolean commit(Page base, List<AccessEntry> changes) {
        SharedAccess cluster;
        synchronized (this) {
            cluster = shared;
            if (cluster == null) {
                write(0, changes, new Changes());
                return true;
            }
        }
        return cluster.change(base.version(), changes);
    }

    @Override
    public synchronized void expect(SharedAccess cluster) {
        shared = group.isEmpty() ? null : cluster;
    }

    @Override
    public void offerTo(String leadersGroup, SharedAccess cluster) {
        synchronized (this) {
            shared = cluster;
        }
        if (!isAdoptedBy(leadersGroup)) {
            cluster.adopt(page.entries());
        }
    }

    @Override
    public boolean isAdoptedBy(String leadersGroup) {
        return group.equals(leadersGroup);
    }

    @Override
    public synchronized void follow(String leadersGroup, long version, List<AccessEntry> entries) {
        var note = new Changes();
        if (!isAdoptedBy(leadersGroup)) {
            note.put(ADOPTED_BY, 0, new byte[0], leadersGroup.getBytes(UTF_8));
            LOG.log(
                    Level.INFO,
                    "users and access lists are now the cluster's; where a name was taken, the cluster's own applies");
        }
        write(version, AccessEntry.between(page.entries(), entries), note);
        group = leadersGroup;
    }

    private void write(long version, List<AccessEntry> changes, Changes besides) {
        if (closed) {
            throw new IllegalStateException("the broker is not running; start it first");
        }
        besides.addAll(AccessEntry.toChanges(changes));
        if (shared != null) {
            // The cluster has synced them, and they must apply here even if this disk is failing.
            journal.append(besides);
        } else {
            Answers.await(journal.commit(besides));
        }
        try {
            page = page.after(version, changes);
        } catch (IOException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
        changed.run();
    }

    /** It can still be read. */
    synchronized void close() {
        closed = true;
    }
}
