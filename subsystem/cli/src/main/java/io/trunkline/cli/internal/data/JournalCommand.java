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
        description = "Checks or mends the journal of a node that is not running.",
        subcommands = {JournalCommand.Verify.class, JournalCommand.Salvage.class})
public final class JournalCommand extends CommandGroup {
    private abstract static class Action extends LeafCommand {

        @Parameters(
                arity = "0..1",
                paramLabel = "JOURNAL",
                description = "The journal's directory, if it is not the home's data/journal.")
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
            description = "Reads everything, lists any damage and changes nothing. Exits 1 on damage.")
    static final class Verify extends Action {
        @Override
        JournalRepair.Report run(Path journal) throws IOException {
            return JournalRepair.verify(journal);
        }
    }

    @Command(name = "salvage", description = "Keeps what can be read, and sets the damaged files aside.")
    static final class Salvage extends Action {
        @Override
        JournalRepair.Report run(Path journal) throws IOException {
            return JournalRepair.salvage(journal);
        }
    }
}
