package io.trunkline.kernel.spi.descriptor;

import java.util.List;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;

/** What a descriptor gives for an attribute or an argument, with its properties expanded. */
public sealed interface DescriptorValue {
    /** The MBeans that must be there before the value can be had. */
    default List<ObjectName> dependencies() {
        return List.of();
    }

    /** Text, to be converted to the type that is asked for. */
    record Text(String text) implements DescriptorValue {}

    /** An element nested in the attribute. */
    record Xml(Element element) implements DescriptorValue {}

    /** An explicit null. */
    record Null() implements DescriptorValue {}

    /** Another MBean or its name, as the receiving type asks. A proxy type narrows that to one interface. */
    record Reference(ObjectName bean, @Nullable String proxyType) implements DescriptorValue {
        @Override
        public List<ObjectName> dependencies() {
            return List.of(bean);
        }
    }

    /** The names in a {@code depends-list}. */
    record Names(List<ObjectName> beans) implements DescriptorValue {
        @Override
        public List<ObjectName> dependencies() {
            return beans;
        }
    }

    /** A property of another MBean. */
    record Property(ObjectName bean, String property) implements DescriptorValue {
        @Override
        public List<ObjectName> dependencies() {
            return List.of(bean);
        }
    }

    /** A value that is made as the named class, which the receiving type must admit. */
    record Typed(String type, DescriptorValue value) implements DescriptorValue {
        @Override
        public List<ObjectName> dependencies() {
            return value.dependencies();
        }
    }

    /** A new object of the type that is asked for, with these properties set. */
    record JavaBean(List<BeanSpec.Setting> properties) implements DescriptorValue {
        @Override
        public List<ObjectName> dependencies() {
            return properties.stream()
                    .flatMap(each -> each.value().dependencies().stream())
                    .toList();
        }
    }

    /** What a method of another MBean returns, or the fallback in place of null. */
    record Result(
            ObjectName bean,
            String method,
            List<BeanSpec.Argument> arguments,
            @Nullable Text fallback) implements DescriptorValue {
        @Override
        public List<ObjectName> dependencies() {
            return Stream.concat(
                            Stream.of(bean), arguments.stream().flatMap(each -> each.value().dependencies().stream()))
                    .toList();
        }
    }
}
