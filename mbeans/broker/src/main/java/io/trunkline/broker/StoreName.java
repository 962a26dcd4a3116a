package io.trunkline.broker;

import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says which store an {@code @Inject} point of type {@link EventChannel} or {@link EventQueue} receives, and makes the
 * MBean depend on the broker.
 */
@Qualifier
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD, ElementType.PARAMETER})
public @interface StoreName {
    /** The store's name, with / between folders. */
    String value();
}
