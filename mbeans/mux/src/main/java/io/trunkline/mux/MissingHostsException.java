package io.trunkline.mux;

/**
 * A multicast was refused, and will never be delivered. The service's spool is full of updates for hosts that are out of
 * reach, and this side has no majority. The message names those hosts. A spool that cannot be written counts as full.
 */
public final class MissingHostsException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    /** Creates the exception. */
    public MissingHostsException(String message) {
        super(message);
    }
}
