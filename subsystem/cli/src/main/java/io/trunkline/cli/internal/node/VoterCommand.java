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
        description = "Manages the nodes that hold clustered stores.",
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

    @Command(name = "add", description = "Makes a running node a voter, once it has caught up.")
    static final class Add extends NodeAction {
        @Parameters(paramLabel = "NAME", description = "The node's name.")
        private String name = "";

        @Override
        public void actOn(NodeClient node) throws CommandException {
            change(node, "addVoter", name);
            Terminal.out("voter '" + name + "': added");
        }
    }

    @Command(name = "remove", description = "Takes a node out of the voters, whether it runs or not.")
    static final class Remove extends NodeAction {
        @Parameters(paramLabel = "NAME", description = "The voter's name.")
        private String name = "";

        @Override
        public void actOn(NodeClient node) throws CommandException {
            change(node, "removeVoter", name);
            Terminal.out("voter '" + name + "': removed");
        }
    }

    @Command(name = "replace", description = "Puts a running node in a voter's place.")
    static final class Replace extends NodeAction {
        @Parameters(index = "0", paramLabel = "OLD", description = "The voter that goes.")
        private String old = "";

        @Parameters(index = "1", paramLabel = "NEW", description = "The node that comes, which may have the same name.")
        private String successor = "";

        @Override
        public void actOn(NodeClient node) throws CommandException {
            change(node, "replaceVoter", old, successor);
            Terminal.out("voter '" + old + "': replaced by '" + successor + "'");
        }
    }
}
