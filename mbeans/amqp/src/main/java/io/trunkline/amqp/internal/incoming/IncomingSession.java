package io.trunkline.amqp.internal.incoming;

import io.trunkline.amqp.internal.link.DeferredStep;
import io.trunkline.amqpengine.spi.session.SessionEndpoint;
import java.util.HashMap;
import java.util.Map;

/** What the links on which a client sends have in common within one session. */
public final class IncomingSession {
    final SessionEndpoint endpoint;
    final Map<String, UnsentMessages> outboxes = new HashMap<>();
    private final IncomingWindow window;
    private final DeferredStep update;

    /** The step announces a larger window, if there is one. */
    public IncomingSession(SessionEndpoint endpoint, IncomingWindow window, DeferredStep update) {
        this.endpoint = endpoint;
        this.window = window;
        this.update = update;
    }

    /** Counts a message against the window until it has its outcome. */
    void hold(long bytes) {
        window.hold(bytes);
    }

    void free(long bytes) {
        window.hold(-bytes);
        change();
    }

    void change() {
        update.request();
    }
}
