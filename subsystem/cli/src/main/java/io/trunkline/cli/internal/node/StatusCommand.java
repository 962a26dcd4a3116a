package io.trunkline.cli.internal.node;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.Status;
import io.trunkline.cli.internal.command.HomeOption;
import io.trunkline.cli.internal.error.CommandException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows a running node's stacks, services and deployments.")
public final class StatusCommand implements Callable<Integer> {
    @Mixin
    private HomeOption home = new HomeOption();

    @Option(names = "--json", description = "Print one JSON object.")
    private boolean json;

    @Override
    public Integer call() throws CommandException {
        try (NodeClient node = NodeClient.connect(home.home())) {
            Status status = Status.of(node);
            System.out.println(json ? status.json() : status.text());
        }
        return 0;
    }
}
