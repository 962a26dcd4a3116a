package io.trunkline.mux.jmx;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import javax.management.DescriptorKey;

/** An operation that changes nothing. Its impact is {@code INFO}: the read-only role may call it, and it is not audited. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface ReadOnly {
    /** Becomes the field {@code readOnly} of the operation's descriptor. */
    @DescriptorKey("readOnly")
    boolean value() default true;
}
