package io.trunkline.kernel.spi;

/** Where a deployment stands. */
public enum DeploymentState {
    /** All its MBeans run. */
    STARTED,
    /** It starts by itself once what it waits for is there. */
    WAITING,
    /** It cannot be read or loaded, or one of its MBeans failed. */
    FAILED,
    /** An operator stopped it, or one of its MBeans. */
    STOPPED
}
