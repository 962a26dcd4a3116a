package io.trunkline.messaging.spi.address;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the router manages. Each has a {@code name}, which comes first among its attributes. */
public enum EntityType {
    /** A pattern of routed addresses. */
    ADDRESS("address", true, "name pattern treatment"),
    LINK_ROUTE("linkRoute", true, "name pattern direction connector node containers"),
    LISTENER("listener", true, "name role host port boundPort state lastError origin"),
    CONNECTOR(
            "connector", true, "name role host port cost user state lastError router links tls trust droppedMessages"),
    CONNECTION("connection", false, "name role direction host container user cost unsettled"),
    LINK("link", false, "name kind direction address connection user credit waiting unsettled deliveries"),
    NODE("node", false, "name nextHop cost neighbours validOrigins addresses"),
    /** An entry of the address table. */
    ROUTE("route", false, "name class address treatment senders consumers routers waiting deliveries");

    private final String label;
    private final boolean configurable;
    private final String attributes;

    EntityType(String label, boolean configurable, String attributes) {
        this.label = label;
        this.configurable = configurable;
        this.attributes = attributes;
    }

    public String label() {
        return label;
    }

    /** Whether it can be created, updated and deleted. */
    public boolean isConfigurable() {
        return configurable;
    }

    public List<String> attributeNames() {
        return List.of(attributes.split(" "));
    }

    /** The attributes, from their values in the order of {@link #attributeNames()}. */
    public Map<String, Object> row(Object... values) {
        List<String> names = attributeNames();
        if (values.length != names.size()) {
            throw new IllegalArgumentException(label + " has " + names + ", not " + values.length + " values");
        }
        Map<String, Object> row = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i++) {
            row.put(names.get(i), values[i] instanceof Integer number ? (Object) number.longValue() : values[i]);
        }
        return row;
    }
}
