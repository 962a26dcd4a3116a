package io.trunkline.kernel.spi;

/** A descriptor entry that does not fit its class. Whoever catches it adds the place. */
public final class WiringException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public WiringException(String message) {
        super(message);
    }

    public WiringException(String message, Throwable cause) {
        super(message, cause);
    }
}
