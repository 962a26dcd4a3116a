package io.trunkline.base.spi.jmx;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;
import io.trunkline.mux.jmx.Secret;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.NotCompliantMBeanException;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/** An MBean whose descriptions come from {@link Description}, and whose parameters keep their names. */
public class DescribedMBean extends StandardMBean {
    /** By interface, then by class name. Thousands of stores or services have the same, and each takes long to make. */
    private static final ClassValue<Map<String, MBeanInfo>> SHARED_INFO = new ClassValue<>() {
        @Override
        protected Map<String, MBeanInfo> computeValue(Class<?> management) {
            return new ConcurrentHashMap<>();
        }
    };

    /** Wraps an implementation as an MXBean, so that every value has an open type. */
    public <T> DescribedMBean(T implementation, Class<T> management) {
        super(implementation, management, true);
    }

    /** For a subclass that implements the management interface itself, as a standard MBean. */
    protected DescribedMBean(Class<?> management) {
        super(management, false);
    }

    /** The same, and as an MXBean if that is asked for. */
    protected DescribedMBean(Class<?> management, boolean openTypes) {
        super(management, openTypes);
    }

    private <T> DescribedMBean(Class<T> management, T implementation) throws NotCompliantMBeanException {
        super(implementation, management);
    }

    /** Wraps an implementation as an MXBean or as a standard MBean, whichever its interface is. */
    public static <T> DescribedMBean of(T implementation, Class<T> management) throws NotCompliantMBeanException {
        return JMX.isMXBeanInterface(management)
                ? new DescribedMBean(implementation, management)
                : new DescribedMBean(management, implementation);
    }

    /** A subclass may have constructors, notifications or descriptions of its own. One that has none can say so here. */
    protected boolean sharesInfo() {
        return getClass() == DescribedMBean.class && JMX.isMXBeanInterface(getMBeanInterface());
    }

    @Override
    protected @Nullable MBeanInfo getCachedMBeanInfo() {
        return sharesInfo() ? SHARED_INFO.get(getMBeanInterface()).get(className()) : super.getCachedMBeanInfo();
    }

    @Override
    protected void cacheMBeanInfo(MBeanInfo info) {
        if (sharesInfo()) {
            SHARED_INFO.get(getMBeanInterface()).put(className(), info);
        } else {
            super.cacheMBeanInfo(info);
        }
    }

    @Override
    protected String getClassName(MBeanInfo info) {
        return className();
    }

    /** A proxy's own name says nothing, and looks like one of the JDK's. */
    private String className() {
        return (Proxy.isProxyClass(getImplementationClass()) ? getMBeanInterface() : getImplementationClass())
                .getName();
    }

    /** Whether an operation is both {@link ReadOnly} and {@link Secret}. */
    public static boolean readsSecrets(MBeanOperationInfo operation) {
        return Stream.of("readOnly", "secret")
                .allMatch(field -> Boolean.TRUE.equals(operation.getDescriptor().getFieldValue(field)));
    }

    @Override
    protected int getImpact(MBeanOperationInfo operation) {
        Optional<Method> method = method(operation);
        if (method.filter(it -> it.isAnnotationPresent(ReadOnly.class)
                        && it.getAnnotation(ReadOnly.class).value())
                .isPresent()) {
            // Servers let a monitor call whatever has the impact INFO.
            return readsSecrets(operation) ? MBeanOperationInfo.ACTION_INFO : MBeanOperationInfo.INFO;
        }
        if (method.flatMap(DescribedMBean::text).isEmpty()) {
            return operation.getImpact();
        }
        return operation.getReturnType().equals("void") ? MBeanOperationInfo.ACTION : MBeanOperationInfo.ACTION_INFO;
    }

    @Override
    protected String getDescription(MBeanInfo info) {
        return text(getMBeanInterface()).orElse(info.getDescription());
    }

    @Override
    protected String getDescription(MBeanAttributeInfo attribute) {
        String getter = (attribute.isIs() ? "is" : "get") + attribute.getName();
        return method(getter, List.of())
                .or(() -> method("set" + attribute.getName(), List.of(attribute.getType())))
                .flatMap(DescribedMBean::text)
                .orElse(attribute.getDescription());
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
        return parameter(operation, index)
                .filter(Parameter::isNamePresent)
                .map(Parameter::getName)
                .orElse(parameter.getName());
    }

    private Optional<Parameter> parameter(MBeanOperationInfo operation, int index) {
        return method(operation).map(method -> method.getParameters()[index]);
    }

    private Optional<Method> method(MBeanOperationInfo operation) {
        return method(
                operation.getName(),
                Arrays.stream(operation.getSignature())
                        .map(MBeanParameterInfo::getType)
                        .toList());
    }

    /** An MXBean's signature has open types in place of the declared ones, so only overloads are told apart by type. */
    private Optional<Method> method(String name, List<String> types) {
        List<Method> candidates = Arrays.stream(getMBeanInterface().getMethods())
                .filter(method -> method.getName().equals(name) && method.getParameterCount() == types.size())
                .toList();
        return candidates.stream()
                .filter(method -> candidates.size() == 1
                        || types.equals(Arrays.stream(method.getParameterTypes())
                                .map(Class::getName)
                                .toList()))
                .findFirst();
    }

    private static Optional<String> text(AnnotatedElement element) {
        return Optional.ofNullable(element.getAnnotation(Description.class)).map(Description::value);
    }
}
