package io.trunkline.mux.internal.runtime;

import org.jgroups.Message;

/** A message has arrived whose payload cannot be read. */
final class UnreadableMessageException extends Exception {
    private static final long serialVersionUID = 1L;

    /** The message as far as it was read: its addresses and headers. */
    final transient Message head;

    UnreadableMessageException(Message head, Throwable cause) {
        super("a message from " + head.getSrc() + " cannot be read: " + cause, cause);
        this.head = head;
    }
}
