package io.trunkline.cli.internal.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.cli.internal.command.HomeOption;
import io.trunkline.cli.internal.command.LeafCommand;
import io.trunkline.cli.internal.command.PropertyOptions;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.node.spi.home.HomeLibraries;
import io.trunkline.node.spi.home.Installation;
import io.trunkline.node.spi.settings.JBossProperties;
import io.trunkline.node.spi.settings.NodeOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description = "Validates stack files, descriptors and archives, without starting anything.",
        sortOptions = false)
public final class CheckCommand extends LeafCommand {

    @Option(names = "--upgrade", description = "Print one stack file as today's JGroups would have it written.")
    private boolean upgrade;

    @Option(names = "--wildfly", description = "Also refuse the descriptor forms that WildFly does not deploy.")
    private boolean wildfly;

    @Mixin
    HomeOption homeOption = new HomeOption();

    @Mixin
    private PropertyOptions properties = new PropertyOptions();

    @Parameters(paramLabel = "FILE", arity = "1..*", description = "The files. All problems of each are reported.")
    private List<Path> files = new ArrayList<>();

    @Override
    protected int execute() throws CommandException, IOException {
        if (upgrade && files.size() > 1) {
            throw new ParameterException(spec.commandLine(), "--upgrade prints one file, so give it only one");
        }
        defineWhatANodeWould();
        ClassLoader libraries = HomeLibraries.open(home()).classLoader();
        boolean usable = true;
        for (Path file : files) {
            FileCheck check = FileCheck.of(file, wildfly, libraries);
            report(file, check);
            usable &= check.report().usable();
            if (upgrade && (usable || check.stacks().isPresent())) {
                printUpgraded(file, check);
            }
        }
        return usable ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private void defineWhatANodeWould() throws CommandException, IOException {
        properties.apply();
        System.getProperties().putIfAbsent(NodeSettings.HOME, home().directory().toString());
        try {
            NodeOptions settings = NodeOptions.from(System.getProperties());
            settings.publishTo(System.getProperties());
            JBossProperties.publishTo(System.getProperties(), settings, home(), Installation.current());
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage(), e);
        }
    }

    /** With {@code --upgrade} the standard output is the file alone, so that it can be redirected. */
    private void report(Path file, FileCheck check) {
        Consumer<String> remarks = upgrade ? Terminal::err : Terminal::out;
        List<String> problems = check.report().problems();
        check.report().notes().forEach(remarks);
        problems.forEach(Terminal::err);
        Consumer<String> verdicts = problems.isEmpty() ? remarks : Terminal::err;
        verdicts.accept(file + ": " + check.verdict());
        if (upgrade && !problems.isEmpty() && check.stacks().isPresent()) {
            Terminal.err(file + ": the upgraded file holds only the usable stacks");
        }
    }

    private static void printUpgraded(Path file, FileCheck check) throws CommandException {
        String xml = check.stacks()
                .orElseThrow(() -> new CommandException(
                        file + " is no stack file. --upgrade rewrites only those; a descriptor deploys as it is"))
                .upgraded();
        System.out.writeBytes((xml.stripTrailing() + "\n").getBytes(UTF_8));
        if (System.out.checkError()) {
            throw new CommandException("cannot write the upgraded file to the standard output");
        }
    }
}
