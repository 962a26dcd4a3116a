package io.trunkline.cli.internal.access;

import io.trunkline.base.spi.text.Json;
import io.trunkline.broker.AccessMXBean;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.RemoteLists;
import io.trunkline.cli.internal.command.CommandGroup;
import io.trunkline.cli.internal.command.NodeAction;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.home.Home;
import io.trunkline.security.spi.acl.AccessText;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "acl",
        description = {
            "Manages access lists.",
            "A list covers the store or address of its name, and all in the folder of that name. What no list covers is"
                    + " open to all, except for purging and managing. Elsewhere a user has the rights that any covering list gives."
        },
        subcommands = {
            AclCommand.Grant.class,
            AclCommand.Revoke.class,
            AclCommand.ListAll.class,
            AclCommand.Check.class,
            AclCommand.Create.class,
            AclCommand.Delete.class
        })
public final class AclCommand extends CommandGroup {
    @Override
    public NodeClient connect(Home home) throws CommandException {
        return NodeClient.connectOrOpen(home);
    }

    private static final String LOOPBACK = "127.0.0.1";

    @Command(
            name = "grant",
            description = "Gives a user rights, at once. The first list on a name closes it to all others.",
            customSynopsis = "trunkline acl grant NAME USER RIGHT... [--host=HOST] [--home=DIR]",
            footer = "%nExample: trunkline acl grant prices ann publish subscribe --host 10.1.0.0/16")
    public static final class Grant extends EntryAction {
        public Grant() {
            super("");
        }

        @Override
        public void actOn(NodeClient node) throws CommandException {
            Entry entry = entry();
            boolean wasOpen = RemoteLists.of(node).covering(name).isEmpty();
            node.invoke(AccessMXBean.NAME, "grant", name, entry.user(), entry.host(), entry.rights());
            Terminal.out(label() + ": " + entry.rights() + " granted to " + entry.who());
            if (wasOpen) {
                Terminal.out("'" + name + "' and all below it are now closed to those whom no list names.");
            }
        }
    }

    @Command(
            name = "revoke",
            description =
                    "Takes rights away, or all of a user's if none is named, and closes the links that needed them.",
            customSynopsis = "trunkline acl revoke NAME USER [RIGHT...] [--host=HOST] [--home=DIR]")
    static final class Revoke extends EntryAction {
        Revoke() {
            super("all");
        }

        @Override
        public void actOn(NodeClient node) throws CommandException {
            Entry entry = entry();
            node.invoke(AccessMXBean.NAME, "revoke", name, entry.user(), entry.host(), entry.rights());
            Terminal.out(label() + ": " + entry.rights() + " revoked from " + entry.who());
            RemoteLists lists = RemoteLists.of(node);
            if (lists.isEmpty(name)) {
                Terminal.out("The list is empty, and stays; 'trunkline acl delete' removes it.");
            }
            RemoteLists rest = lists.covering(name).giving(entry.user(), entry.rights());
            if (!rest.isEmpty()) {
                Terminal.out("These entries still give some of that:\n" + rest.text());
            }
        }
    }

    @Command(name = "list", description = "Lists the entries of the lists.")
    static final class ListAll extends NodeAction {
        @Parameters(arity = "0..1", paramLabel = "NAME", description = "Only the lists on, above and below this name.")
        private String name = AccessText.ROOT;

        @Option(names = "--json", description = "Print one JSON array.")
        private boolean json;

        @Override
        public void checkUsage() {
            name = AccessText.listName(name);
        }

        @Override
        public void actOn(NodeClient node) throws CommandException {
            RemoteLists lists = RemoteLists.of(node).around(name);
            String text = lists.isEmpty()
                    ? "No lists, so '" + name + "' is open to all, except for purging and managing."
                    : lists.text();
            Terminal.out(json ? lists.json() : text);
        }
    }

    @Command(name = "check", description = "Shows the rights that a user has on an address, from all its lists.")
    static final class Check extends ListAction {
        @Parameters(index = "1", paramLabel = "USER", description = "A user, or anonymous.")
        private String user = "";

        @Option(names = "--host", description = "The IP address that the user is at (default: " + LOOPBACK + ").")
        private String host = LOOPBACK;

        @Option(names = "--json", description = "Print one JSON array.")
        private boolean json;

        @Override
        public void actOn(NodeClient node) throws CommandException {
            List<String> rights = NodeClient.strings(node.invoke(AccessMXBean.NAME, "rightsOf", name, user, host));
            String text = rights.isEmpty() ? "none" : String.join(",", rights);
            Terminal.out(json ? Json.write(rights) : text);
        }
    }

    @Command(name = "create", description = "Creates an empty list, and so closes a name to those whom no list names.")
    static final class Create extends ListAction {
        @Override
        public void actOn(NodeClient node) throws CommandException {
            node.invoke(AccessMXBean.NAME, "createList", name);
            Terminal.out(label() + ": created");
        }
    }

    @Command(
            name = "delete",
            description =
                    "Deletes a list. What no other list covers is then open to all, except for purging and managing.")
    static final class Delete extends ListAction {
        @Override
        public void actOn(NodeClient node) throws CommandException {
            node.invoke(AccessMXBean.NAME, "deleteList", name);
            boolean open = RemoteLists.of(node).covering(name).isEmpty();
            Terminal.out(label() + ": deleted"
                    + (open ? "; '" + name + "' is open to all, except for purging and managing" : ""));
        }
    }
}
