package io.trunkline.kernel.internal.wiring;

import io.trunkline.coordination.ClusterSingleton;
import io.trunkline.coordination.SingletonService;
import io.trunkline.coordination.spi.NameRule;
import io.trunkline.kernel.spi.WiringException;
import io.trunkline.kernel.spi.descriptor.BeanSpec;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.management.DynamicMBean;

/**
 * How an MBean runs as a singleton.
 *
 * @param startsOnActivation whether its {@code start()} and {@code stop()} stand in for the methods of a {@link SingletonService}
 */
public record SingletonSpec(String name, boolean startsOnActivation) {
    /**
     * Reads the marks in the descriptor and on the class. A name in the descriptor wins.
     *
     * @param hasCoordination whether the class is given a {@code Coordination}, with which it can become a candidate by itself
     * @throws WiringException if the marks do not fit the class
     */
    static Optional<SingletonSpec> of(BeanSpec spec, Class<?> type, boolean hasCoordination) {
        ClusterSingleton annotation = type.getAnnotation(ClusterSingleton.class);
        boolean isService = SingletonService.class.isAssignableFrom(type);
        if (annotation == null && spec.singleton() == null) {
            if (isService && !hasCoordination) {
                throw new WiringException(type.getName()
                        + " implements SingletonService, but nothing would activate it; add @ClusterSingleton to the class,"
                        + " or <annotation>@ClusterSingleton</annotation> to its <mbean>");
            }
            return Optional.empty();
        }
        if (!isService && !canStartAndStop(type)) {
            throw new WiringException(type.getName()
                    + " is a singleton, but cannot be activated and deactivated; implement SingletonService,"
                    + " or give it a public start() and stop()");
        }
        String name = Stream.of(spec.singleton(), annotation == null ? null : annotation.value())
                .filter(Objects::nonNull)
                .filter(given -> !given.isEmpty())
                .findFirst()
                .orElse(spec.name().getCanonicalName());
        NameRule.problem(name).ifPresent(problem -> {
            throw new WiringException(
                    "the singleton's name " + problem + "; give another in @ClusterSingleton(\"...\")");
        });
        return Optional.of(new SingletonSpec(name, !isService));
    }

    private static boolean canStartAndStop(Class<?> type) {
        return DynamicMBean.class.isAssignableFrom(type)
                || Stream.of("start", "stop").allMatch(name -> Arrays.stream(type.getMethods())
                        .anyMatch(method -> method.getName().equals(name) && method.getParameterCount() == 0));
    }
}
