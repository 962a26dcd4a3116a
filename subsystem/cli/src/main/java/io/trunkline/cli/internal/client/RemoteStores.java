package io.trunkline.cli.internal.client;

import static io.trunkline.cli.internal.client.OpenData.camelCase;
import static io.trunkline.cli.internal.client.OpenData.pairs;
import static io.trunkline.cli.internal.client.OpenData.pick;
import static io.trunkline.cli.internal.client.OpenData.plain;
import static io.trunkline.cli.internal.client.OpenData.read;
import static io.trunkline.cli.internal.client.OpenData.rows;

import io.trunkline.broker.Broker;
import io.trunkline.broker.StoresMXBean;
import io.trunkline.broker.spi.admin.StoreObjectNames;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.cli.internal.error.CommandException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import javax.management.ObjectName;

/** A running node's channels or queues, over JMX. Values come as lists and maps, with keys in camel case. */
public record RemoteStores(NodeClient node, Kind kind) {
    private static final List<String> SUMMARY =
            List.of("Name", "Type", "Depth", "LastEventId", "Consumers", "Publishers", "Clustered", "Leader");

    private static final List<String> DETAILS = List.of(
            "Name",
            "Type",
            "Clustered",
            "Leader",
            "TtlMillis",
            "Capacity",
            "MaxBytes",
            "WhenFull",
            "DeadStore",
            "DeliveryLimit",
            "RedeliveryDelay",
            "AutoCreated",
            "Keys",
            "Merge",
            "LiveKeys",
            "Subscriptions",
            "Depth",
            "StoredBytes",
            "FirstEventId",
            "LastEventId",
            "Published",
            "Refused",
            "Delivered",
            "PublishRate",
            "DeliveryRate",
            "LostEvents",
            "DeadEventsStored",
            "DeadEventsWaiting",
            "DeadEventsDropped",
            "DroppedEvents",
            "Repeated",
            "DurableInMemory",
            "Publishers",
            "Consumers",
            "ConsumerDetails",
            "SubscriptionDetails",
            "Diagnosis");

    /** The stores of whichever kind has this name. */
    public static RemoteStores holding(NodeClient node, String name) throws CommandException {
        for (Kind kind : Kind.values()) {
            var stores = new RemoteStores(node, kind);
            if (stores.names().contains(name)) {
                return stores;
            }
        }
        refuseIfElsewhere(node, name);
        throw new CommandException(
                "there is no channel or queue '" + name + "'; see 'trunkline channel list' and 'trunkline queue list'");
    }

    private static void refuseIfElsewhere(NodeClient node, String name) throws CommandException {
        if (node.invoke(Broker.NAME, "whereIs", name) instanceof String place && !place.isEmpty()) {
            throw new CommandException(place);
        }
    }

    private String capitalized() {
        return kind == Kind.QUEUE ? "Queue" : "Channel";
    }

    private List<String> names() throws CommandException {
        return node.strings(Broker.NAME, capitalized() + "Names");
    }

    private ObjectName mbean(String name) {
        return StoreObjectNames.of(StoreSettings.defaults(name, kind, false));
    }

    private ObjectName existing(String name) throws CommandException {
        if (names().contains(name)) {
            return mbean(name);
        }
        refuseIfElsewhere(node, name);
        var others = new RemoteStores(node, kind == Kind.QUEUE ? Kind.CHANNEL : Kind.QUEUE);
        String word = StoreSettings.word(kind);
        throw new CommandException("there is no " + word + " '" + name + "'"
                + (others.names().contains(name)
                        ? ", but there is a " + StoreSettings.word(others.kind) + " of that name"
                        : "; see 'trunkline " + word + " list'"));
    }

    /** Returns whether it is clustered. */
    public boolean create(String name, Map<String, String> settings) throws CommandException {
        node.invoke(StoresMXBean.NAME, "create", StoreSettings.word(kind), name, pairs(settings));
        return Objects.equals(node.get(mbean(name).toString(), "Clustered"), true);
    }

    public void update(String name, Map<String, String> settings) throws CommandException {
        existing(name);
        node.invoke(StoresMXBean.NAME, "change", name, pairs(settings));
    }

    public void delete(String name) throws CommandException {
        existing(name);
        node.invoke(Broker.NAME, "delete" + capitalized(), name);
    }

    /** The names that are this one or lie in this folder; all of them for the empty text. */
    public static Predicate<String> within(String folder) {
        String prefix = folder.isEmpty() || folder.endsWith("/") ? folder : folder + "/";
        return name -> name.equals(folder) || name.startsWith(prefix);
    }

    public List<Map<String, Object>> list(String folder) throws CommandException {
        List<Map<String, Object>> rows = new ArrayList<>();
        for (String name : names().stream().filter(within(folder)).toList()) {
            Map<String, Object> known = read(node, mbean(name), SUMMARY);
            // One that is deleted meanwhile has no attributes. One that lacks a leader has no figures, but is listed.
            if (!known.isEmpty()) {
                rows.add(pick(known, camelCase(SUMMARY), null));
            }
        }
        return rows;
    }

    /** Reads it all in one request, which is one snapshot and one trip to the leader. */
    public Map<String, Object> show(String name) throws CommandException {
        ObjectName mbean = existing(name);
        Map<String, Object> values = read(node, mbean, DETAILS);
        if (kind == Kind.QUEUE) {
            values.keySet().removeAll(List.of("keys", "merge", "liveKeys", "subscriptions", "subscriptionDetails"));
        }
        values.computeIfPresent("subscriptionDetails", (key, details) -> RemoteSubscriptions.arranged(rows(details)));
        if (!values.containsKey("diagnosis")) {
            // A request for several attributes leaves out those that fail, and does not say why.
            values.put("diagnosis", String.valueOf(node.get(mbean.toString(), "Diagnosis")));
        }
        return values;
    }

    /** Returns the number of events removed. */
    public long purge(String name, long firstId, long lastId) throws CommandException {
        return (Long) Objects.requireNonNull(node.invoke(existing(name).toString(), "purge", firstId, lastId));
    }

    /** One page, which may be shorter than asked for although more follow. */
    public List<Map<String, Object>> peek(String name, long afterId, int count) throws CommandException {
        return rows(plain(Objects.requireNonNull(node.invoke(mbean(name).toString(), "peek", afterId, count))));
    }

    /** The newest event with a value. That may follow the name of its key. */
    public Map<String, Object> value(String name, Object... value) throws CommandException {
        Object event = Objects.requireNonNull(node.invoke(existing(name).toString(), "value", value));
        return rows(List.of(plain(event))).get(0);
    }

    /** Returns whether the value had any event. */
    public boolean deleteKey(String name, Object... value) throws CommandException {
        return Objects.equals(node.invoke(existing(name).toString(), "deleteKey", value), true);
    }
}
