package io.trunkline.amqp.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.PublisherStamp;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.security.spi.Caller;
import java.util.UUID;

/** Who a connection's client is, in the forms that its links and messages need. */
final class Identity {
    private static final int SHOWN_CONTAINER_CHARS = 100;

    private final Caller caller;
    private final PublisherStamp stamp;
    private final String givenName;

    Identity(String user, String givenName, String container, boolean soleConnection, String host, String peer) {
        boolean anonymous = user.equals(Caller.ANONYMOUS);
        String shown = container.substring(0, Math.min(container.length(), SHOWN_CONTAINER_CHARS));
        String description = shown + " at " + peer + (anonymous ? "" : " as " + user);
        // Its variant bit keeps it from being 0.
        long connectionId = UUID.randomUUID().getLeastSignificantBits();
        caller = new Caller(
                user, host, container, description.replaceAll("\\p{Cntrl}", "?"), connectionId, soleConnection);
        stamp = anonymous ? PublisherStamp.ANONYMOUS : new PublisherStamp(user);
        this.givenName = givenName;
    }

    Caller caller() {
        return caller;
    }

    PublisherStamp stamp() {
        return stamp;
    }

    /**
     * Some clients write an empty user-id for none. One that a node without users has admitted as anonymous may state the
     * name that it gave, while that is nobody's.
     */
    boolean isForgedIn(Message message, AccessGuard guard) {
        Object field = message.field(Message.Field.USER_ID);
        Object stated = field instanceof byte[] bytes ? new String(bytes, UTF_8) : field;
        if (stated == null || stated.equals("") || stated.equals(caller.user())) {
            return false;
        }
        return !stated.equals(givenName) || guard.rules().knows(givenName);
    }
}
