package io.trunkline.coordination;

import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says which {@link FencedLock}, {@link ClusterCounter} or {@link ClusterMap} an {@code @Inject} point receives. A point of type
 * {@link Coordination} needs no name, and opens them at run time. The deployment waits until its node knows of voters.
 *
 * <pre>
 * &#64;Inject &#64;Coordinated("invoices") FencedLock lock;
 * &#64;Inject &#64;Coordinated("invoices") ClusterCounter numbers;</pre>
 */
@Qualifier
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD, ElementType.PARAMETER})
public @interface Coordinated {
    /** The name, which means the same on every node. Each type has its own names. */
    String value() default "";
}
