package io.trunkline.kernel.internal.wiring;

import java.lang.annotation.Annotation;
import java.util.List;
import java.util.Optional;

/**
 * A field or parameter that asks for a value.
 *
 * @param label how messages name it
 * @param type what it can hold
 * @param annotations its own, and for a setter's parameter also the setter's
 */
record InjectionPoint(String label, Class<?> type, List<Annotation> annotations) {
    <A extends Annotation> Optional<A> qualifier(Class<A> qualifier) {
        return annotations.stream()
                .filter(qualifier::isInstance)
                .map(qualifier::cast)
                .findFirst();
    }
}
