package io.trunkline.mux.internal.xml;

/** An expression that has no value or is malformed. The message names it; the caller adds the place. */
public final class ExpansionException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ExpansionException(String message) {
        super(message);
    }
}
