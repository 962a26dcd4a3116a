package io.trunkline.kernel.spi;

/** A request that the kernel refused, leaving everything as it was. The message has one problem on each line. */
public final class DeploymentException extends Exception {
    private static final long serialVersionUID = 1L;

    public DeploymentException(String message) {
        super(message);
    }
}
