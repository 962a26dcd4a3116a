package io.trunkline.base.spi.xml;

/** An expression that has no value or is malformed. The message names it; the caller adds the place. */
public final class ExpansionException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean unset;

    ExpansionException(String message, boolean unset) {
        super(message);
        this.unset = unset;
    }

    /** Whether the text is well-formed, and only lacks the value of a property. */
    public boolean isUnset() {
        return unset;
    }
}
