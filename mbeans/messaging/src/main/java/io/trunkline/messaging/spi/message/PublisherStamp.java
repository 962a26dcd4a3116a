package io.trunkline.messaging.spi.message;

import io.trunkline.security.spi.Caller;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The annotation that names a message's publisher, encoded once for all that a user sends. */
public final class PublisherStamp {
    public static final PublisherStamp ANONYMOUS = new PublisherStamp(Caller.ANONYMOUS);
    public static final PublisherStamp NODE = new PublisherStamp(Caller.NODE);

    private final String user;

    /** Its key and value. */
    final byte[] entry;

    // Most deliveries' heads differ from these in the event id alone, which comes just before the entry.
    private volatile byte @Nullable [] plainHead;
    private volatile byte @Nullable [] durableHead;

    public PublisherStamp(String user) {
        this.user = user;
        entry = new AmqpWriter().symbol(Message.PUBLISHER).string(user).toBytes();
    }

    byte[] usualHead(Message message, long eventId) {
        byte[] pattern = message.isDurable() ? durableHead : plainHead;
        if (pattern == null) {
            pattern = message.composeHead(eventId, 0, 0);
            if (message.isDurable()) {
                durableHead = pattern;
            } else {
                plainHead = pattern;
            }
        }
        byte[] head = pattern.clone();
        ByteBuffer.wrap(head).putLong(head.length - entry.length - Long.BYTES, eventId);
        return head;
    }

    public String user() {
        return user;
    }
}
