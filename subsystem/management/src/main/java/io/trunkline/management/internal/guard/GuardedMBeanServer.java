package io.trunkline.management.internal.guard;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.reflection.Reflection;
import io.trunkline.management.spi.audit.AuditLog;
import io.trunkline.management.spi.audit.ManagementCaller;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.ListenerNotFoundException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.MBeanServer;
import javax.management.NotificationListener;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Stands between one visitor and the MBean server. A method of the server that is not named here is refused. */
public record GuardedMBeanServer(
        MBeanServer server, AuditLog audit, Supplier<ManagementCaller> visitor, MonitorListeners listeners)
        implements InvocationHandler {
    private static final Set<String> LOOKING = Set.of(
            "getClassLoader",
            "getClassLoaderFor",
            "getClassLoaderRepository",
            "getDefaultDomain",
            "getDomains",
            "getMBeanCount",
            "getMBeanInfo",
            "getObjectInstance",
            "isInstanceOf",
            "isRegistered");

    @FunctionalInterface
    private interface Call {
        @Nullable
        Object run() throws Throwable;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
        Object[] arguments = given == null ? new Object[0] : given;
        Call call = () -> Reflection.invoke(method, server, arguments);
        return switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            case "toString" -> "the guarded " + server;
            case "queryNames", "queryMBeans" -> shown((Set<?>) requireNonNull(call.run()));
            default -> LOOKING.contains(method.getName()) ? call.run() : decide(method.getName(), arguments, call);
        };
    }

    private Set<?> shown(Set<?> mbeans) {
        return visitor.get().isReadOnly()
                ? mbeans.stream()
                        .filter(mbean -> !TemporaryNames.occurIn(mbean))
                        .collect(Collectors.toCollection(HashSet::new))
                : mbeans;
    }

    private @Nullable Object answer(@Nullable Object value) {
        return visitor.get().isReadOnly() ? TemporaryNames.hideInValue(value) : value;
    }

    /** The call is made with whichever listener {@code arguments} has by then. */
    private @Nullable Object listen(boolean adding, NotificationListener listener, Object[] arguments, Call call)
            throws Throwable {
        if (adding) {
            arguments[1] = visitor.get().isReadOnly() ? listeners.standInFor(listener) : listener;
            return call.run();
        }
        // Jolokia has one listener for all its clients, and may remove a registration outside their requests.
        arguments[1] = listeners.find(listener).orElse(listener);
        try {
            return call.run();
        } catch (ListenerNotFoundException e) {
            arguments[1] = listener;
            return call.run();
        }
    }

    private @Nullable Object decide(String method, Object[] arguments, Call call) throws Throwable {
        boolean listening = method.endsWith("NotificationListener");
        if (listening && arguments[1] instanceof NotificationListener listener) {
            return listen(method.startsWith("add"), listener, arguments, call);
        }
        Runnable leave = visitor.get().enter();
        try {
            if (arguments.length == 0 || !(arguments[0] instanceof ObjectName name)) {
                throw refusal("", method, Map.of(), "MBeans cannot be created over JMX; deploy a descriptor");
            }
            return switch (method) {
                case "getAttribute" -> answer(SecretMasking.inAttribute(name, (String) arguments[1], call.run()));
                case "getAttributes" ->
                    answer(SecretMasking.inAttributes(name, (AttributeList) requireNonNull(call.run())));
                case "setAttribute" -> set(name, List.of((Attribute) arguments[1]), call);
                case "setAttributes" -> set(name, ((AttributeList) arguments[1]).asList(), call);
                case "invoke" ->
                    operate(name, (String) arguments[1], (Object[]) arguments[2], (String[]) arguments[3], call);
                default -> {
                    boolean known = listening || method.equals("unregisterMBean");
                    yield change(name, method, known && !JvmBeans.includes(server, name), new AuditedArguments(), call);
                }
            };
        } finally {
            leave.run();
        }
    }

    private @Nullable Object set(ObjectName name, List<Attribute> attributes, Call call) throws Throwable {
        MBeanAttributeInfo[] declared = server.getMBeanInfo(name).getAttributes();
        var shown = new AuditedArguments();
        for (Attribute attribute : attributes) {
            boolean secret = Stream.of(declared)
                    .anyMatch(it -> it.getName().equals(attribute.getName()) && SecretMasking.isMarked(it));
            shown.add(attribute.getName(), attribute.getValue(), secret);
        }
        boolean allowed = !JvmBeans.includes(server, name)
                || attributes.stream().allMatch(attribute -> JvmBeans.maySet(name, attribute.getName()));
        return change(name, "set", allowed, shown, () -> {
            Object result = call.run();
            if (result instanceof AttributeList done && done.size() < attributes.size()) {
                shown.add(
                        "(accepted)",
                        done.asList().stream().map(Attribute::getName).toList(),
                        false);
            }
            return result;
        });
    }

    private @Nullable Object operate(
            ObjectName name, String operation, Object @Nullable [] values, String @Nullable [] signature, Call call)
            throws Throwable {
        List<String> types = signature == null ? List.of() : Arrays.asList(signature);
        Object[] given = values == null ? new Object[0] : values;
        Optional<MBeanOperationInfo> declared = Stream.of(
                        server.getMBeanInfo(name).getOperations())
                .filter(it -> it.getName().equals(operation)
                        && types.equals(Stream.of(it.getSignature())
                                .map(MBeanParameterInfo::getType)
                                .toList()))
                .findFirst();
        // The JVM's own impacts are no guide: some of its operations that write files are declared as reading.
        boolean jvms = JvmBeans.includes(server, name);
        boolean reads = jvms
                ? JvmBeans.onlyReads(name, operation)
                : declared.filter(it -> it.getImpact() == MBeanOperationInfo.INFO)
                        .isPresent();
        if (reads) {
            return answer(call.run());
        }
        if (!jvms && declared.filter(DescribedMBean::readsSecrets).isPresent()) {
            if (visitor.get().isReadOnly()) {
                throw refusal(
                        name.toString(),
                        operation,
                        Map.of(),
                        "the user %s may not see the contents of messages or other secrets, which '%s' on %s shows; log in as admin"
                                .formatted(visitor.get().user, operation, name));
            }
            return call.run();
        }
        MBeanParameterInfo[] parameters =
                declared.map(MBeanOperationInfo::getSignature).orElse(new MBeanParameterInfo[0]);
        return change(
                name,
                operation,
                !jvms || JvmBeans.mayRun(name, operation, given),
                AuditedArguments.of(parameters, given),
                call);
    }

    private @Nullable Object change(
            ObjectName name, String action, boolean allowed, AuditedArguments arguments, Call call) throws Throwable {
        String target = name.toString();
        if (!allowed) {
            throw refusal(
                    target,
                    action,
                    arguments.shown(),
                    "'%s' on %s is closed to every user, as the JVM's own MBeans can load code and write files; use jcmd on the node's machine"
                            .formatted(action, name));
        }
        if (visitor.get().isReadOnly()) {
            throw refusal(
                    target,
                    action,
                    arguments.shown(),
                    "the user %s may only read, and '%s' on %s is not marked as read-only; log in as admin"
                            .formatted(visitor.get().user, action, name));
        }
        Object result;
        try {
            result = call.run();
        } catch (Throwable failure) {
            Throwable cause = failure instanceof JMException || failure instanceof JMRuntimeException
                    ? Objects.requireNonNullElse(failure.getCause(), failure)
                    : failure;
            audit.failed(visitor.get(), target, action, arguments.shown(), arguments.scrub(cause.toString()));
            throw failure;
        }
        audit.done(visitor.get(), target, action, arguments.shown());
        return result;
    }

    private SecurityException refusal(String target, String action, Map<String, String> arguments, String reason) {
        audit.refused(visitor.get(), target, action, arguments, reason);
        return new SecurityException(reason);
    }
}
