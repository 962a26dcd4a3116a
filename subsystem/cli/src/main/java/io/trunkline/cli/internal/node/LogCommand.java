package io.trunkline.cli.internal.node;

import io.trunkline.base.spi.text.Json;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.command.CommandGroup;
import io.trunkline.cli.internal.command.NodeAction;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.management.spi.log.LogControl;
import io.trunkline.management.spi.log.LoggingMXBean;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "log",
        description = "Shows and changes a running node's log levels.",
        subcommands = {LogCommand.Listing.class, LogCommand.Setting.class, LogCommand.Resetting.class})
public final class LogCommand extends CommandGroup {
    private static final String CATEGORY = "A package or class, such as org.jgroups. Use root for all categories.";

    @Command(name = "list", description = "Lists the log categories that have a level of their own.")
    static final class Listing extends NodeAction {
        @Option(names = "--json", description = "Print one JSON object.")
        private boolean json;

        @Override
        public void actOn(NodeClient node) throws CommandException {
            Map<String, String> levels = new LinkedHashMap<>();
            for (String entry : node.strings(LoggingMXBean.NAME, "Levels")) {
                String category = entry.substring(0, entry.lastIndexOf('='));
                levels.put(category, entry.substring(category.length() + 1));
            }
            if (json) {
                Terminal.out(Json.write(levels));
            } else {
                levels.forEach((category, level) -> Terminal.out("%-7s %s".formatted(level, category)));
            }
        }
    }

    @Command(
            name = "set",
            description = {
                "Sets the level of a log category, until the node stops.",
                "The level also applies to the categories below it that have no level of their own. Up to"
                        + " 1000 categories can have their own level."
            },
            footer = "trunkline log set org.jgroups DEBUG")
    static final class Setting extends NodeAction {
        @Parameters(index = "0", paramLabel = "CATEGORY", description = CATEGORY)
        private String category = "";

        @Parameters(index = "1", paramLabel = "LEVEL", description = "TRACE, DEBUG, INFO, WARN, ERROR or OFF.")
        private String level = "";

        @Override
        public void checkUsage() {
            level = LogControl.levelNamed(level);
        }

        @Override
        public void actOn(NodeClient node) throws CommandException {
            node.invoke(LoggingMXBean.NAME, "setLevel", category, level);
            Terminal.out(category + " logs at " + level + " until the node stops");
        }
    }

    @Command(name = "reset", description = "Returns a log category to the level that it had when the node started.")
    static final class Resetting extends NodeAction {
        @Parameters(paramLabel = "CATEGORY", description = CATEGORY)
        private String category = "";

        @Override
        public void actOn(NodeClient node) throws CommandException {
            node.invoke(LoggingMXBean.NAME, "resetLevel", category);
            Terminal.out(category + " logs as it did at the start");
        }
    }
}
