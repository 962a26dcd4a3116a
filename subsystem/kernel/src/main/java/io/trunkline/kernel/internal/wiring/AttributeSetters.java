package io.trunkline.kernel.internal.wiring;

import io.trunkline.base.spi.reflection.Reflection;
import io.trunkline.base.spi.xml.Suggestions;
import io.trunkline.kernel.spi.WiringException;
import io.trunkline.kernel.spi.descriptor.BeanSpec.Argument;
import io.trunkline.kernel.spi.descriptor.BeanSpec.Setting;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.StandardMBean;

/** Finds the setter for each attribute of a descriptor. */
final class AttributeSetters {
    private AttributeSetters() {}

    static Assignment assignment(Setting setting, Class<?> type, ValueConverter values) {
        Map<String, List<Method>> setters = Arrays.stream(type.getMethods())
                .filter(method -> method.getName().matches("set.+") && method.getParameterCount() == 1)
                .collect(Collectors.groupingBy(method -> method.getName().substring("set".length())));
        Optional<String> name = nameAmong(setters.keySet(), setting);
        Assignment.Action action;
        if (name.isPresent()) {
            List<Method> overloads = setters.getOrDefault(name.get(), List.of());
            ValueConverter.Call<Method> call =
                    values.choose(overloads, List.of(new Argument(null, setting.value())), "setter");
            action = (target, context) ->
                    Reflection.invoke(call.target(), target, ValueConverter.get(call.arguments(), context));
        } else if (DynamicMBean.class.isAssignableFrom(type) && !StandardMBean.class.isAssignableFrom(type)) {
            action = (target, context) -> setDynamically((DynamicMBean) target, setting, values, context);
        } else {
            throw unknown(type, setting, setters.keySet());
        }
        // Plain values are set once, so that what an operator sets over JMX outlasts a restart.
        return new Assignment(
                "attribute " + setting.name(), !setting.value().dependencies().isEmpty(), action);
    }

    private static void setDynamically(DynamicMBean target, Setting setting, ValueConverter values, BeanContext context)
            throws Exception {
        Map<String, String> types = Arrays.stream(target.getMBeanInfo().getAttributes())
                .filter(MBeanAttributeInfo::isWritable)
                .collect(Collectors.toMap(MBeanAttributeInfo::getName, MBeanAttributeInfo::getType));
        String name = nameAmong(types.keySet(), setting)
                .orElseThrow(() -> unknown(target.getClass(), setting, types.keySet()));
        Class<?> type = values.type(Objects.requireNonNull(types.get(name)));
        target.setAttribute(
                new Attribute(name, values.supply(setting.value(), type).get(context)));
    }

    private static Optional<String> nameAmong(Set<String> names, Setting setting) {
        return Stream.of(setting.name(), Reflection.capitalized(setting.name()))
                .filter(names::contains)
                .findFirst();
    }

    private static WiringException unknown(Class<?> type, Setting setting, Set<String> names) {
        return new WiringException(
                type.getName() + " has no such writable attribute" + Suggestions.didYouMean(setting.name(), names));
    }
}
