package io.trunkline.mux.internal.config;

import io.trunkline.mux.internal.config.draft.XmlTag;
import io.trunkline.mux.spi.ConfigurationException;
import io.trunkline.mux.spi.StackSecret;
import io.trunkline.mux.spi.StackTls;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jgroups.JChannel;
import org.jgroups.conf.ProtocolConfiguration;
import org.jgroups.conf.ProtocolStackConfigurator;
import org.jgroups.conf.XmlNode;
import org.jgroups.protocols.TP;
import org.jgroups.stack.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * A checked stack. Two are equal when they make the same channel, however their files spell it.
 *
 * @param layers from the transport upwards
 * @param totalOrder whether the file names a protocol for total order, which makes every service ordered
 */
public record StackDefinition(String name, List<Layer> layers, boolean totalOrder, ClassLoader resources) {
    /** A protocol's class, and its attributes in the form that JGroups is given. */
    record Layer(Class<? extends Protocol> type, XmlTag tag) {
        boolean is(Class<?> kind) {
            return kind.isAssignableFrom(type);
        }
    }

    public StackDefinition {
        layers = List.copyOf(layers);
    }

    List<String> protocolNames() {
        return layers.stream().map(layer -> layer.tag().name()).toList();
    }

    /** A copy with one attribute set, or left at its default if the value is null. */
    StackDefinition with(int index, String attribute, @Nullable String value) {
        Layer layer = layers.get(index);
        Map<String, String> attributes = new LinkedHashMap<>(layer.tag().attributes());
        attributes.compute(attribute, (key, old) -> value);
        List<Layer> changed = new ArrayList<>(layers);
        var tag = new XmlTag(layer.tag().name(), attributes, layer.tag().children());
        changed.set(index, new Layer(layer.type(), tag));
        return new StackDefinition(name, changed, totalOrder, resources);
    }

    /** Makes an unconnected channel. The offset is added to the transport's {@code bind_port} unless that is 0. */
    public JChannel newChannel(int portOffset) throws Exception {
        Optional<StackTls<?>> tls = StackTls.required();
        List<ProtocolConfiguration> protocols = new ArrayList<>();
        List<Layer> secured = tls.map(it -> StackSecurity.withTls(it, name, layers))
                .or(() -> StackSecret.required().map(it -> StackSecurity.withSecret(it, layers)))
                .orElse(layers);
        for (Layer layer : secured) {
            Map<String, String> attributes = new HashMap<>(DiscoveryDefaults.of(layer.type()));
            attributes.putAll(layer.tag().attributes());
            protocols.add(new Resolved(layer, protocols.isEmpty() ? forTransport(attributes, portOffset) : attributes));
        }
        // JGroups finds the classes and resources that attributes name through the context class loader.
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        thread.setContextClassLoader(resources);
        try {
            var channel = new JChannel(new Configurator(toString(), protocols));
            TP transport = channel.getProtocolStack().getTransport();
            tls.ifPresentOrElse(
                    it -> StackSecurity.giveCredentials(it, transport),
                    () -> StackSecurity.warnIfExposed(name, transport));
            return channel;
        } finally {
            thread.setContextClassLoader(previous);
        }
    }

    private Map<String, String> forTransport(Map<String, String> configured, int portOffset) {
        Map<String, String> attributes = new HashMap<>(configured);
        long port = Long.parseLong(attributes.getOrDefault("bind_port", "0"));
        if (port != 0) {
            if (port + portOffset < 1 || port + portOffset > 65_535) {
                throw new ConfigurationException("stack '%s': bind_port %d plus the offset %d is outside 1 to 65535"
                        .formatted(name, port, portOffset));
            }
            attributes.put("bind_port", String.valueOf(port + portOffset));
        }
        boolean asked =
                "true".equals(attributes.get("diag.enable_udp")) || "true".equals(attributes.get("diag.enable_tcp"));
        attributes.putIfAbsent("diag.enabled", String.valueOf(asked));
        return attributes;
    }

    @Override
    public String toString() {
        return name + " " + protocolNames();
    }

    private record Configurator(String summary, List<ProtocolConfiguration> protocols)
            implements ProtocolStackConfigurator {
        @Override
        public String getProtocolStackString() {
            return summary;
        }

        @Override
        public List<ProtocolConfiguration> getProtocolStack() {
            return protocols;
        }
    }

    /** A protocol whose class is already loaded and whose properties are already expanded. */
    private static final class Resolved extends ProtocolConfiguration {
        private final Class<? extends Protocol> type;

        Resolved(Layer layer, Map<String, String> attributes) {
            super(layer.tag().name(), attributes);
            this.type = layer.type();
            layer.tag().children().forEach(child -> addSubtree(node(child)));
        }

        private static XmlNode node(XmlTag tag) {
            return new XmlNode(tag.name())
                    .setAttributes(new HashMap<>(tag.attributes()))
                    .setChildren(tag.children().stream().map(Resolved::node).toList());
        }

        @Override
        public Class<? extends Protocol> loadProtocolClass(Class<?> loadingClass) {
            return type;
        }

        @Override
        public void substituteVariables() {
            // A second expansion would mangle a value that holds "${".
        }
    }
}
