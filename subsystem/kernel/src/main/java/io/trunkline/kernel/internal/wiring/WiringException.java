package io.trunkline.kernel.internal.wiring;

/** A descriptor entry that does not fit its class. Whoever catches it adds the place. */
final class WiringException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    WiringException(String message) {
        super(message);
    }

    WiringException(String message, Throwable cause) {
        super(message, cause);
    }
}
