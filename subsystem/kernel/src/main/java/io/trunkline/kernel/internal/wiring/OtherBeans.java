package io.trunkline.kernel.internal.wiring;

import io.trunkline.base.spi.reflection.Reflection;
import io.trunkline.kernel.spi.WiringException;
import io.trunkline.kernel.spi.descriptor.DescriptorValue;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Reaches the MBeans that an MBean depends on: directly if the kernel deployed them, otherwise through JMX. */
final class OtherBeans {
    private OtherBeans() {}

    /** An MBean as the given type: its name, the object itself, or a JMX proxy. */
    static Object as(Class<?> type, ObjectName name, BeanContext context) throws JMException {
        if (type == ObjectName.class) {
            return name;
        }
        Object instance = context.instanceOf(name);
        if (instance != null && type.isInstance(instance)) {
            return instance;
        }
        MBeanInfo info = context.server().getMBeanInfo(name);
        if (!type.isInterface()) {
            throw new WiringException(
                    info.getClassName().equals(type.getName())
                            ? "%s has its own copy of %s; share the class through Dependencies: in the manifest, or use an interface"
                                    .formatted(name, type.getName())
                            : "%s is a %s, not a %s".formatted(name, info.getClassName(), type.getName()));
        }
        for (Method method : type.getMethods()) {
            if (Modifier.isAbstract(method.getModifiers()) && !offers(info, method.getName())) {
                throw new WiringException(
                        "%s is no %s: it lacks %s()".formatted(name, type.getName(), method.getName()));
            }
        }
        return JMX.isMXBeanInterface(type)
                ? JMX.newMXBeanProxy(context.server(), name, type)
                : JMX.newMBeanProxy(context.server(), name, type);
    }

    static @Nullable Object property(ObjectName name, String property, BeanContext context) throws Exception {
        Object instance = context.instanceOf(name);
        if (instance != null) {
            for (Method method : instance.getClass().getMethods()) {
                if (method.getParameterCount() == 0
                        && (method.getName().equalsIgnoreCase("get" + property)
                                || method.getName().equalsIgnoreCase("is" + property))) {
                    return Reflection.invoke(method, instance);
                }
            }
        }
        return context.server().getAttribute(name, Reflection.capitalized(property));
    }

    static @Nullable Object result(DescriptorValue.Result call, ValueConverter values, BeanContext context)
            throws Exception {
        Object instance = context.instanceOf(call.bean());
        if (instance != null) {
            List<Method> candidates = Arrays.stream(instance.getClass().getMethods())
                    .filter(method -> method.getName().equals(call.method()) && !method.isBridge())
                    .toList();
            ValueConverter.Call<Method> chosen =
                    values.choose(candidates, call.arguments(), "method " + call.method() + " of " + call.bean());
            return Reflection.invoke(chosen.target(), instance, ValueConverter.get(chosen.arguments(), context));
        }
        List<String> signature = call.arguments().stream()
                .map(argument -> Objects.requireNonNullElse(argument.type(), String.class.getName()))
                .toList();
        List<ValueSupplier> arguments = IntStream.range(0, signature.size())
                .mapToObj(i -> values.supply(call.arguments().get(i).value(), values.type(signature.get(i))))
                .toList();
        return context.server()
                .invoke(
                        call.bean(),
                        call.method(),
                        ValueConverter.get(arguments, context),
                        signature.toArray(String[]::new));
    }

    private static boolean offers(MBeanInfo info, String method) {
        String attribute = method.replaceFirst("^(get|set|is)", "");
        return Arrays.stream(info.getOperations())
                        .anyMatch(each -> each.getName().equals(method))
                || Arrays.stream(info.getAttributes())
                        .anyMatch(each -> each.getName().equals(attribute));
    }
}
