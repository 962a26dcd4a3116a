package io.trunkline.kernel.internal.wiring;

import java.lang.annotation.Annotation;
import javax.management.ObjectName;

/** One kind of thing that {@code @Inject} can ask for. {@link Injections} lists the kinds. */
interface ResourceKind {
    /**
     * How one injection point is filled.
     *
     * @param provider the MBean that the value comes from, and so a dependency
     * @param supply called before each {@code create()}
     * @param pinsProvider whether the value may keep the provider's classes loaded
     */
    record Binding(ObjectName provider, ValueSupplier supply, boolean pinsProvider) {}

    /** The qualifier that selects this kind. */
    Class<? extends Annotation> qualifier();

    /** Shows a user how to ask for this kind. */
    String usage();

    /** Binds a point that carries this kind's qualifier, or throws a {@code WiringException}. */
    Binding bind(InjectionPoint point);
}
