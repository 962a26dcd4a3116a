package io.trunkline.cli.internal.data;

import io.trunkline.broker.spi.cluster.ClusterFiles;
import io.trunkline.cli.internal.command.LeafCommand;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.mux.spi.SavedStates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subcommand of {@code trunkline state}, which knows where the states are. */
abstract class StateAction extends LeafCommand {
    final SavedStates savedStates() throws CommandException {
        Path directory = directory();
        Path needed = directory != null ? directory : home().data();
        if (!Files.isDirectory(needed)) {
            throw new CommandException("there is no directory " + needed + "; give --home, or --dir");
        }
        return new SavedStates(directory != null ? directory : home().states());
    }

    /** Whether there is a node to ask for what the voters keep. */
    final boolean nodeRuns() throws IOException {
        return home().isLocked();
    }

    /** Whether the home's node has known of voters, when it last ran. */
    final boolean knowsOfVoters() {
        return ClusterFiles.expectsGroup(List.of(), home().data());
    }

    final String nodeIsNeeded() {
        return "ordered services, counters and maps need a running node, and none runs in " + home().directory();
    }

    /** With {@code --dir}, the states may belong to another node than the home's, so its voters are left alone. */
    final @Nullable Path directory() {
        return spec.findOption("--dir").getValue();
    }
}
