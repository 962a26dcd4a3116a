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
        description = {
            "Validates stack files, descriptors and archives, without a running node.",
            "The command opens no socket, and does not need the MBeans' classes. It defines the same"
                    + " properties as 'trunkline run', so give it the same -D options.",
            "It prints translations of old settings to the standard output, and problems to the"
                    + " standard error, each with its file and line. The exit status is 1 if any file has a"
                    + " problem."
        },
        footer = {
            "trunkline check trunkline-home/conf/stacks.xml target/shop.sar",
            "trunkline check --upgrade old.xml > new.xml"
        },
        sortOptions = false)
public final class CheckCommand extends LeafCommand {

    @Option(
            names = "--upgrade",
            description = "Print one old stack file, rewritten for the current version of JGroups.")
    private boolean upgrade;

    @Option(names = "--wildfly", description = "Also refuse the descriptor forms that WildFly does not deploy.")
    private boolean wildfly;

    @Mixin
    HomeOption homeOption = new HomeOption();

    @Mixin
    private PropertyOptions properties = new PropertyOptions();

    @Parameters(
            paramLabel = "FILE",
            arity = "1..*",
            description = "The files to check. The root element tells a stack file from a descriptor.")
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
                .orElseThrow(() -> new CommandException(file
                        + " is not a stack file. --upgrade rewrites only stack files; a descriptor needs no upgrade"))
                .upgraded();
        System.out.writeBytes((xml.stripTrailing() + "\n").getBytes(UTF_8));
        if (System.out.checkError()) {
            throw new CommandException("cannot write the upgraded file to the standard output");
        }
    }
}
