package io.trunkline.cli.internal.command;

import java.nio.file.Path;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code --home} option of every command that runs or reaches a node. */
public final class HomeOption {
    @Option(
            names = "--home",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The node's home directory, where a command finds the node's ports and password (default:"
                    + " trunkline-home in the current directory).")
    Path directory = Path.of("trunkline-home");
}
