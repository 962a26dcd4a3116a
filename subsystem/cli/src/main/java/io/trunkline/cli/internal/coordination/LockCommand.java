package io.trunkline.cli.internal.coordination;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.RemoteCoordination;
import io.trunkline.cli.internal.command.CommandGroup;
import io.trunkline.cli.internal.command.NodeAction;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "lock",
        description = {
            "Lists the locks that applications hold in the cluster.",
            "You can run this command through any node. It needs a majority of the voters."
        },
        footer = "trunkline lock list",
        subcommands = LockCommand.ListAll.class)
public final class LockCommand extends CommandGroup {
    /** As many as the node's MBean gives. */
    private static final int MOST_LISTED = 1_000;

    @Command(
            name = "list",
            description =
                    "Shows each lock's owner, its fencing token and the nodes that wait, the next first. It shows at most 1,000 locks.")
    static final class ListAll extends NodeAction {
        @Option(names = "--json", description = "Print one JSON array.")
        private boolean json;

        @Override
        public void actOn(NodeClient node) throws CommandException {
            List<Map<String, Object>> locks = RemoteCoordination.required(node).leases("lock");
            Terminal.list(locks, json, "no lock is held or waited for");
            if (locks.size() >= MOST_LISTED) {
                Terminal.err("trunkline: these are the first " + locks.size() + " locks; there may be more");
            }
        }
    }
}
