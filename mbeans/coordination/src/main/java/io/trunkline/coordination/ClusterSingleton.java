package io.trunkline.coordination;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes an MBean a singleton: it is deployed on every node, and active on one. A class that implements {@link SingletonService} is
 * started everywhere, and then activated on one node. Any other class is created everywhere, and its {@code start()} and {@code
 * stop()} are the activation and the deactivation. The deployment waits until its node knows of voters.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface ClusterSingleton {
    /** The singleton's name. The default is the MBean's canonical ObjectName. */
    String value() default "";
}
