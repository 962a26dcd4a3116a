package io.trunkline.cli.internal.command;

import io.trunkline.node.spi.home.Home;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The {@code --home} option of every command that runs or reaches a node. */
public final class HomeOption {
    @Option(
            names = "--home",
            paramLabel = "DIR",
            description = "The node's home directory (default: ./trunkline-home).")
    private Path directory = Path.of("trunkline-home");

    public Home home() {
        return new Home(directory);
    }
}
