package io.trunkline.cli.internal.client;

import static io.trunkline.cli.internal.client.OpenData.pairs;
import static java.util.Objects.requireNonNull;

import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.EntityType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/** A running router's entities of one type. Each comes as its attributes, in the type's order. */
public record RemoteEntities(NodeClient node, EntityType type) {
    public Map<String, Object> create(Map<String, Object> attributes) throws CommandException {
        return row(node.invoke(AddressSpace.NAME, "createEntity", type.label(), pairs(attributes)));
    }

    public Map<String, Object> connect(String host, int port, int cost) throws CommandException {
        return row(node.invoke(AddressSpace.NAME, "connect", host, port, cost));
    }

    public Map<String, Object> read(String name) throws CommandException {
        return row(node.invoke(AddressSpace.NAME, "readEntity", type.label(), name));
    }

    public Map<String, Object> update(String name, Map<String, Object> attributes) throws CommandException {
        return row(node.invoke(AddressSpace.NAME, "updateEntity", type.label(), name, pairs(attributes)));
    }

    public void delete(String name) throws CommandException {
        node.invoke(AddressSpace.NAME, "deleteEntity", type.label(), name);
    }

    public List<Map<String, Object>> list() throws CommandException {
        Object all = node.invoke(AddressSpace.NAME, "queryEntities", type.label());
        return Stream.of((CompositeData[]) requireNonNull(all)).map(this::row).toList();
    }

    private Map<String, Object> row(@Nullable Object composite) {
        var data = (CompositeData) requireNonNull(composite);
        Map<String, Object> row = new LinkedHashMap<>();
        type.attributeNames().stream().filter(data::containsKey).forEach(name -> row.put(name, data.get(name)));
        return row;
    }
}
