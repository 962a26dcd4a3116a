package io.trunkline.router.internal.admin;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.network.ExternalBroker;
import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.batch.CoreActions;
import io.trunkline.router.internal.core.CoreThread;
import io.trunkline.router.internal.linkroute.LinkRoutes;
import io.trunkline.router.internal.neighbour.NeighbourConnector;
import io.trunkline.security.spi.tls.NodeTls;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes the core and the network follow the definitions, and says how each is doing. */
final class EntityActivator {
    private final CoreThread core;
    private final ListenerPorts ports;
    private final Map<String, ExternalBroker> brokers = new HashMap<>();
    private @Nullable RouterTransport network;

    EntityActivator(CoreThread core, ListenerPorts ports) {
        this.core = core;
        this.ports = ports;
    }

    @Nullable
    RouterTransport network() {
        return network;
    }

    void plug(
            RouterTransport plugged, Collection<EntityDefinition> listeners, Collection<EntityDefinition> connectors) {
        network = plugged;
        core.tell(CoreActions.Group.MANAGEMENT, tables -> tables.connectors().useNetwork(plugged));
        ports.openOrNote(plugged, ListenerPorts.own(plugged));
        listeners.forEach(listener -> ports.openOrNote(plugged, listener));
        connectors.forEach(connector -> connect(connector.name(), connector));
    }

    void unplug() {
        network = null;
        core.ask(tables -> {
            tables.connectors().useNetwork(null);
            return true;
        });
        ports.closeAll();
        List.copyOf(brokers.keySet()).forEach(name -> connect(name, null));
    }

    /** The part of a change that can fail, and so comes before it is stored. It is undone by swapping the two. */
    void prepare(@Nullable EntityDefinition before, @Nullable EntityDefinition after) {
        EntityDefinition either = requireNonNull(after == null ? before : after);
        RouterTransport plugged = network;
        if (either.type() != EntityType.LISTENER
                || plugged == null
                || (Objects.equals(before, after) && ports.boundPort(either.name()) != 0)) {
            return;
        }
        ports.close(either.name());
        try {
            if (after != null) {
                ports.open(plugged, after);
            }
        } catch (IllegalStateException e) {
            if (before != null) {
                ports.openOrNote(plugged, before);
            }
            throw e;
        }
    }

    void apply(@Nullable EntityDefinition before, @Nullable EntityDefinition after) {
        EntityDefinition either = requireNonNull(after == null ? before : after);
        switch (either.type()) {
            case ADDRESS ->
                core.tell(CoreActions.Group.MANAGEMENT, tables -> {
                    if (after != null) {
                        tables.addresses().configure(after.pattern(), Treatment.parse(after.text("treatment")));
                    }
                    if (before != null && (after == null || !before.pattern().equals(after.pattern()))) {
                        tables.addresses().configure(before.pattern(), null);
                    }
                });
            case LINK_ROUTE ->
                core.tell(CoreActions.Group.MANAGEMENT, tables -> tables.linkRoutes()
                        .configure(either.name(), after == null ? null : route(after)));
            case CONNECTOR -> {
                if (!Objects.equals(before, after)) {
                    connect(either.name(), after);
                }
            }
            default -> {}
        }
    }

    private static LinkRoutes.Route route(EntityDefinition route) {
        String direction = route.text("direction");
        String node = route.text("node");
        return new LinkRoutes.Route(
                route.pattern(),
                !direction.equals("out"),
                !direction.equals("in"),
                route.text("connector"),
                node.isEmpty() ? "" : AddressSyntax.routerId(node));
    }

    private void connect(String name, @Nullable EntityDefinition connector) {
        ExternalBroker old = brokers.remove(name);
        if (connector != null && connector.hasRole("broker") && network != null) {
            var settings = new ExternalBroker.Settings(
                    name,
                    connector.text("host"),
                    connector.number("port"),
                    connector.text("user"),
                    connector.text("password"),
                    connector.usesTls(),
                    connector.text("trust"));
            brokers.put(name, network.amqp().connect(settings));
        }
        ExternalBroker broker = brokers.get(name);
        core.tell(CoreActions.Group.MANAGEMENT, tables -> {
            tables.linkRoutes().useBroker(name, broker);
            if (connector != null && connector.hasRole("router")) {
                tables.connectors().connect(name, connector.endpoint(), connector.number("cost"));
            } else {
                tables.connectors().disconnect(name);
            }
        });
        if (old != null) {
            old.close();
        }
    }

    Map<String, Object> row(EntityDefinition definition) {
        String name = definition.name();
        return switch (definition.type()) {
            case ADDRESS -> EntityType.ADDRESS.row(name, definition.text("pattern"), definition.text("treatment"));
            case LINK_ROUTE ->
                EntityType.LINK_ROUTE.row(
                        name,
                        definition.text("pattern"),
                        definition.text("direction"),
                        definition.text("connector"),
                        definition.text("node"),
                        core.ask(tables -> tables.linkRoutes().containers(name)));
            case LISTENER -> ports.row(definition, "management");
            default -> connectorRow(definition);
        };
    }

    private Map<String, Object> connectorRow(EntityDefinition connector) {
        ExternalBroker broker = brokers.get(connector.name());
        if (broker != null) {
            ExternalBroker.Status status = broker.status();
            boolean connected = status.state() == ExternalBroker.State.CONNECTED;
            return connectorRow(
                    connector,
                    connected,
                    status.lastError(),
                    status.container(),
                    status.links(),
                    status.droppedMessages());
        }
        NeighbourConnector.Status status =
                core.ask(tables -> tables.connectors().status(connector.name()));
        return connectorRow(connector, !status.router().isEmpty(), status.lastError(), status.router(), 0, 0);
    }

    private Map<String, Object> connectorRow(
            EntityDefinition connector,
            boolean connected,
            String lastError,
            String far,
            int links,
            long droppedMessages) {
        String unconnected = network == null ? "stopped" : "connecting";
        return EntityType.CONNECTOR.row(
                connector.name(),
                connector.text("role"),
                connector.text("host"),
                connector.number("port"),
                connector.number("cost"),
                connector.text("user"),
                connected ? "connected" : unconnected,
                lastError,
                far,
                links,
                String.valueOf(connector.hasRole("router") ? NodeTls.current().isPresent() : connector.usesTls()),
                connector.text("trust"),
                droppedMessages);
    }
}
