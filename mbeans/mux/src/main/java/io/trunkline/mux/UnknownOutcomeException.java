package io.trunkline.mux;

/** A write to an ordered service, a counter or a map has no known outcome. It may have been applied, or may still be, at most once. */
public final class UnknownOutcomeException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    /** The message gives the reason. */
    public UnknownOutcomeException(String message) {
        super(message);
    }

    /** A remote JMX client has none of our classes, and would lose the message with the exception. */
    private Object writeReplace() {
        return new IllegalStateException(getMessage());
    }
}
