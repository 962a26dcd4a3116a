package io.trunkline.security.spi.acl;

import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Who may do what on a name and below it.
 *
 * @param id its entry in the journal
 */
public record AccessList(long id, String name, List<Entry> entries) {
    /** A list has one at most for each user and hosts, and none without rights. */
    public record Entry(String user, HostRange hosts, Set<Right> rights) {}

    public boolean gives(Right right, String user, byte[] address) {
        for (Entry entry : entries) {
            boolean named =
                    entry.user.equals(user) || (entry.user.equals(AccessText.ANY) && !user.equals(Caller.ANONYMOUS));
            if (named && entry.rights.contains(right) && entry.hosts.contains(address)) {
                return true;
            }
        }
        return false;
    }

    public AccessList with(Entry more) {
        List<Entry> changed = new ArrayList<>();
        Set<Right> rights = EnumSet.copyOf(more.rights);
        for (Entry entry : entries) {
            if (entry.user.equals(more.user) && entry.hosts.equals(more.hosts)) {
                rights.addAll(entry.rights);
            } else {
                changed.add(entry);
            }
        }
        changed.add(new Entry(more.user, more.hosts, rights));
        changed.sort(Comparator.comparing(Entry::user).thenComparing(entry -> entry.hosts.toString()));
        return new AccessList(id, name, List.copyOf(changed));
    }

    /** Without hosts, all the user's entries lose the rights. */
    public AccessList without(String user, @Nullable HostRange hosts, Set<Right> rights) {
        List<Entry> changed = new ArrayList<>();
        for (Entry entry : entries) {
            Set<Right> left = EnumSet.copyOf(entry.rights);
            if (entry.user.equals(user) && (hosts == null || entry.hosts.equals(hosts))) {
                left.removeAll(rights);
            }
            if (!left.isEmpty()) {
                changed.add(new Entry(entry.user, entry.hosts, left));
            }
        }
        return new AccessList(id, name, List.copyOf(changed));
    }
}
