package io.trunkline.amqp.internal.incoming;

import io.trunkline.amqp.internal.link.DeferredStep;
import io.trunkline.amqpengine.spi.session.SessionEndpoint;
import java.util.HashMap;
import java.util.Map;

/**
 * What the links on which a client sends have in common within one session.
 *
 * @param update announces a larger window, if there is one
 */
public record IncomingSession(
        SessionEndpoint endpoint, IncomingWindow window, DeferredStep update, Map<String, UnsentMessages> outboxes) {
    public IncomingSession(SessionEndpoint endpoint, IncomingWindow window, DeferredStep update) {
        this(endpoint, window, update, new HashMap<>());
    }
}
