package io.trunkline.it.stored;

import static io.trunkline.base.spi.jmx.ObjectNames.key;

import io.trunkline.it.harness.TestNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;

/**
 * All that a node keeps, as sorted lines. It names the fields that it shows, so one that a later version adds changes no
 * line.
 */
final class Inventory {
    static final String ACCESS = "trunkline:type=Access";

    private static final String[] SETTINGS = {
        "Type",
        "TtlMillis",
        "Capacity",
        "WhenFull",
        "DeadStore",
        "DeliveryLimit",
        "AutoCreated",
        "Clustered",
        "Keys",
        "Merge",
        "Depth",
        "LastEventId"
    };
    private static final String[] EVENT = {"id", "storedAt", "bytes", "deliveryCount", "body"};

    private Inventory() {}

    static List<String> of(TestNode node) throws Exception {
        List<String> lines = new ArrayList<>();
        for (String kind : List.of("Queue", "Channel")) {
            for (ObjectName store : node.jmx().query("trunkline:type=" + kind + ",*")) {
                addStore(node, store, lines);
            }
        }
        for (ObjectName subscription : node.jmx().query("trunkline:type=Subscription,*")) {
            lines.add("%s subscription %s of %s waits for %d"
                    .formatted(
                            key(subscription, "channel"),
                            key(subscription, "name"),
                            key(subscription, "client"),
                            node.number(subscription.toString(), "Backlog")));
        }
        node.strings(ACCESS, "Users").forEach(user -> lines.add("user " + user));
        for (CompositeData list : (CompositeData[]) node.get(ACCESS, "Lists")) {
            for (CompositeData entry : (CompositeData[]) list.get("entries")) {
                lines.add("list " + list.get("name") + " " + fields(entry, "user", "host", "rights"));
            }
        }
        Collections.sort(lines);
        return lines;
    }

    private static void addStore(TestNode node, ObjectName store, List<String> lines) throws Exception {
        String name = key(store, "name");
        lines.add(
                name + " " + key(store, "type") + " " + new TreeMap<>(node.jmx().getAll(store, SETTINGS)));
        for (CompositeData event : (CompositeData[]) node.invoke(store.toString(), "peek", 100)) {
            lines.add("%s event %s %s %s"
                    .formatted(name, fields(event, EVENT), table(event, "properties"), table(event, "annotations")));
        }
    }

    private static String fields(CompositeData data, String... names) {
        return Stream.of(names).map(name -> name + "=" + data.get(name)).collect(Collectors.joining(" "));
    }

    private static Map<Object, Object> table(CompositeData data, String name) {
        Map<Object, Object> sorted = new TreeMap<>();
        for (Object row : ((TabularData) data.get(name)).values()) {
            sorted.put(((CompositeData) row).get("key"), ((CompositeData) row).get("value"));
        }
        return sorted;
    }
}
