package io.trunkline.it.reference;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.trunkline.cli.internal.Main;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Writes commands.md from picocli's model of the commands. */
final class CommandsPage {
    private static final Set<String> COMMON_OPTIONS = Set.of("--help", "--version", "--home");

    /** A command that shares this many options with an earlier one links to it, and does not repeat them. */
    private static final int SHARED_OPTIONS = 3;

    private final Markdown page = new Markdown();
    private final Map<String, String> commandsByExplanation = new HashMap<>();

    private CommandsPage() {}

    static CommandLine commandLine() throws ReflectiveOperationException {
        Method factory = Main.class.getDeclaredMethod("commandLine", String[].class);
        factory.setAccessible(true);
        return (CommandLine) factory.invoke(null, (Object) new String[0]);
    }

    /** Every command below this one, each group before its subcommands. */
    static Stream<CommandSpec> below(CommandSpec parent) {
        return children(parent).flatMap(child -> Stream.concat(Stream.of(child), below(child)));
    }

    static List<String> examples(CommandSpec command) {
        return Arrays.stream(command.usageMessage().footer())
                .flatMap(String::lines)
                .toList();
    }

    static String render() throws ReflectiveOperationException {
        CommandSpec root = commandLine().getCommandSpec();
        var writer = new CommandsPage();
        writer.introduce(root);
        below(root).forEach(writer::describe);
        return writer.page.toString();
    }

    private void introduce(CommandSpec root) {
        page.block("# Commands");
        paragraphs(root.usageMessage().description()).forEach(page::block);
        page.table(
                "Command | Purpose",
                children(root)
                        .map(command -> Markdown.row(
                                link(name(command)),
                                paragraphs(command.usageMessage().description()).get(0)))
                        .toList());
        OptionSpec home = root.subcommands().get("run").getCommandSpec().findOption("--home");
        String homeless = below(root)
                .filter(command -> command.subcommands().isEmpty() && command.findOption("--home") == null)
                .map(command -> "`" + name(command) + "`")
                .collect(joining(", "));
        page.block("## Common options")
                .block("The sections below do not repeat these options.")
                .lines(List.of(
                        explanation(home) + " Every command takes it, except " + homeless + ".",
                        explanation(root.findOption("--help")),
                        explanation(root.findOption("--version"))));
    }

    private void describe(CommandSpec command) {
        List<OptionSpec> options = command.options().stream()
                .filter(option ->
                        !option.hidden() && !option.inherited() && !COMMON_OPTIONS.contains(option.longestName()))
                .toList();
        page.block((command.parent().parent() == null ? "## " : "### ") + name(command));
        page.block("```text\n" + usage(command, options) + "\n```");
        paragraphs(command.usageMessage().description()).forEach(page::block);

        List<String> items = new ArrayList<>();
        command.positionalParameters().forEach(parameter -> items.add(explanation(parameter)));
        Map<String, List<OptionSpec>> byFirstCommand = options.stream()
                .collect(groupingBy(
                        option -> commandsByExplanation.computeIfAbsent(explanation(option), unused -> name(command)),
                        LinkedHashMap::new,
                        toList()));
        byFirstCommand.forEach((first, shared) -> {
            if (first.equals(name(command)) || shared.size() < SHARED_OPTIONS) {
                shared.forEach(option -> items.add(explanation(option)));
            } else {
                String names = shared.stream().map(OptionSpec::longestName).collect(joining("`, `"));
                items.add("- `" + names + "`: See " + link(first) + ".");
            }
        });
        page.lines(items);
        if (!examples(command).isEmpty()) {
            page.block("```sh\n" + String.join("\n", examples(command)) + "\n```");
        }
    }

    private static String usage(CommandSpec command, List<OptionSpec> options) {
        if (command.usageMessage().customSynopsis().length > 0) {
            return String.join("\n", command.usageMessage().customSynopsis());
        }
        List<String> words = new ArrayList<>(List.of(command.qualifiedName()));
        if (!command.subcommands().isEmpty()) {
            words.add(children(command).map(CommandSpec::name).collect(joining("|")));
        }
        command.positionalParameters().forEach(parameter -> {
            String label = parameter.paramLabel() + (parameter.isMultiValue() ? "..." : "");
            words.add(parameter.arity().min() == 0 ? "[" + label + "]" : label);
        });
        options.stream().filter(ArgSpec::required).forEach(option -> words.add(label(option)));
        if (!options.stream().allMatch(ArgSpec::required)) {
            words.add("[OPTIONS]");
        }
        return String.join(" ", words);
    }

    private static String explanation(ArgSpec argument) {
        return "- `" + label(argument) + "`: " + Markdown.text(String.join(" ", argument.description()));
    }

    private static String label(ArgSpec argument) {
        if (!(argument instanceof OptionSpec option)) {
            return argument.paramLabel();
        }
        if (option.negatable()) {
            return option.longestName().replace("--", "--[no-]");
        }
        String separator = option.longestName().startsWith("--") ? " " : "";
        String shortName =
                option.shortestName().startsWith("--") || separator.isEmpty() ? "" : option.shortestName() + ", ";
        return shortName + option.longestName() + (option.arity().max() == 0 ? "" : separator + option.paramLabel());
    }

    private static List<String> paragraphs(String[] description) {
        return Arrays.stream(description)
                .map(text -> Markdown.text(text.replace("%n", " ").replace("%%", "%")))
                .filter(text -> !text.isEmpty())
                .toList();
    }

    private static Stream<CommandSpec> children(CommandSpec parent) {
        return parent.subcommands().values().stream()
                .distinct()
                .map(CommandLine::getCommandSpec)
                .filter(command ->
                        !command.helpCommand() && !command.usageMessage().hidden());
    }

    private static String name(CommandSpec command) {
        return command.qualifiedName().substring("trunkline ".length());
    }

    private static String link(String command) {
        return "[`" + command + "`](" + Markdown.anchor(command) + ")";
    }
}
