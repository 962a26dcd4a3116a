package io.trunkline.kernel.internal.lifecycle;

/** How far up an MBean is, or may go. */
public enum LifecycleLevel {
    DOWN,
    CREATED,
    STARTED
}
