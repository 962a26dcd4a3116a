package io.trunkline.router;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.address.RouterEntities;
import io.trunkline.router.internal.admin.EntityNames;
import io.trunkline.router.internal.jmx.EntityOpenData;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import javax.management.openmbean.CompositeData;

/** Gives the router its JMX operations on entities. */
public interface EntityOperations extends RouterOperations {
    RouterEntities entities();

    @Override
    default CompositeData createEntity(String type, String[] attributes) {
        EntityType known = EntityNames.type(type);
        return EntityOpenData.composite(known, entities().create(known, EntityOpenData.attributes(attributes)));
    }

    @Override
    default CompositeData readEntity(String type, String name) {
        EntityType known = EntityNames.type(type);
        return EntityOpenData.composite(known, entities().read(known, EntityNames.given("name", name)));
    }

    @Override
    default CompositeData updateEntity(String type, String name, String[] attributes) {
        EntityType known = EntityNames.type(type);
        return EntityOpenData.composite(
                known,
                entities().update(known, EntityNames.given("name", name), EntityOpenData.attributes(attributes)));
    }

    @Override
    default void deleteEntity(String type, String name) {
        entities().delete(EntityNames.type(type), EntityNames.given("name", name));
    }

    @Override
    default CompositeData[] queryEntities(String type) {
        EntityType known = EntityNames.type(type);
        return EntityOpenData.composites(known, entities().query(known));
    }

    @Override
    default CompositeData createAddress(String pattern, String treatment) {
        Map<String, String> attributes = Map.of(
                "pattern",
                EntityNames.given("pattern", pattern),
                "treatment",
                EntityNames.given("treatment", treatment));
        return EntityOpenData.composite(EntityType.ADDRESS, entities().create(EntityType.ADDRESS, attributes));
    }

    @Override
    default CompositeData connect(String host, int port, int cost) {
        Map<String, Object> attributes =
                new HashMap<>(Map.of("role", "router", "host", EntityNames.given("host", host), "port", (long) port));
        Optional<String> existing = entities().query(EntityType.CONNECTOR).stream()
                .filter(connector -> connector.entrySet().containsAll(attributes.entrySet()))
                .map(connector -> String.valueOf(connector.get("name")))
                .findFirst();
        Map<String, Object> price = cost == 0 ? Map.of() : Map.of("cost", cost);
        attributes.putAll(price);
        return EntityOpenData.composite(
                EntityType.CONNECTOR,
                existing.isPresent()
                        ? entities().update(EntityType.CONNECTOR, existing.get(), price)
                        : entities().create(EntityType.CONNECTOR, attributes));
    }
}
