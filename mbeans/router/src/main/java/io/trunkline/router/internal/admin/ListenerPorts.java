package io.trunkline.router.internal.admin;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.network.AmqpSockets;
import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.router.internal.core.CoreThread;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The open listeners: the node's own port for routers, those of descriptors, and those that an operator has created. */
final class ListenerPorts {
    /** The name of the node's own port for routers. */
    static final String OWN = "router";

    private static final System.Logger LOG = System.getLogger(ListenerPorts.class.getName());

    private final CoreThread core;
    private final Map<String, AmqpSockets.Port> open = new HashMap<>();
    private final Map<String, String> errors = new HashMap<>();
    private final Set<Endpoint> declared = ConcurrentHashMap.newKeySet();

    ListenerPorts(CoreThread core) {
        this.core = core;
    }

    static EntityDefinition own(RouterTransport network) {
        Endpoint endpoint = network.routerEndpoint();
        return EntityDefinition.of(
                EntityType.LISTENER,
                Map.of("name", OWN, "role", "router", "host", endpoint.host(), "port", endpoint.port()));
    }

    /** From any thread. */
    Runnable declare(Endpoint endpoint) {
        declared.add(endpoint);
        return () -> declared.remove(endpoint);
    }

    /** @throws IllegalStateException if it cannot */
    void open(RouterTransport network, EntityDefinition listener) {
        Endpoint at = listener.endpoint();
        open.put(
                listener.name(),
                listener.hasRole("router")
                        ? network.listen(at, core::accept)
                        : network.amqp().listen(at.host(), at.port()));
        errors.remove(listener.name());
    }

    /** A port that is taken when the node starts must not keep the rest of the router from working. */
    void openOrNote(RouterTransport network, EntityDefinition listener) {
        try {
            open(network, listener);
        } catch (IllegalStateException e) {
            errors.put(listener.name(), String.valueOf(e.getMessage()));
            LOG.log(Level.WARNING, "The " + listener + " is not open: " + e.getMessage());
        }
    }

    void close(String name) {
        errors.remove(name);
        AmqpSockets.Port port = open.remove(name);
        if (port != null) {
            port.close();
        }
    }

    void closeAll() {
        List.copyOf(open.keySet()).forEach(this::close);
        errors.clear();
    }

    /** 0 unless it is open. */
    int boundPort(String name) {
        AmqpSockets.Port port = open.get(name);
        return port == null ? 0 : port.number();
    }

    Map<String, Object> row(EntityDefinition listener, String origin) {
        String name = listener.name();
        String closed = errors.containsKey(name) ? "failed" : "stopped";
        return EntityType.LISTENER.row(
                name,
                listener.text("role"),
                listener.text("host"),
                listener.number("port"),
                boundPort(name),
                open.containsKey(name) ? "listening" : closed,
                errors.getOrDefault(name, ""),
                origin);
    }

    Stream<Map<String, Object>> declaredRows() {
        return declared.stream()
                .filter(at -> open.values().stream().noneMatch(port -> port.number() == at.port()))
                .map(at -> EntityType.LISTENER.row(
                        at.toString(), "amqp", at.host(), at.port(), at.port(), "listening", "", "descriptor"));
    }
}
