package io.trunkline.cli.internal.client;

import io.trunkline.cli.internal.error.CommandException;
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
        List<Map<String, Object>> rows = OpenData.rows(values.get("replicas")).stream()
                .map(replica -> OpenData.pick(replica, COLUMNS, ""))
                .toList();
        return Printed.fields(fields) + (rows.isEmpty() ? "" : "\n\n" + Printed.table(rows));
    }

    private String part(String lead, String key) {
        return cell(key).isEmpty() ? "" : lead + cell(key);
    }

    private String cell(String key) {
        return Printed.line(Printed.joined(values.get(key)));
    }
}
