package io.trunkline.mux.spi;

import java.io.IOException;

/** A stack cannot connect, because its port is in use or cannot be bound. */
public final class StackPortException extends IOException {
    private static final long serialVersionUID = 1;

    public StackPortException(String message, Throwable cause) {
        super(message, cause);
    }
}
