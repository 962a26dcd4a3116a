package io.trunkline.cli.internal.command;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.home.Home;
import picocli.CommandLine.Mixin;

/** A command with subcommands, which takes {@code --home} before or after the subcommand's name. */
public abstract class CommandGroup {
    @Mixin
    HomeOption homeOption = new HomeOption();

    public NodeClient connect(Home home) throws CommandException {
        return NodeClient.connect(home);
    }
}
