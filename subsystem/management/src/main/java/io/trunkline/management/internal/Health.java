package io.trunkline.management.internal;

/** Where a node is in its life, as {@code /health} reports it. */
public enum Health {
    STARTING,
    UP,
    STOPPING
}
