package io.trunkline.broker.internal.access;

import io.trunkline.broker.AccessMXBean;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import io.trunkline.security.spi.acl.AccessList;
import io.trunkline.security.spi.acl.AccessText;
import io.trunkline.security.spi.acl.HostRange;
import io.trunkline.security.spi.users.Authenticator;
import io.trunkline.security.spi.users.PasswordHash;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Users and lists as their MBean. A console may pass null for a field that was left empty. */
record ManagedAccess(AccessDirectory directory, AccessPolicy policy, Authenticator logins, int iterations)
        implements AccessMXBean {
    private static String text(@Nullable String given) {
        return Objects.requireNonNullElse(given, "");
    }

    @Override
    public List<String> getUsers() {
        return directory.userNames();
    }

    @Override
    public List<ListInfo> getLists() {
        return directory.lists().stream()
                .map(list -> new ListInfo(
                        list.name(),
                        list.entries().stream().map(ManagedAccess::describe).toList()))
                .toList();
    }

    private static EntryInfo describe(AccessList.Entry entry) {
        return new EntryInfo(
                entry.user(), entry.hosts().toString(), String.join(",", AccessText.words(entry.rights())));
    }

    @Override
    public long getLogins() {
        return logins.admitted.get();
    }

    @Override
    public long getFailedLogins() {
        return logins.failed.get();
    }

    @Override
    public long getUncheckedLogins() {
        return logins.unchecked.get();
    }

    @Override
    public void addUser(String user, String password) {
        directory.addUser(AccessText.newUser(text(user)), hash(password));
    }

    @Override
    public void changePassword(String user, String password) {
        directory.changePassword(text(user), hash(password));
    }

    private PasswordHash hash(String password) {
        return PasswordHash.of(AccessText.newPassword(text(password)), iterations);
    }

    @Override
    public void removeUser(String user) {
        directory.removeUser(text(user));
    }

    @Override
    public void grant(String name, String user, String host, String rights) {
        directory.grant(AccessText.listName(text(name)), text(user), text(host), text(rights), Caller.ADMIN);
    }

    @Override
    public void revoke(String name, String user, String host, String rights) {
        directory.revoke(AccessText.listName(text(name)), text(user), text(host), text(rights), Caller.ADMIN);
    }

    @Override
    public void createList(String name) {
        directory.createList(AccessText.listName(text(name)));
    }

    @Override
    public void deleteList(String name) {
        directory.deleteList(AccessText.listName(text(name)));
    }

    @Override
    public List<String> rightsOf(String name, String user, String host) {
        if (!policy.knows(text(user))) {
            directory.existingUser(text(user));
        }
        if (HostRange.address(text(host)).length == 0) {
            throw new IllegalArgumentException(
                    "host " + AccessText.quoted(text(host)) + " is not one IP address; write it like 127.0.0.1");
        }
        var caller = new Caller(user, host, "", user);
        String address = AccessText.listName(text(name));
        Set<Right> rights = EnumSet.allOf(Right.class);
        rights.removeIf(right -> policy.refusal(caller, right, address).isPresent());
        return AccessText.words(rights);
    }
}
