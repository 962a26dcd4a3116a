package io.trunkline.cli.internal.client;

import io.trunkline.cli.internal.error.CommandException;
import java.util.Map;
import java.util.Optional;
import javax.management.ObjectName;

/** Where a running node takes AMQP connections. */
public record AmqpEndpoint(String host, int port, boolean tls) {
    /** The first listener that has its port open. */
    public static Optional<AmqpEndpoint> of(NodeClient node) throws CommandException {
        for (ObjectName listener : node.query("trunkline:type=Listener,name=*")) {
            Map<String, Object> values = node.getAll(listener, "BindAddress", "BoundPort", "Tls");
            if (values.get("BindAddress") instanceof String host
                    && values.get("BoundPort") instanceof Integer port
                    && port != 0) {
                return Optional.of(new AmqpEndpoint(host, port, Boolean.TRUE.equals(values.get("Tls"))));
            }
        }
        return Optional.empty();
    }

    public String url() {
        return (tls ? "amqps://" : "amqp://") + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
