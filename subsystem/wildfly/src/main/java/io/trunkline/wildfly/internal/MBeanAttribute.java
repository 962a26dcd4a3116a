package io.trunkline.wildfly.internal;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.jmx.Description;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jboss.as.controller.AttributeDefinition;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.SimpleAttributeDefinitionBuilder;
import org.jboss.as.controller.StringListAttributeDefinition;
import org.jboss.dmr.ModelNode;
import org.jboss.dmr.ModelType;

/**
 * An attribute of the management model that stands for one of an MBean, and takes its type and description from it.
 *
 * @param name what the MBean calls it
 */
record MBeanAttribute(String name, AttributeDefinition definition, String description) {
    private static final Map<Class<?>, ModelType> TYPES = Map.of(
            String.class,
            ModelType.STRING,
            int.class,
            ModelType.INT,
            long.class,
            ModelType.LONG,
            double.class,
            ModelType.DOUBLE,
            boolean.class,
            ModelType.BOOLEAN,
            String[].class,
            ModelType.LIST);

    /** Stored attributes. One that is left undefined keeps the MBean's default. */
    static List<MBeanAttribute> settings(Class<?> mbean, String... names) {
        return Stream.of(names)
                .map(name -> setting(mbean, name, builder -> builder))
                .toList();
    }

    static MBeanAttribute setting(Class<?> mbean, String name, UnaryOperator<SimpleAttributeDefinitionBuilder> refine) {
        Method getter = requireNonNull(getters(mbean).get(name), name);
        var builder = new SimpleAttributeDefinitionBuilder(
                        hyphenate(name), requireNonNull(TYPES.get(getter.getReturnType())), true)
                .setAllowExpression(true);
        return new MBeanAttribute(name, refine.apply(builder).build(), describe(getter));
    }

    /** Runtime attributes: the MBean's read-only ones of plain types, but for those that are settings. */
    static List<MBeanAttribute> figures(Class<?> mbean, List<MBeanAttribute> settings) {
        Set<String> hidden = new HashSet<>(Set.of("Name"));
        settings.forEach(setting -> hidden.add(setting.name()));
        Stream.of(mbean.getMethods())
                .map(Method::getName)
                .filter(name -> name.startsWith("set"))
                .forEach(name -> hidden.add(name.substring(3)));
        List<MBeanAttribute> figures = new ArrayList<>();
        getters(mbean).forEach((name, getter) -> {
            ModelType type = TYPES.get(getter.getReturnType());
            if (type != null && !hidden.contains(name)) {
                AttributeDefinition definition = type == ModelType.LIST
                        ? new StringListAttributeDefinition.Builder(hyphenate(name))
                                .setRequired(false)
                                .setStorageRuntime()
                                .build()
                        : new SimpleAttributeDefinitionBuilder(hyphenate(name), type, true)
                                .setStorageRuntime()
                                .build();
                figures.add(new MBeanAttribute(name, definition, describe(getter)));
            }
        });
        return figures;
    }

    /** The defined ones among some settings, by the MBean's names and with expressions resolved. */
    static Map<String, String> resolve(List<MBeanAttribute> settings, OperationContext context, ModelNode model)
            throws OperationFailedException {
        Map<String, String> values = new LinkedHashMap<>();
        for (MBeanAttribute setting : settings) {
            ModelNode value = setting.definition().resolveModelAttribute(context, model);
            if (value.isDefined()) {
                values.put(setting.name(), value.asString());
            }
        }
        return values;
    }

    private static Map<String, Method> getters(Class<?> mbean) {
        Map<String, Method> getters = new TreeMap<>();
        for (Method method : mbean.getMethods()) {
            if (method.getParameterCount() == 0 && method.getName().matches("(get|is)[A-Z].*")) {
                getters.put(method.getName().replaceFirst("get|is", ""), method);
            }
        }
        return getters;
    }

    private static String describe(Method getter) {
        return requireNonNull(getter.getAnnotation(Description.class), getter.getName())
                .value();
    }

    private static String hyphenate(String name) {
        return name.replaceAll("(?<=.)(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    }
}
