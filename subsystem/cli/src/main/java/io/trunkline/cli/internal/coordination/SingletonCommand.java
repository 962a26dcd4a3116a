package io.trunkline.cli.internal.coordination;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.client.RemoteCoordination;
import io.trunkline.cli.internal.command.CommandGroup;
import io.trunkline.cli.internal.command.NodeAction;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "singleton",
        description = {
            "Lists or moves singletons, which are MBeans that are active on one node at a time.",
            "You can run these commands through any node. They need a majority of the voters."
        },
        footer = {"trunkline singleton list", "trunkline singleton move scheduler B"},
        subcommands = {SingletonCommand.ListAll.class, SingletonCommand.Move.class})
public final class SingletonCommand extends CommandGroup {
    @Command(
            name = "list",
            description = "Shows each singleton's owner, its fencing token and the nodes that wait, the next first.")
    static final class ListAll extends NodeAction {
        @Option(names = "--json", description = "Print one JSON array.")
        private boolean json;

        @Override
        public void actOn(NodeClient node) throws CommandException {
            Terminal.list(RemoteCoordination.required(node).leases("singleton"), json, "no node runs a singleton");
        }
    }

    @Command(
            name = "move",
            description = "Deactivates a singleton, and has another node activate it. It does not move back by itself.")
    static final class Move extends NodeAction {
        @Parameters(index = "0", paramLabel = "NAME", description = "The singleton's name.")
        private String name = "";

        @Parameters(
                index = "1",
                arity = "0..1",
                paramLabel = "NODE",
                description = "The new owner (default: the node that has waited longest).")
        private String target = "";

        @Override
        public void actOn(NodeClient node) throws CommandException {
            String owner = RemoteCoordination.required(node).moveSingleton(name, target);
            Terminal.out(Printed.line("singleton '" + name + "': now on " + owner));
        }
    }
}
