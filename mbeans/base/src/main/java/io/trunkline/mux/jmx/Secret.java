package io.trunkline.mux.jmx;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import javax.management.DescriptorKey;

/**
 * A parameter, or an attribute's setter, whose value stays out of the audit log. On an operation that is {@link ReadOnly},
 * it says that the result is not for the user {@code monitor}.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.PARAMETER})
public @interface Secret {
    /** Becomes the field {@code secret} of the member's descriptor. */
    @DescriptorKey("secret")
    boolean value() default true;
}
