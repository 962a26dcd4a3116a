package io.trunkline.wildfly.internal;

import static java.util.Objects.requireNonNull;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jboss.as.controller.AttributeDefinition;
import org.jboss.as.controller.OperationContext;
import org.jboss.as.controller.OperationFailedException;
import org.jboss.as.controller.OperationStepHandler;
import org.jboss.as.controller.registry.ManagementResourceRegistration;
import org.jboss.dmr.ModelNode;
import org.jspecify.annotations.Nullable;

/** Answers management operations from the running MBeans. */
final class MBeanOperations {
    private MBeanOperations() {}

    /** Registers runtime attributes, which are undefined while their MBean is not there. */
    static void show(
            ManagementResourceRegistration registration,
            List<MBeanAttribute> figures,
            Function<String, ObjectName> mbean) {
        for (MBeanAttribute figure : figures) {
            registration.registerReadOnlyAttribute(figure.definition(), atRuntime((context, operation) -> {
                ObjectName name = mbean.apply(context.getCurrentAddressValue());
                if (exists(name)) {
                    answer(context, call(() -> server().getAttribute(name, figure.name())));
                }
            }));
        }
    }

    /** Calls an MBean's operation with the text of the given parameters. */
    static OperationStepHandler calling(
            Function<String, ObjectName> mbean, String method, AttributeDefinition... parameters) {
        return atRuntime((context, operation) -> {
            List<String> arguments = new ArrayList<>();
            for (AttributeDefinition parameter : parameters) {
                arguments.add(
                        parameter.resolveModelAttribute(context, operation).asString());
            }
            answer(
                    context,
                    invoke(mbean.apply(context.getCurrentAddressValue()), method, arguments.toArray(String[]::new)));
        });
    }

    static @Nullable Object invoke(ObjectName name, String method, String... arguments)
            throws OperationFailedException {
        if (!exists(name)) {
            throw new OperationFailedException(
                    name + " is not running; reload the server, or see its log for the reason");
        }
        String[] signature =
                Collections.nCopies(arguments.length, String.class.getName()).toArray(String[]::new);
        return call(() -> server().invoke(name, method, arguments, signature));
    }

    static boolean exists(ObjectName name) {
        return server().isRegistered(name);
    }

    /** Fails the operation with the words of the MBean, without JMX's wrappers. */
    static @Nullable Object call(Callable<@Nullable Object> call) throws OperationFailedException {
        try {
            return call.call();
        } catch (Exception e) {
            Throwable reason = e;
            while ((reason instanceof JMException || reason instanceof JMRuntimeException)
                    && reason.getCause() != null) {
                reason = requireNonNull(reason.getCause());
            }
            throw new OperationFailedException(Objects.requireNonNullElse(reason.getMessage(), reason.toString()), e);
        }
    }

    private static OperationStepHandler atRuntime(OperationStepHandler step) {
        return (context, operation) -> {
            if (context.getProcessType().isServer()) {
                context.addStep(step, OperationContext.Stage.RUNTIME);
            }
        };
    }

    private static void answer(OperationContext context, @Nullable Object value) {
        ModelNode result = context.getResult();
        if (value instanceof String[] texts) {
            result.setEmptyList();
            Stream.of(texts).forEach(result::add);
        } else if (value instanceof Integer number) {
            result.set(number.intValue());
        } else if (value instanceof Long number) {
            result.set(number.longValue());
        } else if (value instanceof Double number) {
            result.set(number.doubleValue());
        } else if (value instanceof Boolean flag) {
            result.set(flag.booleanValue());
        } else if (value != null) {
            result.set(value.toString());
        }
    }

    static MBeanServer server() {
        return ManagementFactory.getPlatformMBeanServer();
    }
}
