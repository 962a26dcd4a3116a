package io.trunkline.cli.internal.data;

import io.trunkline.base.spi.text.Json;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.client.RemoteCoordination;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.mux.spi.SavedStates.Entry;
import io.trunkline.mux.spi.SavedStates.Kind;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "list",
        description = {
            "Shows each saved state, with its time, size and file. Then it shows each ordered service, counter and map, with the nodes that have it open and the sizes of its log and snapshot.",
            "If the node runs but reaches no leader, the command shows the saved states and fails."
        })
final class ListStatesCommand extends StateAction {
    @Option(
            names = "--json",
            description = "Print one JSON array. Each object has a kind, and its id or name as service.")
    private boolean json;

    @Override
    protected int execute() throws CommandException, IOException {
        List<Entry> files = savedStates().list();
        List<Map<String, Object>> saved = files.stream()
                .filter(it -> it.kind() != Kind.HANDOVER || !it.problem().isEmpty())
                .map(it -> savedRow(it, files))
                .toList();
        if (directory() != null || !nodeRuns()) {
            print(saved, List.of());
            if (directory() == null && knowsOfVoters()) {
                Terminal.err("trunkline: only saved states are listed; " + nodeIsNeeded());
            }
            return 0;
        }
        List<Map<String, Object>> logs;
        try (NodeClient node = NodeClient.connect(home())) {
            Optional<RemoteCoordination> voters = RemoteCoordination.of(node);
            logs = voters.isPresent() ? voters.get().logs() : List.of();
        } catch (CommandException e) {
            print(saved, List.of());
            throw new CommandException("cannot list ordered services, counters and maps: " + e.getMessage(), e);
        }
        print(saved, logs.stream().map(ListStatesCommand::logRow).toList());
        return 0;
    }

    private void print(List<Map<String, Object>> saved, List<Map<String, Object>> logs) {
        if (json) {
            Terminal.out(Json.write(Stream.concat(saved.stream(), logs.stream()).toList()));
            return;
        }
        String tables = Stream.of(saved, logs)
                .filter(rows -> !rows.isEmpty())
                .map(Printed::table)
                .collect(Collectors.joining("\n\n"));
        Terminal.out(tables.isEmpty() ? "no service has a saved state here" : tables);
    }

    private static Map<String, Object> logRow(Map<String, Object> log) {
        Map<String, Object> row = new LinkedHashMap<>();
        row.put("service", log.getOrDefault("name", ""));
        row.put("stack", log.getOrDefault("stack", ""));
        row.put("kind", StateKind.of(log).toString());
        Stream.of("hosts", "lastIndex", "logBytes", "snapshotBytes")
                .forEach(key -> row.put(key, log.getOrDefault(key, "")));
        return row;
    }

    private Map<String, Object> savedRow(Entry entry, List<Entry> files) {
        Map<String, Object> row = new LinkedHashMap<>();
        row.put("service", entry.service());
        row.put("stack", entry.group());
        if (json) {
            row.put("kind", StateKind.SAVED.toString());
        }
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
