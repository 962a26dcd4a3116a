package io.trunkline.amqp.internal.transaction;

import io.trunkline.amqpengine.spi.session.SessionEndpoint;
import io.trunkline.messaging.spi.outcome.LinkError;

/** The link on which a transaction was declared. */
public interface ControlLink {
    SessionEndpoint session();

    /** Whether a discharge is under way. */
    boolean awaitsOutcomes();

    /** Whether the client lacks the outcome of a discharge that may have taken effect. */
    boolean leavesInDoubt();

    void close(LinkError error);
}
