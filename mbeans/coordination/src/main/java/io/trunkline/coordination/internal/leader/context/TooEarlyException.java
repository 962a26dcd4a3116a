package io.trunkline.coordination.internal.leader.context;

/** The leader cannot answer an operator until the nodes have told it more. */
public final class TooEarlyException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    public TooEarlyException(String reason) {
        super(reason + "; try again in a few seconds");
    }
}
