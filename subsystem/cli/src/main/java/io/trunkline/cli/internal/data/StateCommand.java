package io.trunkline.cli.internal.data;

import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.command.CommandGroup;
import io.trunkline.cli.internal.command.LeafCommand;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.mux.spi.SavedStates;
import io.trunkline.mux.spi.SavedStates.Entry;
import io.trunkline.mux.spi.SavedStates.Kind;
import io.trunkline.node.spi.home.Home;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.ScopeType;

@Command(
        name = "state",
        description = {
            "Lists or deletes the states that services have saved in a home.",
            "The node does not have to be running, except for 'forget --host'."
        },
        footer = {"trunkline state list", "trunkline state forget counter"},
        subcommands = {StateCommand.ListAll.class, StateCommand.Forget.class})
public final class StateCommand extends CommandGroup {
    @Option(
            names = "--dir",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The multiplexer's StateDirectory (default: data/state in the home).")
    private @Nullable Path directory;

    private SavedStates states(Home home) throws CommandException {
        Path needed = directory != null ? directory : home.data();
        if (!Files.isDirectory(needed)) {
            throw new CommandException("there is no directory " + needed + "; give --home, or --dir");
        }
        return new SavedStates(directory != null ? directory : home.states());
    }

    private abstract static class Action extends LeafCommand {
        @ParentCommand
        @SuppressWarnings("NullAway.Init") // set by picocli
        StateCommand group;
    }

    @Command(name = "list", description = "Shows each saved state, with its time, size and file.")
    static final class ListAll extends Action {
        @Option(names = "--json", description = "Print one JSON array.")
        private boolean json;

        @Override
        protected int execute() throws CommandException, IOException {
            List<Entry> files = group.states(home()).list();
            List<Map<String, Object>> rows = files.stream()
                    .filter(it -> it.kind() != Kind.HANDOVER || !it.problem().isEmpty())
                    .map(it -> row(it, files))
                    .toList();
            Terminal.list(rows, json, "no service has a saved state here");
            return 0;
        }

        private static Map<String, Object> row(Entry entry, List<Entry> files) {
            Map<String, Object> row = new LinkedHashMap<>();
            row.put("service", entry.service());
            row.put("stack", entry.group());
            row.put("domain", entry.domain());
            row.put("status", status(entry, files));
            row.put(
                    "saved",
                    Instant.ofEpochMilli(entry.savedAtMillis())
                            .truncatedTo(ChronoUnit.SECONDS)
                            .toString());
            row.put("bytes", entry.bytes());
            row.put("file", entry.file().toString());
            return row;
        }

        private static String status(Entry entry, List<Entry> files) {
            if (!entry.problem().isEmpty()) {
                return "unreadable: " + entry.problem();
            }
            if (entry.kind() == Kind.SET_ASIDE) {
                return "set aside";
            }
            return files.stream().anyMatch(it -> it.kind() == Kind.HANDOVER && it.belongsWith(entry))
                    ? "outdated"
                    : "saved";
        }
    }

    @Command(
            name = "forget",
            description = {
                "Deletes the state that a service has saved on this node.",
                "Undeploy the service first, because a running service saves its state again when it stops."
            })
    static final class Forget extends Action {
        @Parameters(paramLabel = "SERVICE", description = "The service id.")
        private String service = "";

        @Option(
                names = "--file",
                paramLabel = "FILE",
                description = "If the service has several saved states, delete the one in this file. 'state list' shows"
                        + " the files.")
        private @Nullable Path file;

        @Option(
                names = "--host",
                paramLabel = "NAME",
                description =
                        "Delete nothing. Instead, tell the running service that this missing node will never come back.")
        private @Nullable String host;

        @Override
        protected int execute() throws CommandException, IOException {
            if (host != null) {
                forgetHost(host);
            } else {
                forgetFiles();
            }
            return 0;
        }

        private void forgetFiles() throws CommandException, IOException {
            SavedStates states = group.states(home());
            List<Entry> all = states.of(service);
            List<Entry> chosen = all.stream()
                    .filter(it -> file == null || it.file().getFileName().equals(file.getFileName()))
                    .toList();
            if (chosen.isEmpty()) {
                throw new CommandException(Printed.line("service '" + service + "' has nothing saved in "
                        + (file != null ? file : states.directory()) + "; see 'trunkline state list'"));
            }
            Entry first = chosen.get(0);
            if (!chosen.stream().allMatch(first::belongsWith)) {
                throw new CommandException(Printed.line("service '" + service + "' has " + chosen.size()
                        + " files of separate states; see 'trunkline state list', and choose one with --file"));
            }
            List<Entry> files = all.stream().filter(first::belongsWith).toList();
            states.forget(files);
            files.forEach(it -> Terminal.out(Printed.line("service '" + service + "': deleted " + it.file())));
        }

        private void forgetHost(String name) throws CommandException {
            try (NodeClient node = group.connect(home())) {
                int told = 0;
                for (ObjectName mbean : node.query("*:type=Service,stack=*,name=" + ObjectNames.value(service))) {
                    if (node.strings(mbean.toString(), "MissingHosts").contains(name)) {
                        node.invoke(mbean.toString(), "forgetHost", name);
                        told++;
                    }
                }
                if (told == 0) {
                    throw new CommandException(Printed.line("no running service '" + service + "' misses a host '"
                            + name + "'; see the service's MissingHosts"));
                }
            }
            Terminal.out(Printed.line("service '" + service + "': host '" + name + "' is forgotten"));
        }
    }
}
