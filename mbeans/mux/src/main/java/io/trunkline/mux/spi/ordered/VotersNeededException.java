package io.trunkline.mux.spi.ordered;

/** Something was asked for that needs voters, and this node knows of none. A kernel lets the deployment wait for them. */
public final class VotersNeededException extends IllegalStateException {
    /** The way out, as the end of a sentence. */
    public static final String ADVICE = "start the nodes with --voters; one voter is enough";

    private static final long serialVersionUID = 1L;

    /** The {@code subject} names what was asked for. */
    public VotersNeededException(String subject) {
        super(subject + " needs a node that knows of voters; " + ADVICE);
    }

    /** A remote JMX client has none of our classes, and would lose the message with the exception. */
    private Object writeReplace() {
        return new IllegalStateException(getMessage());
    }
}
