package io.trunkline.cli.internal.deployment;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.command.HomeOption;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "undeploy", description = "Stops a deployment, and deletes it from the node's deployments directory.")
public final class UndeployCommand implements Callable<Integer> {
    @Mixin
    private HomeOption home = new HomeOption();

    @Parameters(paramLabel = "NAME", description = "The deployment's name, as 'trunkline status' shows it.")
    private String name = "";

    @Override
    public Integer call() throws CommandException {
        try (NodeClient node = NodeClient.connect(home.home())) {
            node.invoke(NodeClient.KERNEL, "undeploy", name);
        }
        Terminal.out(name + ": undeployed");
        return 0;
    }
}
