package io.trunkline.amqp.internal.connection;

import io.trunkline.amqp.internal.incoming.CoordinatorLink;
import io.trunkline.amqp.internal.incoming.IncomingLink;
import io.trunkline.amqp.internal.incoming.IncomingSession;
import io.trunkline.amqp.internal.incoming.PublisherLink;
import io.trunkline.amqp.internal.incoming.RelayLink;
import io.trunkline.amqp.internal.link.AmqpLink;
import io.trunkline.amqp.internal.outgoing.OutgoingSession;
import io.trunkline.amqp.internal.outgoing.SubscriberLink;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Role;

/** Makes the kind of link that an attach frame asks for. */
record LinkFactory(IncomingLink.Context inbound, SubscriberLink.Context subscribers) {
    AmqpLink create(Attach request, int handle, IncomingSession incoming, OutgoingSession outgoing) {
        if (request.getRole() == Role.RECEIVER) {
            return new SubscriberLink(subscribers, outgoing, handle, request);
        }
        Object terminus = request.getTarget();
        if (terminus instanceof Coordinator) {
            return new CoordinatorLink(inbound, incoming, handle, request);
        }
        return terminus instanceof Target target && target.getAddress() == null && !target.isDynamic()
                ? new RelayLink(inbound, incoming, handle, request)
                : new PublisherLink(inbound, incoming, handle, request);
    }
}
