package io.trunkline.messaging.spi.network;

/** A listener cannot open its port. */
public final class ListenerPortException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    private final String problem;

    /** @param problem names the address, the port and the reason */
    public ListenerPortException(String problem) {
        super(advise(problem, "the node's port offset"));
        this.problem = problem;
    }

    /** The message, for a host that has a name of its own for the port offset. */
    public String describe(String portOffsetOption) {
        return advise(problem, portOffsetOption);
    }

    private static String advise(String problem, String portOffset) {
        return problem + "; free the port, or change Port or " + portOffset;
    }
}
