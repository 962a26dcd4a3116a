package io.trunkline.kernel.internal.lifecycle;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.mux.jmx.Description;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.management.DynamicMBean;
import javax.management.JMX;
import javax.management.NotCompliantMBeanException;

/** Finds what of an object JMX shows, by the rules of the MBean server. */
public final class MBeanIntrospection {
    /** The management interface of an object that has none of its own. */
    @Description("A deployed object that has no MBean interface")
    public interface Opaque {}

    private MBeanIntrospection() {}

    /** Whether a class is a dynamic MBean, a standard MBean or an MXBean. */
    public static boolean isMBean(Class<?> type) {
        return DynamicMBean.class.isAssignableFrom(type)
                || managementInterface(type).isPresent();
    }

    static DynamicMBean of(Object object) throws NotCompliantMBeanException {
        if (object instanceof DynamicMBean dynamic) {
            return dynamic;
        }
        Optional<Class<?>> management = managementInterface(object.getClass());
        return management.isPresent()
                ? wrap(object, management.get())
                : new DescribedMBean(new Opaque() {}, Opaque.class);
    }

    private static <T> DynamicMBean wrap(Object object, Class<T> management) throws NotCompliantMBeanException {
        return DescribedMBean.of(management.cast(object), management);
    }

    private static Optional<Class<?>> managementInterface(Class<?> type) {
        List<Class<?>> interfaces = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            collectInterfaces(owner, interfaces);
        }
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Class<?> candidate : interfaces) {
                if (candidate.getName().equals(owner.getName() + "MBean")) {
                    return Optional.of(candidate);
                }
            }
        }
        // Beyond the server's rules, an interface in another package or of another name is accepted too.
        return interfaces.stream()
                .filter(candidate ->
                        JMX.isMXBeanInterface(candidate) || candidate.getName().endsWith("MBean"))
                .findFirst();
    }

    private static void collectInterfaces(Class<?> type, List<Class<?>> found) {
        for (Class<?> direct : type.getInterfaces()) {
            found.add(direct);
            collectInterfaces(direct, found);
        }
    }
}
