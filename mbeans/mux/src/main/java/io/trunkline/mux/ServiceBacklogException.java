package io.trunkline.mux;

/** A send that must not wait found the service's receivers too far behind. The message was not sent. */
public final class ServiceBacklogException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    /** Creates the exception. */
    public ServiceBacklogException(String message) {
        super(message);
    }
}
