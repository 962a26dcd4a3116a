package io.trunkline.mux.internal.jmx;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.Optional;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.StandardMBean;

/** An MBean whose descriptions come from {@link Description}, and whose parameters keep their names. */
public class DescribedMBean extends StandardMBean {
    /** Wraps an implementation as an MXBean, so that every value has an open type. */
    public <T> DescribedMBean(T implementation, Class<T> management) {
        super(implementation, management, true);
    }

    /** For a subclass that implements the management interface itself, as a standard MBean. */
    protected DescribedMBean(Class<?> management) {
        super(management, false);
    }

    @Override
    protected String getDescription(MBeanInfo info) {
        return text(getMBeanInterface()).orElse(info.getDescription());
    }

    @Override
    protected String getDescription(MBeanAttributeInfo attribute) {
        String getter = (attribute.isIs() ? "is" : "get") + attribute.getName();
        return method(getter, 0).flatMap(DescribedMBean::text).orElse(attribute.getDescription());
    }

    @Override
    protected String getDescription(MBeanOperationInfo operation) {
        return method(operation).flatMap(DescribedMBean::text).orElse(operation.getDescription());
    }

    @Override
    protected String getDescription(MBeanOperationInfo operation, MBeanParameterInfo parameter, int index) {
        return parameter(operation, index).flatMap(DescribedMBean::text).orElse(parameter.getDescription());
    }

    @Override
    protected String getParameterName(MBeanOperationInfo operation, MBeanParameterInfo parameter, int index) {
        return parameter(operation, index).map(Parameter::getName).orElse(parameter.getName());
    }

    private Optional<Parameter> parameter(MBeanOperationInfo operation, int index) {
        return method(operation).map(method -> method.getParameters()[index]);
    }

    private Optional<Method> method(MBeanOperationInfo operation) {
        return method(operation.getName(), operation.getSignature().length);
    }

    private Optional<Method> method(String name, int parameterCount) {
        return Arrays.stream(getMBeanInterface().getMethods())
                .filter(method -> method.getName().equals(name) && method.getParameterCount() == parameterCount)
                .findFirst();
    }

    private static Optional<String> text(AnnotatedElement element) {
        return Optional.ofNullable(element.getAnnotation(Description.class)).map(Description::value);
    }
}
