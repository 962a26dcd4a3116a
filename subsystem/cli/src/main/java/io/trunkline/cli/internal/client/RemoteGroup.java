package io.trunkline.cli.internal.client;

import static java.util.stream.Collectors.joining;

import io.trunkline.cli.internal.error.CommandException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.management.ObjectName;

/** What a running node knows of the group that holds clustered stores. The keys are attributes, in camel case. */
public record RemoteGroup(Map<String, Object> values) {
    public static final String MBEAN = "trunkline:type=Replication";

    private static final List<String> ATTRIBUTES =
            List.of("State", "Problem", "GroupId", "Leader", "Voters", "CommitIndex", "AppliedIndex", "Replicas");
    private static final List<String> COLUMNS = List.of("name", "role", "address", "matchIndex", "lag", "silentMillis");

    /** Empty if the node neither belongs to a group nor waits for one. */
    public static Optional<RemoteGroup> of(NodeClient node) throws CommandException {
        for (ObjectName mbean : node.query(MBEAN)) {
            Map<String, Object> values = OpenData.read(node, mbean, ATTRIBUTES);
            if (!values.getOrDefault("state", "OFF").equals("OFF")) {
                return Optional.of(new RemoteGroup(values));
            }
        }
        return Optional.empty();
    }

    public static RemoteGroup required(NodeClient node) throws CommandException {
        return of(node).orElseThrow(() -> new CommandException(
                "this node knows of no voters; start the nodes with 'trunkline run --voters A,B,C'"));
    }

    /** One line, without the parts that are not known. */
    public String summary() {
        return cell("state") + part(", leader ", "leader") + part(", voters ", "voters") + part(": ", "problem");
    }

    /** The group, and then a row for each replica. */
    public String text() {
        Map<String, Object> fields = new LinkedHashMap<>();
        values.keySet().forEach(key -> fields.put(key, cell(key)));
        fields.remove("replicas");
        fields.values().removeIf(""::equals);
        List<Map<String, Object>> rows = new ArrayList<>();
        for (Map<String, Object> replica : OpenData.rows(values.get("replicas"))) {
            Map<String, Object> row = new LinkedHashMap<>();
            COLUMNS.forEach(column -> row.put(column, replica.getOrDefault(column, "")));
            rows.add(row);
        }
        return Printed.fields(fields) + (rows.isEmpty() ? "" : "\n\n" + Printed.table(rows));
    }

    private String part(String lead, String key) {
        return cell(key).isEmpty() ? "" : lead + cell(key);
    }

    private String cell(String key) {
        Object value = values.getOrDefault(key, "");
        return Printed.line(
                value instanceof List<?> list
                        ? list.stream().map(String::valueOf).collect(joining(", "))
                        : value.toString());
    }
}
