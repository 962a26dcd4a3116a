package io.trunkline.kernel.internal.lifecycle;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.ObjectName;

/** The four lifecycle operations, as an operator invokes them over JMX. */
public enum LifecycleOperation {
    CREATE("Creates this MBean if it was destroyed, without starting it"),
    START("Starts this MBean, creating it first if needed, and then the MBeans that depend on it"),
    STOP("Stops and destroys the MBeans that depend on this one, and then stops it"),
    DESTROY("Stops and destroys the MBeans that depend on this one, and then this one");

    /** Carries out an operation on a deployed MBean, and throws an IllegalStateException if that fails. */
    @FunctionalInterface
    public interface Handler {
        void perform(ObjectName bean, LifecycleOperation operation);
    }

    private final String description;

    LifecycleOperation(String description) {
        this.description = description;
    }

    static Optional<LifecycleOperation> named(String method) {
        return Arrays.stream(values())
                .filter(operation -> operation.method().equals(method))
                .findFirst();
    }

    String method() {
        return name().toLowerCase(Locale.ROOT);
    }

    MBeanOperationInfo info() {
        return new MBeanOperationInfo(
                method(), description, new MBeanParameterInfo[0], "void", MBeanOperationInfo.ACTION);
    }
}
