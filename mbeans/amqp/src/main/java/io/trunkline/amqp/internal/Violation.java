package io.trunkline.amqp.internal;

import io.trunkline.messaging.internal.link.LinkError;
import org.apache.qpid.protonj2.types.Symbol;

/** A client has broken the protocol or passed a limit, which ends its connection. */
final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String condition;

    Violation(Symbol condition, String description) {
        super(description, null, false, false);
        this.condition = condition.toString();
    }

    LinkError error() {
        return new LinkError(condition, String.valueOf(getMessage()));
    }
}
