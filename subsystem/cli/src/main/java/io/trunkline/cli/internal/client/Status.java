package io.trunkline.cli.internal.client;

import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.text.Json;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.mux.JChannelFactory;
import io.trunkline.node.spi.NodeMXBean;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** A node at a glance. Both forms are made from the same rows, whose keys are the MBeans' own, in camel case. */
public final class Status {
    private interface Finder {
        List<ObjectName> find(NodeClient client) throws CommandException;
    }

    private record Section(String title, Finder finder, List<String> keys, List<String> attributes) {}

    private static final String DOMAIN = "domain";
    private static final String OBJECT_NAME = "objectName";

    private static final Section NODE = new Section(
            "node",
            client -> client.query(NodeMXBean.OBJECT_NAME),
            List.of(),
            List.of("Name", "Health", "Role", "Version", "Pid", "Home", "ConsoleUrl", "JmxUrl"));

    private static final List<Section> TABLES = List.of(
            new Section(
                    "factories",
                    client -> client.instancesOf(JChannelFactory.class),
                    List.of(OBJECT_NAME),
                    List.of("MultiplexerConfig", "PendingRestart", "ConfigurationProblem")),
            new Section(
                    "stacks",
                    client -> client.query("*:type=Stack,name=*"),
                    List.of("name", DOMAIN),
                    List.of("Connected", "Master", "FlushRounds", "ClusterView", "Spectators")),
            new Section(
                    "services",
                    client -> client.query("*:type=Service,stack=*,name=*"),
                    List.of("name", DOMAIN, "stack"),
                    List.of("Ready", "ServiceView", "Ordered", "LastProblem")),
            new Section(
                    "deployments",
                    client -> client.query("trunkline:type=Deployment,name=*"),
                    List.of("name"),
                    List.of("State", "Problem")));

    private final Map<String, Object> node = new LinkedHashMap<>();
    private final Map<String, List<Map<String, Object>>> tables = new LinkedHashMap<>();

    private final Optional<RemoteGroup> group;

    public Status(NodeClient client) throws CommandException {
        rows(client, NODE).forEach(node::putAll);
        AmqpEndpoint.of(client).ifPresent(amqp -> node.put("amqpUrl", amqp.url()));
        group = RemoteGroup.of(client);
        for (Section section : TABLES) {
            tables.put(section.title(), rows(client, section));
        }
    }

    public String json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("node", node);
        group.ifPresent(found -> json.put("replication", found.values()));
        json.putAll(tables);
        return Json.write(json);
    }

    public String text() {
        List<String> parts = new ArrayList<>();
        Map<String, Object> lines = new LinkedHashMap<>(node);
        group.ifPresent(found -> lines.put("replication", found.summary()));
        parts.add(Printed.align(lines.entrySet().stream()
                .map(entry -> List.of(Printed.words(entry.getKey()), cell(entry.getValue())))
                .toList()));
        tables.forEach((title, rows) -> parts.add(rows.isEmpty() ? "No " + title + " in use." : table(title, rows)));
        return String.join("\n\n", parts);
    }

    private static List<Map<String, Object>> rows(NodeClient client, Section section) throws CommandException {
        List<Map<String, Object>> rows = new ArrayList<>();
        for (ObjectName name : section.finder().find(client)) {
            Map<String, Object> values =
                    client.getAll(name, section.attributes().toArray(String[]::new));
            if (values.isEmpty()) {
                continue;
            }
            Map<String, Object> row = new LinkedHashMap<>();
            for (String key : section.keys()) {
                row.put(
                        key,
                        switch (key) {
                            case DOMAIN -> name.getDomain();
                            case OBJECT_NAME -> name.toString();
                            default -> ObjectNames.key(name, key);
                        });
            }
            for (String attribute : section.attributes()) {
                Object value = values.get(attribute);
                row.put(OpenData.camelCase(attribute), value instanceof String[] ? NodeClient.strings(value) : value);
            }
            rows.add(row);
        }
        return rows;
    }

    private static String table(String title, List<Map<String, Object>> rows) {
        List<String> columns = rows.get(0).keySet().stream()
                .filter(key -> tellsSomething(key, rows))
                .toList();
        List<List<String>> lines = new ArrayList<>();
        lines.add(columns.stream()
                .map(key -> (key.equals(columns.get(0)) ? title : Printed.words(key)).toUpperCase(Locale.ROOT))
                .toList());
        rows.forEach(
                row -> lines.add(columns.stream().map(key -> cell(row.get(key))).toList()));
        return Printed.align(lines);
    }

    /** An empty column does not. A domain does only where there is a second factory, and order only where a service has it. */
    private static boolean tellsSomething(String key, List<Map<String, Object>> rows) {
        List<String> cells =
                rows.stream().map(row -> cell(row.get(key))).distinct().toList();
        return switch (key) {
            case DOMAIN -> cells.size() > 1;
            case "ordered" -> cells.contains("true");
            default -> !cells.equals(List.of(""));
        };
    }

    /** Names come from users and other nodes, so none may move the cursor or break a row. */
    private static String cell(@Nullable Object value) {
        return Printed.joined(value).replaceAll("\\p{Cc}+", " ");
    }
}
