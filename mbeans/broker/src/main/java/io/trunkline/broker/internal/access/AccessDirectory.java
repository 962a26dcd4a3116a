package io.trunkline.broker.internal.access;

import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import io.trunkline.security.spi.acl.AccessList;
import io.trunkline.security.spi.acl.AccessText;
import io.trunkline.security.spi.acl.HostRange;
import io.trunkline.security.spi.users.PasswordHash;
import io.trunkline.security.spi.users.User;
import io.trunkline.security.spi.users.Users;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The users and the lists. Reading never blocks. Changes block, one at a time, and show only once they are synced. */
final class AccessDirectory implements Users {
    private static final int MOST_USERS = 10_000;
    private static final int MOST_LISTS = 20_000;
    private static final int MOST_ENTRIES_PER_LIST = 1_000;
    private static final int MOST_ENTRIES = 100_000;
    private static final System.Logger LOG = System.getLogger(AccessDirectory.class.getName());

    private static final int MOST_ATTEMPTS = 100;
    private final AccessLedger ledger;

    /** Adds its changes to the list, and returns the news for the log. */
    private interface Edit {
        String make(List<AccessEntry> changes);
    }

    AccessDirectory(AccessLedger ledger) {
        this.ledger = ledger;
    }

    private Map<String, User> users() {
        return ledger.page().users();
    }

    private Map<String, AccessList> listsByName() {
        return ledger.page().lists();
    }

    private long freeId() {
        return AccessEntry.lastId(ledger.page().entries()) + 1;
    }

    @Override
    public boolean hasUsers() {
        return !users().isEmpty();
    }

    @Override
    public Optional<User> user(String name) {
        return Optional.ofNullable(users().get(name));
    }

    List<String> userNames() {
        return users().keySet().stream().sorted().toList();
    }

    Optional<AccessList> list(String name) {
        return Optional.ofNullable(listsByName().get(name));
    }

    List<AccessList> lists() {
        return listsByName().values().stream()
                .sorted(Comparator.comparing(AccessList::name))
                .toList();
    }

    void addUser(String name, PasswordHash password) {
        edit(changes -> {
            if (user(name).isPresent()) {
                throw new IllegalStateException(
                        "user '" + name + "' exists already; change the password, or choose another name");
            }
            checkRoom(users().size(), MOST_USERS, "users");
            return put(new User(freeId(), name, password), "is added", changes);
        });
    }

    void changePassword(String name, PasswordHash password) {
        edit(changes -> put(new User(existingUser(name).id(), name, password), "has a new password", changes));
    }

    private static String put(User user, String news, List<AccessEntry> changes) {
        changes.add(AccessFormat.entryOf(user));
        return "user '" + user.name() + "' " + news;
    }

    /** The entries go too, or someone who is given the name later would inherit them. */
    void removeUser(String name) {
        edit(changes -> {
            changes.add(new AccessEntry(AccessFormat.USERS, existingUser(name).id(), null));
            for (AccessList list : listsByName().values()) {
                AccessList rest = list.without(name, null, EnumSet.allOf(Right.class));
                if (!rest.equals(list)) {
                    changes.add(AccessFormat.entryOf(rest));
                }
            }
            return "user '" + name + "' is removed";
        });
    }

    User existingUser(String name) {
        if (name.equals(Caller.ADMIN) || name.equals(Caller.NODE)) {
            throw new IllegalArgumentException(
                    "'" + name + "' is built in, has every right, and cannot be changed here");
        }
        String hint = name.contains("@") ? ", and give a host as an IP address" : "";
        return user(name)
                .orElseThrow(() -> new IllegalArgumentException(
                        "there is no user " + AccessText.quoted(name) + "; see 'trunkline user list'" + hint));
    }

    void grant(String name, String user, String host, String rights, String by) {
        var entry = new AccessList.Entry(user, HostRange.parse(host), AccessText.rights(rights));
        String news = "%s grants %s to '%s' at %s".formatted(by, words(entry.rights()), entry.user(), entry.hosts());
        edit(changes -> put(granting(name, entry), news, changes));
    }

    private AccessList granting(String name, AccessList.Entry entry) {
        if (!entry.user().equals(Caller.ANONYMOUS) && !entry.user().equals(AccessText.ANY)) {
            existingUser(entry.user());
        }
        AccessList before = list(name).orElseGet(() -> newList(name));
        AccessList after = before.with(entry);
        if (after.entries().size() > before.entries().size()) {
            checkRoom(before.entries().size(), MOST_ENTRIES_PER_LIST, "entries in the list on '" + name + "'");
            checkRoom(
                    listsByName().values().stream()
                            .mapToInt(it -> it.entries().size())
                            .sum(),
                    MOST_ENTRIES,
                    "list entries");
        }
        return after;
    }

    /** A revocation that changes nothing fails, since whoever asked would believe that the rights are gone. */
    void revoke(String name, String user, String host, String rightsText, String by) {
        HostRange hosts = host.isBlank() ? null : HostRange.parse(host);
        Set<Right> rights = AccessText.rights(rightsText);
        String whom = AccessText.quoted(user) + (hosts == null ? "" : " at " + hosts);
        edit(changes -> {
            AccessList before = existingList(name);
            AccessList after = before.without(user, hosts, rights);
            if (after.equals(before)) {
                throw new IllegalArgumentException("the list on '" + name + "' has no entry that gives " + whom + " "
                        + words(rights) + "; 'trunkline acl list' shows the entries, those of the folders above too");
            }
            return put(after, by + " revokes " + words(rights) + " from " + whom, changes);
        });
    }

    void createList(String name) {
        edit(changes -> {
            if (list(name).isPresent()) {
                throw new IllegalStateException("'" + name + "' has a list already; see 'trunkline acl list'");
            }
            return put(newList(name), "created", changes);
        });
    }

    void deleteList(String name) {
        edit(changes -> {
            changes.add(new AccessEntry(AccessFormat.LISTS, existingList(name).id(), null));
            return "list on '" + name + "': deleted";
        });
    }

    private AccessList newList(String name) {
        checkRoom(listsByName().size(), MOST_LISTS, "access lists");
        return new AccessList(freeId(), name, List.of());
    }

    private AccessList existingList(String name) {
        return list(name)
                .orElseThrow(() -> new IllegalArgumentException("'" + name + "' has no list of its own, so it is open"
                        + " to all unless a folder above it has one; see 'trunkline acl list'"));
    }

    private static String put(AccessList list, String news, List<AccessEntry> changes) {
        changes.add(AccessFormat.entryOf(list));
        return "list on '" + list.name() + "': " + news;
    }

    private static String words(Set<Right> rights) {
        return String.join(",", AccessText.words(rights));
    }

    private static void checkRoom(int count, int most, String what) {
        if (count >= most) {
            throw new IllegalStateException("the limit of " + most + " " + what + " is reached; remove some");
        }
    }

    /** Another node may change them meanwhile, and the edit is then judged again. */
    private synchronized void edit(Edit edit) {
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            AccessLedger.Page base = ledger.page();
            List<AccessEntry> changes = new ArrayList<>();
            String news = edit.make(changes);
            if (ledger.commit(base, changes)) {
                LOG.log(Level.INFO, () -> news);
                return;
            }
        }
        throw new IllegalStateException("the cluster's users and lists kept changing meanwhile; try again");
    }
}
