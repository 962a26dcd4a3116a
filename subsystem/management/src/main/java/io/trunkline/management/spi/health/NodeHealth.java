package io.trunkline.management.spi.health;

/** Where a node is in its life, as {@code /health} reports it. */
public enum NodeHealth {
    STARTING,
    UP,
    STOPPING
}
