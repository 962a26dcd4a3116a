package io.trunkline.mux;

import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says which {@link MuxChannel} an {@code @Inject} point receives, and makes the MBean depend on the factory. The
 * channel arrives unconnected: set its receiver in {@code create()} and connect it in {@code start()}.
 */
@Qualifier
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD, ElementType.PARAMETER})
public @interface Multiplexed {
    /** The stack to share. */
    String stack() default "tcp";

    /** The service id, which is the same on every node that runs the service. */
    String id();

    /** Whether the service has state, which is then pushed to it when it joins. */
    boolean state() default false;

    /** The ObjectName of the factory. */
    String factory() default "jgroups.mux:name=Multiplexer";
}
