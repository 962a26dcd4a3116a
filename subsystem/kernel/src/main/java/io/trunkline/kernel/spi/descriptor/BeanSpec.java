package io.trunkline.kernel.spi.descriptor;

import java.util.List;
import java.util.Set;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * One {@code <mbean>} element.
 *
 * @param where its file and line
 * @param name its ObjectName
 * @param code its class name
 * @param arguments what its constructor is given
 * @param settings its attributes, in file order
 * @param dependencies every MBean that the element names
 * @param singleton the name that the element gives it as a singleton; empty if it gives none, and null if it does not mark it as one
 */
public record BeanSpec(
        String where,
        ObjectName name,
        String code,
        List<Argument> arguments,
        List<Setting> settings,
        Set<ObjectName> dependencies,
        @Nullable String singleton) {
    /** An argument, with its type name if the descriptor gives one. */
    public record Argument(@Nullable String type, DescriptorValue value) {}

    /** An attribute to set. */
    public record Setting(String where, String name, DescriptorValue value) {}
}
