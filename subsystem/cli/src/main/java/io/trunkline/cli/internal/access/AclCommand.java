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
            "Manages access lists, which say what each AMQP user may do.",
            "The list on 'shop' covers the address shop and everything in the folder shop/. The list"
                    + " on / covers every address. A user has the rights that any covering list gives, and no"
                    + " others. Lists do not restrict admin.",
            "If no list covers an address, every client may publish, subscribe and peek there. The"
                    + " rights purge and manage always need a list.",
            "Nodes with voters share their lists. On any other node, these commands also work while"
                    + " the node is stopped."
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
            description = {
                "Gives a user rights on a name, and creates the list if there is none.",
                "The first list on a name closes that name to every user whom no list names.",
                "The right 'publish' allows sending, 'subscribe' allows receiving, and 'peek' allows"
                        + " browsing a queue. 'purge' allows purging through the address $stores, and 'manage'"
                        + " allows creating, deleting, granting and revoking there. No right implies another."
            },
            footer = {
                "trunkline acl grant prices ann publish subscribe",
                "trunkline acl grant prices '*' subscribe --host 10.1.0.0/16"
            },
            customSynopsis = "trunkline acl grant NAME USER RIGHT... [OPTIONS]")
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
            description = {
                "Takes rights away from a user, and closes the links that needed them.",
                "Without RIGHT, it takes all rights. Without --host, it changes all of the user's entries"
                        + " in the list. The command fails if it would change nothing. A list that becomes empty"
                        + " stays, and keeps its name closed."
            },
            footer = "trunkline acl revoke prices ann publish",
            customSynopsis = "trunkline acl revoke NAME USER [RIGHT...] [OPTIONS]")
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

    @Command(name = "list", description = "Shows the entries of the access lists.")
    static final class ListAll extends NodeAction {
        @Parameters(
                arity = "0..1",
                paramLabel = "NAME",
                description = "Show only the lists on this name, on the folders above it, and on the names below it.")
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

    @Command(
            name = "check",
            description = "Shows the rights that a user has on an address, from all the lists that cover it.",
            footer = "trunkline acl check prices/tea ann")
    static final class Check extends ListAction {
        @Parameters(index = "1", paramLabel = "USER", description = "A user's name, or anonymous.")
        private String user = "";

        @Option(
                names = "--host",
                paramLabel = "HOST",
                description = "The IP address that the user connects from (default: " + LOOPBACK + ").")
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

    @Command(
            name = "create",
            description = "Creates an empty list, which closes a name to every user whom no list names.")
    static final class Create extends ListAction {
        @Override
        public void actOn(NodeClient node) throws CommandException {
            node.invoke(AccessMXBean.NAME, "createList", name);
            Terminal.out(label() + ": created");
        }
    }

    @Command(
            name = "delete",
            description = {
                "Deletes a list.",
                "If no other list covers the name, every client may then publish, subscribe and peek there."
            })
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
