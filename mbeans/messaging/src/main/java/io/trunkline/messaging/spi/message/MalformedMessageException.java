package io.trunkline.messaging.spi.message;

/** Bytes that are no AMQP message, or one past a limit. The text says what is wrong, and where. */
public final class MalformedMessageException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    MalformedMessageException(String problem, int offset) {
        super("the message is malformed at byte " + offset + ": " + problem);
    }
}
