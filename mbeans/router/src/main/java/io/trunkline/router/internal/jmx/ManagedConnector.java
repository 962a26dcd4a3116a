package io.trunkline.router.internal.jmx;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.address.RouterEntities;
import java.util.Map;

/** A connector's MBean. */
record ManagedConnector(RouterEntities entities, String name) implements ConnectorMXBean {
    private Object read(String attribute) {
        return requireNonNull(entities.read(EntityType.CONNECTOR, name).get(attribute));
    }

    @Override
    public String getRole() {
        return (String) read("role");
    }

    @Override
    public String getHost() {
        return (String) read("host");
    }

    @Override
    public long getPort() {
        return (Long) read("port");
    }

    @Override
    public String getUser() {
        return (String) read("user");
    }

    @Override
    public long getCost() {
        return (Long) read("cost");
    }

    @Override
    public void setCost(long cost) {
        entities.update(EntityType.CONNECTOR, name, Map.of("cost", cost));
    }

    @Override
    public String getState() {
        return (String) read("state");
    }

    @Override
    public String getLastError() {
        return (String) read("lastError");
    }

    @Override
    public String getRouter() {
        return (String) read("router");
    }

    @Override
    public long getLinks() {
        return (Long) read("links");
    }

    @Override
    public long getDroppedMessages() {
        return (Long) read("droppedMessages");
    }
}
