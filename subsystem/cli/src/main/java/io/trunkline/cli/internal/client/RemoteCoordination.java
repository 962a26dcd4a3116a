package io.trunkline.cli.internal.client;

import io.trunkline.cli.internal.error.CommandException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The locks, singletons and stored states that the voters keep, through a running node. Every call needs the leader. */
public final class RemoteCoordination {
    private static final String MBEAN = "trunkline:type=Coordination";
    private static final List<String> LEASE_COLUMNS = List.of("name", "owner", "token", "waiters");

    private final NodeClient node;

    private RemoteCoordination(NodeClient node) {
        this.node = node;
    }

    /** Empty if the node knows of no voters. */
    public static Optional<RemoteCoordination> of(NodeClient node) throws CommandException {
        return node.query(MBEAN).isEmpty() ? Optional.empty() : Optional.of(new RemoteCoordination(node));
    }

    public static RemoteCoordination required(NodeClient node) throws CommandException {
        return of(node).orElseThrow(
                        () -> new CommandException(
                                "this node knows of no voters; start it with 'trunkline run --name A --voters A', or with three: --voters A,B,C"));
    }

    /** The leases of the kind {@code lock} or {@code singleton}. */
    public List<Map<String, Object>> leases(String kind) throws CommandException {
        return rows("Leases").stream()
                .filter(lease -> kind.equals(lease.get("kind")))
                .map(lease -> OpenData.pick(lease, LEASE_COLUMNS, ""))
                .toList();
    }

    /** The ordered services, counters and maps, with the items of the MBean's {@code LogInfo}. */
    public List<Map<String, Object>> logs() throws CommandException {
        return rows("Logs");
    }

    /** Returns the new owner. */
    public String moveSingleton(String name, String target) throws CommandException {
        return String.valueOf(node.invoke(MBEAN, "moveSingleton", name, target));
    }

    /** Takes one of {@link #logs()}. */
    public void forget(Map<String, Object> log) throws CommandException {
        node.invoke(MBEAN, "forget", item(log, "kind"), item(log, "stack"), item(log, "name"));
    }

    private static Object item(Map<String, Object> log, String key) {
        return Objects.requireNonNull(log.get(key), key);
    }

    private List<Map<String, Object>> rows(String attribute) throws CommandException {
        return OpenData.rows(OpenData.plain(Objects.requireNonNull(node.get(MBEAN, attribute), attribute)));
    }
}
