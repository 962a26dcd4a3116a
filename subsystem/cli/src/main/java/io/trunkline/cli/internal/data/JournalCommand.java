package io.trunkline.cli.internal.data;

import io.trunkline.cli.internal.command.CommandGroup;
import io.trunkline.cli.internal.command.LeafCommand;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.journal.spi.file.JournalRepair;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.home.HomeData;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "journal",
        description = {
            "Checks or repairs the journal of a stopped node.",
            "The journal holds the node's local stores. A voter repairs its clustered stores from the other voters,"
                    + " so never salvage its journal in data/cluster while another voter has a sound one."
        },
        footer = {"trunkline journal verify", "trunkline journal salvage"},
        subcommands = {JournalCommand.Verify.class, JournalCommand.Salvage.class})
public final class JournalCommand extends CommandGroup {
    private abstract static class Action extends LeafCommand {

        @Parameters(
                arity = "0..1",
                paramLabel = "JOURNAL",
                description = "The journal's directory (default: data/journal in the home).")
        private @Nullable Path directory;

        abstract JournalRepair.Report run(Path journal) throws IOException;

        @Override
        protected final int execute() throws CommandException, IOException {
            Home home = home();
            Path journal = directory == null ? home.data().resolve("journal") : directory;
            if (directory == null && !Files.isDirectory(journal)) {
                throw new CommandException(
                        "there is no journal in " + home.directory() + "; give --home, or the journal's directory");
            }
            Closeable lock = directory == null ? HomeData.lockIdle(home) : () -> {};
            try (lock) {
                JournalRepair.Report report = run(journal);
                report.lines().forEach(Terminal::out);
                return report.isSound() || report.setAside().isPresent() ? 0 : 1;
            }
        }
    }

    @Command(
            name = "verify",
            description = {
                "Reads the whole journal and lists any damage, without changing anything.",
                "The exit status is 1 if there is damage."
            })
    static final class Verify extends Action {
        @Override
        JournalRepair.Report run(Path journal) throws IOException {
            return JournalRepair.verify(journal);
        }
    }

    @Command(
            name = "salvage",
            description = {
                "Repairs the journal by dropping what is damaged and keeping the rest.",
                "The damaged files and a report.txt go into a directory such as damaged-1, inside the"
                        + " journal's directory. The command needs free space for twice the damaged files. If it is"
                        + " interrupted, run it again."
            })
    static final class Salvage extends Action {
        @Override
        JournalRepair.Report run(Path journal) throws IOException {
            return JournalRepair.salvage(journal);
        }
    }
}
