package io.trunkline.router.internal.wire;

/** Another router has broken the protocol or a limit, which ends the connection. */
public final class RouterProtocolException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public RouterProtocolException(String what) {
        super(what);
    }
}
