package io.trunkline.broker;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;
import java.util.List;

/** Manages users and access lists. A change is on disk and applies to new links when its call returns. */
@Description("The users and access lists. Nodes with voters share them")
public interface AccessMXBean {
    /** The ObjectName that the broker registers it under. */
    String NAME = "trunkline:type=Access";

    /** What one user may do from some hosts. The rights are separated by commas. */
    record EntryInfo(String user, String host, String rights) {}

    /** The list on a store, an address or a folder. */
    record ListInfo(String name, List<EntryInfo> entries) {}

    @Description("The names of the users who have been added")
    List<String> getUsers();

    @Description("The access lists, by name; / is the root folder")
    List<ListInfo> getLists();

    @Description("The number of successful logins, as a user or as admin, since the broker was created")
    long getLogins();

    @Description("The number of logins that were refused for a wrong name or password")
    long getFailedLogins();

    @Description("The number of logins that got SASL's sys-temp without a check, because too many were waiting")
    long getUncheckedLogins();

    @Description("Adds a user. Once there is a user, a login with a wrong name or password fails")
    void addUser(
            @Description("A case-sensitive name with no comma, * or space") String user,
            @Description("The password") String password);

    @Description("Changes a user's password. Open connections stay open")
    void changePassword(@Description("The user") String user, @Description("The new password") String password);

    @Description("Removes a user and the user's entries from every list, and closes the user's connections")
    void removeUser(@Description("The user") String user);

    @Description("Adds rights to a list, which is created if there is none")
    void grant(
            @Description("A store, address or folder, which need not exist; / for all") String name,
            @Description("A user, anonymous, or * for all who have logged in") String user,
            @Description("An IP address, or a range like 10.1.0.0/16 or 10.1.*, but no host name; * or empty for any")
                    String host,
            @Description("Any of publish, subscribe, peek, purge and manage, separated by commas; or all")
                    String rights);

    @Description("Removes rights from a list, and closes the links that needed them. An empty list is kept")
    void revoke(
            @Description("The list's name") String name,
            @Description("The user, as in the list") String user,
            @Description("The host, as in the list; empty for all of the user's entries") String host,
            @Description("Any of publish, subscribe, peek, purge and manage, separated by commas; or all")
                    String rights);

    @Description("Creates an empty list, which closes the name to everyone whom no other list admits")
    void createList(@Description("A store, address or folder, which need not exist; / for all") String name);

    @Description("Deletes a list. Everyone may then publish, subscribe and peek where no other list applies")
    void deleteList(@Description("The list's name") String name);

    @Description("The rights that a user has on an address, from all the lists that cover it")
    @ReadOnly
    List<String> rightsOf(
            @Description("A store or address") String name,
            @Description("A user, or anonymous") String user,
            @Description("The IP address that the user connects from") String host);
}
