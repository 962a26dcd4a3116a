package io.trunkline.cli.internal.command;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.home.Home;
import java.nio.file.Path;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** A command with subcommands, which takes {@code --home} before or after the subcommand's name. */
public abstract class CommandGroup {
    @Option(
            names = "--home",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The node's home directory (default: ./trunkline-home).")
    private Path directory = Path.of("trunkline-home");

    public NodeClient connect() throws CommandException {
        return NodeClient.connect(home());
    }

    public final Home home() {
        return new Home(directory);
    }
}
