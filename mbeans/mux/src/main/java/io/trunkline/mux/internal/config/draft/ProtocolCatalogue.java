package io.trunkline.mux.internal.config.draft;

import io.trunkline.base.spi.xml.XmlReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jgroups.Global;
import org.jgroups.annotations.Component;
import org.jgroups.annotations.Property;
import org.jgroups.conf.PropertyHelper;
import org.jgroups.protocols.BaseBundler;
import org.jgroups.stack.Configurator;
import org.jgroups.stack.Protocol;
import org.jgroups.util.MaxOneThreadPerSender;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/** The protocols and attributes that exist, read from the classes themselves. */
public final class ProtocolCatalogue {
    /** An attribute's Java type and annotation. */
    public record AttributeKind(Class<?> type, Property property) {}

    /** Ends a message about a class that is missing. */
    public static final String ADD_JAR =
            "; put its jar in lib/ of the node's home and restart the node, or without a node on the class path";

    /** For a component whose class is chosen by an attribute, that attribute. */
    private static final Map<String, String> COMPONENT_CHOOSERS = Map.of(
            "bundler", "bundler_type",
            "msg_processing_policy", "message_processing_policy",
            "local_transport", "local_transport_class",
            "auth_token", "auth_class");

    private static final Map<String, Class<?>> USUAL_COMPONENTS =
            Map.of("bundler", BaseBundler.class, "msg_processing_policy", MaxOneThreadPerSender.class);

    private final ClassLoader resources;
    private final Map<String, Optional<Class<?>>> classes = new HashMap<>();
    private final Map<Class<?>, Map<String, AttributeKind>> declared = new HashMap<>();
    private List<String> protocolNames = List.of();

    public ProtocolCatalogue(ClassLoader resources) {
        this.resources = resources;
    }

    public static String shortName(String protocol) {
        return protocol.startsWith(Global.PREFIX) ? protocol.substring(Global.PREFIX.length()) : protocol;
    }

    /** Finds a concrete protocol by its name in JGroups or by its full class name. */
    public @Nullable Class<?> protocol(String name) {
        return load(Global.PREFIX + name)
                .or(() -> load(name))
                .filter(type -> Protocol.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers()))
                .orElse(null);
    }

    public Optional<Class<?>> load(String className) {
        return classes.computeIfAbsent(className, name -> Stream.of(
                        Protocol.class.getClassLoader(),
                        resources,
                        Thread.currentThread().getContextClassLoader(),
                        ProtocolCatalogue.class.getClassLoader())
                .filter(Objects::nonNull)
                .flatMap(loader -> load(name, loader).stream())
                .findFirst());
    }

    private static Optional<Class<?>> load(String name, ClassLoader loader) {
        try {
            return Optional.of(Class.forName(name, false, loader));
        } catch (ClassNotFoundException | LinkageError e) {
            return Optional.empty();
        }
    }

    /** The names of JGroups' own protocols. */
    public List<String> protocolNames() {
        if (protocolNames.isEmpty()) {
            try (InputStream in = Protocol.class.getResourceAsStream("/jg-protocol-ids.xml")) {
                protocolNames = XmlReader.read(Objects.requireNonNull(in), "JGroups' protocol list").children().stream()
                        .map(entry -> shortName(entry.attributes().getOrDefault("name", "")))
                        .filter(name -> protocol(name) != null)
                        .sorted()
                        .toList();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return protocolNames;
    }

    /** The attributes of a protocol, with those of its components under their prefixes. */
    public SortedMap<String, AttributeKind> attributes(ProtocolDraft protocol) {
        Class<?> type = Objects.requireNonNull(protocol.type);
        SortedMap<String, AttributeKind> all = new TreeMap<>(declaredBy(type));
        for (Field field : Util.getAllDeclaredFieldsWithAnnotations(type, Component.class)) {
            String named = field.getAnnotation(Component.class).name();
            String prefix = named.isBlank() ? field.getName() : named;
            Class<?> component = load(protocol.value(COMPONENT_CHOOSERS.getOrDefault(prefix, "")))
                    .orElse(USUAL_COMPONENTS.getOrDefault(prefix, field.getType()));
            declaredBy(component).forEach((name, kind) -> all.put(prefix + "." + name, kind));
        }
        return all;
    }

    private Map<String, AttributeKind> declaredBy(Class<?> type) {
        return declared.computeIfAbsent(type, ProtocolCatalogue::inspect);
    }

    private static Map<String, AttributeKind> inspect(Class<?> type) {
        Map<String, AttributeKind> attributes = new HashMap<>();
        for (Field field : Util.getAllDeclaredFieldsWithAnnotations(type, Property.class)) {
            Property property = field.getAnnotation(Property.class);
            AttributeKind kind = new AttributeKind(field.getType(), property);
            attributes.put(field.getName(), kind);
            if (!property.name().isEmpty()) {
                attributes.put(property.name(), kind);
            }
        }
        for (Method method : type.getMethods()) {
            Property property = method.getAnnotation(Property.class);
            if (property != null && Configurator.isSetPropertyMethod(method, type)) {
                attributes.put(
                        PropertyHelper.getPropertyName(method),
                        new AttributeKind(method.getParameterTypes()[0], property));
            }
        }
        return attributes;
    }
}
