package io.trunkline.cli.internal.node;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.Status;
import io.trunkline.cli.internal.command.HomeCommand;
import io.trunkline.cli.internal.error.CommandException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Shows a running node's stacks, services and deployments, and their problems.",
        footer = "trunkline status")
public final class StatusCommand extends HomeCommand {

    @Option(
            names = "--json",
            description = "Print one JSON object with the keys node, factories, stacks, services and deployments. A"
                    + " node with voters adds replication, as 'voter list' prints it. The fields are the MBeans'"
                    + " attributes in camel case, such as clusterView.")
    private boolean json;

    @Override
    protected int execute() throws CommandException {
        try (NodeClient node = NodeClient.connect(home())) {
            var status = new Status(node);
            System.out.println(json ? status.json() : status.text());
        }
        return 0;
    }
}
