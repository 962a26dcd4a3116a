package io.trunkline.cli.internal;

import io.trunkline.cli.internal.access.AclCommand;
import io.trunkline.cli.internal.access.UserCommand;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.coordination.LockCommand;
import io.trunkline.cli.internal.coordination.SingletonCommand;
import io.trunkline.cli.internal.data.BackupCommand;
import io.trunkline.cli.internal.data.JournalCommand;
import io.trunkline.cli.internal.data.StateCommand;
import io.trunkline.cli.internal.deployment.CheckCommand;
import io.trunkline.cli.internal.deployment.DeployCommand;
import io.trunkline.cli.internal.deployment.ReloadCommand;
import io.trunkline.cli.internal.deployment.UndeployCommand;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.cli.internal.messages.PeekCommand;
import io.trunkline.cli.internal.messages.PublishCommand;
import io.trunkline.cli.internal.messages.SubscribeCommand;
import io.trunkline.cli.internal.node.DemoCommand;
import io.trunkline.cli.internal.node.LogCommand;
import io.trunkline.cli.internal.node.RunCommand;
import io.trunkline.cli.internal.node.StatusCommand;
import io.trunkline.cli.internal.node.VoterCommand;
import io.trunkline.cli.internal.router.AddressCommand;
import io.trunkline.cli.internal.router.RouterCommand;
import io.trunkline.cli.internal.store.StoreCommand;
import io.trunkline.cli.internal.tls.TlsCommand;
import io.trunkline.node.spi.NodeException;
import io.trunkline.node.spi.home.Installation;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code trunkline} command. It exits 0 on success, 1 on failure and 2 on a usage error. */
@Command(
        name = "trunkline",
        description = {
            "Trunkline is a messaging service for JVM clusters. Start a node with 'trunkline run',"
                    + " and manage it with the other commands. 'trunkline COMMAND --help' explains a command.",
            "A command exits with status 0 on success, 1 on failure and 2 on a usage error.",
            "Write a TIME like 500ms, 10s, 5m, 2h or 7d. A number without a unit is milliseconds."
                    + " Write a SIZE like 4096, 64KB, 500MB or 2GB, in powers of 1024."
        },
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class)
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            RunCommand.class,
            StatusCommand.class,
            DeployCommand.class,
            UndeployCommand.class,
            ReloadCommand.class,
            StateCommand.class,
            StoreCommand.Channel.class,
            StoreCommand.Queue.class,
            VoterCommand.class,
            SingletonCommand.class,
            LockCommand.class,
            AddressCommand.class,
            RouterCommand.class,
            PublishCommand.class,
            SubscribeCommand.class,
            PeekCommand.class,
            UserCommand.class,
            AclCommand.class,
            TlsCommand.class,
            LogCommand.class,
            BackupCommand.class,
            JournalCommand.class,
            CheckCommand.class,
            DemoCommand.class,
            HelpCommand.class);

    private Main() {}

    @SuppressWarnings(
            "CatchAndPrintStackTrace") // an Error must end the process, which a node's threads would keep alive
    public static void main(String[] args) {
        int status = ExitCode.SOFTWARE;
        try {
            status = commandLine(args).execute(args);
        } catch (Error e) {
            e.printStackTrace();
        }
        System.exit(status);
    }

    /** Picocli takes longer to read every command than most take to run, so it is given only the one that is named. */
    static CommandLine commandLine(String... args) {
        String first = args.length == 0 || args[0].equals("help") ? "" : args[0];
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> command.getAnnotation(Command.class).name().equals(first))
                .toList();
        var root = new CommandLine(new Main());
        (named.isEmpty() ? COMMANDS : named).forEach(root::addSubcommand);
        var sections = new HashMap<>(root.getHelpSectionMap());
        sections.put(UsageMessageSpec.SECTION_KEY_DESCRIPTION, Main::paragraphs);
        sections.put(UsageMessageSpec.SECTION_KEY_FOOTER, Main::examples);
        return root.setHelpSectionMap(sections)
                .setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setParameterExceptionHandler((error, given) -> reportUsage(error))
                .setExecutionExceptionHandler(Main::reportFailure);
    }

    private static String paragraphs(Help help) {
        String[] description = help.commandSpec().usageMessage().description();
        return help.createHeading("%n" + String.join("%n%n", description) + "%n%n");
    }

    /** A command's footer holds its examples. They are not wrapped, so that they can be copied. */
    private static String examples(Help help) {
        String[] lines = help.commandSpec().usageMessage().footer();
        return lines.length == 0 ? "" : "%nExamples:%n  %s%n".formatted(String.join("%n  ".formatted(), lines));
    }

    private static int reportUsage(ParameterException error) {
        CommandLine command = error.getCommandLine();
        PrintWriter err = command.getErr();
        err.println("trunkline: " + error.getMessage());
        UnmatchedArgumentException.printSuggestions(error, err);
        if (command.getParent() == null) {
            command.usage(err);
        } else {
            err.println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
        }
        return ExitCode.USAGE;
    }

    /** Anything but the two expected kinds is our bug, and keeps its stack trace. */
    private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (failure instanceof CommandException) {
            Terminal.err("trunkline: " + failure.getMessage());
        } else if (failure instanceof IOException io) {
            Terminal.err("trunkline: " + NodeException.describe(io));
        } else {
            throw failure;
        }
        return ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"trunkline " + Installation.version()};
        }
    }
}
