package io.trunkline.mux.internal.runtime.serialization;

import org.jgroups.Message;

/** A message has arrived whose payload cannot be read. */
public final class UnreadableMessageException extends Exception {
    private static final long serialVersionUID = 1L;

    /** The message as far as it was read: its addresses and headers. */
    public final transient Message head;

    UnreadableMessageException(Message head, Throwable cause) {
        super("a message from " + head.getSrc() + " cannot be read: " + cause, cause);
        this.head = head;
    }
}
