package io.trunkline.cli.internal.deployment;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.command.HomeCommand;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "undeploy",
        description = "Stops a deployment, and deletes it from the node's deployments directory.",
        footer = "trunkline undeploy sample-chat.sar")
public final class UndeployCommand extends HomeCommand {

    @Parameters(paramLabel = "NAME", description = "The deployment's name, as 'trunkline status' shows it.")
    private String name = "";

    @Override
    protected int execute() throws CommandException {
        try (NodeClient node = NodeClient.connect(home())) {
            node.invoke(NodeClient.KERNEL, "undeploy", name);
        }
        Terminal.out(name + ": undeployed");
        return 0;
    }
}
