package io.trunkline.amqp.internal;

import io.trunkline.messaging.internal.link.LinkError;

/** An attach asks for something that cannot be given. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    private final String condition;

    Refusal(LinkError error) {
        super(error.description(), null, false, false);
        condition = error.condition();
    }

    static Refusal unsupported(String feature) {
        return new Refusal(new LinkError("amqp:not-implemented", feature + " are not supported"));
    }

    LinkError error() {
        return new LinkError(condition, String.valueOf(getMessage()));
    }
}
