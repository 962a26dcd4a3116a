package io.trunkline.cli.internal.data;

import io.trunkline.cli.internal.command.CommandGroup;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        name = "state",
        description = {
            "Lists or deletes the states that services have saved in a home, and the ordered services, counters and maps that the voters keep.",
            "For saved states, the node does not have to be running, except for 'forget --host'. The others need a running node and a majority of the voters."
        },
        footer = {
            "trunkline state list",
            "trunkline state forget counter",
            "trunkline state forget invoices --kind counter"
        },
        subcommands = {ListStatesCommand.class, ForgetStateCommand.class})
public final class StateCommand extends CommandGroup {
    @Option(
            names = "--dir",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description =
                    "The multiplexer's StateDirectory (default: data/state in the home). With it, the command covers only saved states.")
    @Nullable
    Path directory;
}
