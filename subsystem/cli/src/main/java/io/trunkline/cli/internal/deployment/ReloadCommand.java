package io.trunkline.cli.internal.deployment;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.command.HomeCommand;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.mux.JChannelFactory;
import java.util.List;
import javax.management.ObjectName;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
        name = "reload",
        description = {
            "Makes a running node read its stack files again, and prints what changed.",
            "Some changes apply at once, and others only when their stack is restarted."
        })
public final class ReloadCommand extends HomeCommand {

    @Override
    protected int execute() throws CommandException {
        int status = ExitCode.OK;
        try (NodeClient node = NodeClient.connect(home())) {
            List<ObjectName> factories = node.instancesOf(JChannelFactory.class);
            if (factories.isEmpty()) {
                throw new CommandException("the node runs no channel factory; see 'trunkline status'");
            }
            for (ObjectName factory : factories) {
                if (factories.size() > 1) {
                    Terminal.out(factory + ":");
                }
                try {
                    Terminal.out(String.valueOf(node.invoke(factory.toString(), "config")));
                } catch (CommandException e) {
                    Terminal.err("trunkline: " + factory + " was not reloaded:\n" + e.getMessage());
                    status = ExitCode.SOFTWARE;
                }
            }
        }
        return status;
    }
}
