package io.trunkline.kernel.internal.wiring;

import io.trunkline.base.spi.reflection.Reflection;
import io.trunkline.kernel.spi.WiringException;
import io.trunkline.kernel.spi.descriptor.BeanSpec.Argument;
import io.trunkline.kernel.spi.descriptor.DescriptorValue;
import java.io.StringWriter;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.management.ObjectName;
import javax.xml.transform.OutputKeys;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import org.w3c.dom.Element;

/** Fits a descriptor's values to the Java types of one deployment. */
final class ValueConverter {
    /** A constructor or method, with a supply for each of its parameters. */
    record Call<T extends Executable>(T target, List<ValueSupplier> arguments) {}

    private static final List<Class<?>> PRIMITIVES = List.of(
            boolean.class, char.class, byte.class, short.class, int.class, long.class, float.class, double.class);

    private final ClassLoader loader;

    ValueConverter(ClassLoader loader) {
        this.loader = loader;
    }

    static @Nullable Object[] get(List<ValueSupplier> supplies, BeanContext context) throws Exception {
        @Nullable Object[] values = new Object[supplies.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = supplies.get(i).get(context);
        }
        return values;
    }

    Class<?> type(String name) {
        for (Class<?> primitive : PRIMITIVES) {
            if (primitive.getName().equals(name)) {
                return primitive;
            }
        }
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            throw new WiringException(
                    "class " + name
                            + " is not found; put it in the .sar or in lib/ of the node's home, or name the archive that"
                            + " holds it under Dependencies: in the manifest",
                    e);
        }
    }

    /** Picks the overload that the arguments fit. Where several do, text goes to String parameters. */
    <T extends Executable> Call<T> choose(List<T> candidates, List<Argument> arguments, String what) {
        List<T> matching = candidates.stream()
                .filter(candidate -> matchesDeclaredTypes(candidate, arguments))
                .sorted(Comparator.<T>comparingLong(ValueConverter::nonStrings).thenComparing(Executable::toString))
                .toList();
        WiringException misfit = null;
        for (T candidate : matching) {
            try {
                return new Call<>(candidate, supplies(arguments, List.of(candidate.getParameterTypes())));
            } catch (WiringException e) {
                misfit = misfit == null ? e : misfit;
            }
        }
        if (misfit != null) {
            throw misfit;
        }
        String given = arguments.stream()
                .map(each -> Objects.requireNonNullElse(each.type(), "any"))
                .collect(Collectors.joining(", "));
        String offered =
                candidates.stream().map(ValueConverter::signature).sorted().collect(Collectors.joining(" or "));
        throw new WiringException("there is no public %s that takes (%s)%s"
                .formatted(what, given, candidates.isEmpty() ? "" : "; give " + offered));
    }

    private List<ValueSupplier> supplies(List<Argument> arguments, List<Class<?>> types) {
        return IntStream.range(0, arguments.size())
                .mapToObj(i -> supply(arguments.get(i).value(), types.get(i)))
                .toList();
    }

    ValueSupplier supply(DescriptorValue value, Class<?> type) {
        if (value instanceof DescriptorValue.Text text) {
            return TextValues.supply(text.text(), type, loader);
        }
        if (value instanceof DescriptorValue.Xml xml) {
            return xml(xml.element(), type);
        }
        if (value instanceof DescriptorValue.Reference reference) {
            return reference(reference, type);
        }
        if (value instanceof DescriptorValue.Names names) {
            return names(names.beans(), type);
        }
        if (value instanceof DescriptorValue.Property property) {
            return context -> fitted(OtherBeans.property(property.bean(), property.property(), context), type, context);
        }
        if (value instanceof DescriptorValue.Result result) {
            ValueSupplier fallback =
                    supply(Objects.requireNonNullElse(result.fallback(), new DescriptorValue.Null()), type);
            return context -> {
                Object returned = OtherBeans.result(result, this, context);
                return returned == null ? fallback.get(context) : fitted(returned, type, context);
            };
        }
        if (value instanceof DescriptorValue.Typed typed) {
            Class<?> named = type(typed.type());
            if (!Reflection.boxed(type).isAssignableFrom(Reflection.boxed(named))) {
                throw new WiringException("attributeClass " + named.getName() + " is no " + type.getName());
            }
            return supply(typed.value(), named);
        }
        if (value instanceof DescriptorValue.JavaBean bean) {
            return javaBean(bean, type);
        }
        return context -> fitted(null, type, context);
    }

    private ValueSupplier javaBean(DescriptorValue.JavaBean bean, Class<?> type) {
        Constructor<?> constructor = choose(
                        List.of(type.getConstructors()), List.of(), "constructor of " + type.getName())
                .target();
        List<Assignment> assignments = bean.properties().stream()
                .map(property -> AttributeSetters.assignment(property, type, this))
                .toList();
        return context -> {
            Object made = Reflection.construct(constructor);
            for (Assignment assignment : assignments) {
                assignment.action().apply(made, context);
            }
            return made;
        };
    }

    private ValueSupplier reference(DescriptorValue.Reference reference, Class<?> type) {
        if (type == String.class) {
            return context -> reference.bean().toString();
        }
        Class<?> wanted = reference.proxyType() == null ? type : type(reference.proxyType());
        if (!type.isAssignableFrom(wanted)) {
            throw new WiringException("proxy-type " + wanted.getName() + " is no " + type.getName());
        }
        return context -> OtherBeans.as(wanted, reference.bean(), context);
    }

    private static ValueSupplier names(List<ObjectName> names, Class<?> type) {
        if (type == ObjectName[].class) {
            return context -> names.toArray(ObjectName[]::new);
        }
        if (type.isAssignableFrom(ArrayList.class)) {
            return context -> new ArrayList<>(names);
        }
        if (type.isAssignableFrom(LinkedHashSet.class)) {
            return context -> new LinkedHashSet<>(names);
        }
        throw new WiringException("<depends-list> gives a List, Set or array of ObjectNames, not a " + type.getName());
    }

    private static ValueSupplier xml(Element element, Class<?> type) {
        if (type.isAssignableFrom(Element.class)) {
            return context -> element.cloneNode(true);
        }
        if (type == Document.class) {
            return context -> element.getOwnerDocument().cloneNode(true);
        }
        if (type != String.class) {
            throw new WiringException("<%s> gives an org.w3c.dom.Element or a String, not a %s"
                    .formatted(element.getTagName(), type.getName()));
        }
        return context -> {
            Transformer printer = TransformerFactory.newDefaultInstance().newTransformer();
            printer.setOutputProperty(OutputKeys.OMIT_XML_DECLARATION, "yes");
            StringWriter text = new StringWriter();
            printer.transform(new DOMSource(element), new StreamResult(text));
            return text.toString();
        };
    }

    private @Nullable Object fitted(@Nullable Object value, Class<?> type, BeanContext context) throws Exception {
        if (value == null ? !type.isPrimitive() : Reflection.boxed(type).isInstance(value)) {
            return value;
        }
        if (value instanceof String || value instanceof Number || value instanceof Boolean) {
            return TextValues.supply(value.toString(), type, loader).get(context);
        }
        throw new WiringException("expected a %s but got %s"
                .formatted(
                        type.getName(),
                        value == null ? "null" : "a " + value.getClass().getName()));
    }

    private static boolean matchesDeclaredTypes(Executable candidate, List<Argument> arguments) {
        Class<?>[] types = candidate.getParameterTypes();
        return types.length == arguments.size()
                && IntStream.range(0, types.length)
                        .allMatch(i -> isNamedBy(types[i], arguments.get(i).type()));
    }

    private static boolean isNamedBy(Class<?> type, @Nullable String declared) {
        String boxed = Reflection.boxed(type).getName();
        return declared == null
                || List.of(type.getName(), type.getTypeName(), type.getSimpleName(), boxed)
                        .contains(declared);
    }

    private static long nonStrings(Executable candidate) {
        return Arrays.stream(candidate.getParameterTypes())
                .filter(type -> type != String.class)
                .count();
    }

    private static String signature(Executable candidate) {
        return Arrays.stream(candidate.getParameterTypes())
                .map(Class::getTypeName)
                .collect(Collectors.joining(", ", "(", ")"));
    }
}
