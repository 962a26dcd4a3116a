package io.trunkline.router.internal.manage;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.network.ExternalBroker;
import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.router.internal.CoreThread;
import io.trunkline.router.internal.address.Names;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.core.Actions;
import io.trunkline.router.internal.core.Dialers;
import io.trunkline.router.internal.core.LinkRoutes;
import io.trunkline.security.spi.tls.NodeTls;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes the core and the network follow the definitions, and says how each is doing. */
final class Effects {
    private final CoreThread core;
    private final Ports ports;
    private final Map<String, ExternalBroker> brokers = new HashMap<>();
    private @Nullable RouterTransport network;

    Effects(CoreThread core, Ports ports) {
        this.core = core;
        this.ports = ports;
    }

    @Nullable
    RouterTransport network() {
        return network;
    }

    void plug(RouterTransport plugged, Collection<Definition> listeners, Collection<Definition> connectors) {
        network = plugged;
        core.tell(Actions.Group.MANAGEMENT, tables -> tables.dialers().useNetwork(plugged));
        ports.openOrNote(plugged, Ports.own(plugged));
        listeners.forEach(listener -> ports.openOrNote(plugged, listener));
        connectors.forEach(connector -> connect(connector.name(), connector));
    }

    void unplug() {
        network = null;
        core.ask(tables -> {
            tables.dialers().useNetwork(null);
            return true;
        });
        ports.closeAll();
        List.copyOf(brokers.keySet()).forEach(name -> connect(name, null));
    }

    /** The part of a change that can fail, and so comes before it is stored. It is undone by swapping the two. */
    void prepare(@Nullable Definition before, @Nullable Definition after) {
        Definition either = requireNonNull(after == null ? before : after);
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

    void apply(@Nullable Definition before, @Nullable Definition after) {
        Definition either = requireNonNull(after == null ? before : after);
        switch (either.type()) {
            case ADDRESS ->
                core.tell(Actions.Group.MANAGEMENT, tables -> {
                    if (after != null) {
                        tables.addresses().configure(after.pattern(), Treatment.parse(after.text("treatment")));
                    }
                    if (before != null && (after == null || !before.pattern().equals(after.pattern()))) {
                        tables.addresses().configure(before.pattern(), null);
                    }
                });
            case LINK_ROUTE ->
                core.tell(Actions.Group.MANAGEMENT, tables -> tables.linkRoutes()
                        .configure(either.name(), after == null ? null : route(after)));
            case CONNECTOR -> {
                if (!Objects.equals(before, after)) {
                    connect(either.name(), after);
                }
            }
            default -> {}
        }
    }

    private static LinkRoutes.Route route(Definition route) {
        String direction = route.text("direction");
        String node = route.text("node");
        return new LinkRoutes.Route(
                route.pattern(),
                !direction.equals("out"),
                !direction.equals("in"),
                route.text("connector"),
                node.isEmpty() ? "" : Names.routerId(node));
    }

    private void connect(String name, @Nullable Definition connector) {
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
        core.tell(Actions.Group.MANAGEMENT, tables -> {
            tables.linkRoutes().useBroker(name, broker);
            if (connector != null && connector.hasRole("router")) {
                tables.dialers().connect(name, connector.endpoint(), connector.number("cost"));
            } else {
                tables.dialers().disconnect(name);
            }
        });
        if (old != null) {
            old.close();
        }
    }

    Map<String, Object> row(Definition definition) {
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

    private Map<String, Object> connectorRow(Definition connector) {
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
        Dialers.Status status = core.ask(tables -> tables.dialers().status(connector.name()));
        return connectorRow(connector, !status.router().isEmpty(), status.lastError(), status.router(), 0, 0);
    }

    private Map<String, Object> connectorRow(
            Definition connector, boolean connected, String lastError, String far, int links, long droppedMessages) {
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
