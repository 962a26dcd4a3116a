package io.trunkline.cli.internal.node;

import io.trunkline.base.spi.text.Json;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.RemoteGroup;
import io.trunkline.cli.internal.command.CommandGroup;
import io.trunkline.cli.internal.command.NodeAction;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "voter",
        description = {
            "Manages the voters, which are the nodes that replicate clustered stores and ordered services, and grant locks.",
            "You can run these commands through any node. A change needs a majority of the present voters."
        },
        footer = {"trunkline voter list", "trunkline voter add D"},
        subcommands = {
            VoterCommand.ListAll.class,
            VoterCommand.Add.class,
            VoterCommand.Remove.class,
            VoterCommand.Replace.class
        })
public final class VoterCommand extends CommandGroup {
    private static void change(NodeClient node, String operation, Object... names) throws CommandException {
        RemoteGroup.required(node);
        node.invoke(RemoteGroup.MBEAN, operation, names);
    }

    @Command(name = "list", description = "Shows the leader, the voters and how far each lags behind.")
    static final class ListAll extends NodeAction {
        @Option(names = "--json", description = "Print one JSON object.")
        private boolean json;

        @Override
        public void actOn(NodeClient node) throws CommandException {
            RemoteGroup group = RemoteGroup.required(node);
            Terminal.out(json ? Json.write(group.values()) : group.text());
        }
    }

    @Command(name = "add", description = "Makes a running node a voter, and waits until it has caught up.")
    static final class Add extends NodeAction {
        @Parameters(paramLabel = "NAME", description = "The node's name.")
        private String name = "";

        @Override
        public void actOn(NodeClient node) throws CommandException {
            change(node, "addVoter", name);
            Terminal.out("voter '" + name + "': added");
        }
    }

    @Command(
            name = "remove",
            description = {
                "Removes a voter, whether or not its node is running.",
                "The node deletes its replica and goes on serving clients. The command is refused if the"
                        + " remaining voters would have no majority."
            })
    static final class Remove extends NodeAction {
        @Parameters(paramLabel = "NAME", description = "The voter's name.")
        private String name = "";

        @Override
        public void actOn(NodeClient node) throws CommandException {
            change(node, "removeVoter", name);
            Terminal.out("voter '" + name + "': removed");
        }
    }

    @Command(
            name = "replace",
            description = {
                "Removes one voter and adds a running node in its place, in one step.",
                "A voter whose data directory was wiped counts as a new node. To make it a voter again,"
                        + " give its name as both OLD and NEW."
            },
            footer = {"trunkline voter replace C D", "trunkline voter replace C C"})
    static final class Replace extends NodeAction {
        @Parameters(index = "0", paramLabel = "OLD", description = "The name of the voter to remove.")
        private String old = "";

        @Parameters(index = "1", paramLabel = "NEW", description = "The name of the node to add.")
        private String successor = "";

        @Override
        public void actOn(NodeClient node) throws CommandException {
            change(node, "replaceVoter", old, successor);
            Terminal.out("voter '" + old + "': replaced by '" + successor + "'");
        }
    }
}
