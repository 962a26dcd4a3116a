package io.trunkline.kernel.internal.wiring;

import org.jspecify.annotations.Nullable;

/** Produces one value for an MBean, once its dependencies have been created. */
@FunctionalInterface
interface ValueSupplier {
    @Nullable
    Object get(BeanContext context) throws Exception;
}
