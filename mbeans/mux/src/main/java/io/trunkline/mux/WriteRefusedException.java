package io.trunkline.mux;

/** A write to an ordered service, a counter or a map was refused. It will never be applied, so it is safe to repeat. */
public final class WriteRefusedException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    /** The message gives the reason. */
    public WriteRefusedException(String message) {
        super(message);
    }

    /** A remote JMX client has none of our classes, and would lose the message with the exception. */
    private Object writeReplace() {
        return new IllegalStateException(getMessage());
    }
}
