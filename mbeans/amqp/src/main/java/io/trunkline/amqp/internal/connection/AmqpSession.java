package io.trunkline.amqp.internal.connection;

import io.trunkline.amqp.internal.incoming.IncomingLink;
import io.trunkline.amqp.internal.incoming.IncomingSession;
import io.trunkline.amqp.internal.incoming.IncomingWindow;
import io.trunkline.amqp.internal.link.AmqpLink;
import io.trunkline.amqp.internal.link.DeferredStep;
import io.trunkline.amqp.internal.outgoing.OutgoingSession;
import io.trunkline.amqp.internal.outgoing.SubscriberLink;
import io.trunkline.amqp.internal.transaction.ConnectionTransactions;
import io.trunkline.amqp.internal.transaction.OpenTransaction;
import io.trunkline.amqpengine.spi.frame.AmqpFrameWriter;
import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import io.trunkline.amqpengine.spi.session.SessionEndpoint;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SessionError;
import org.apache.qpid.protonj2.types.transport.Transfer;

/** A session that a client has begun. It passes each frame to the link that the frame's handle names. */
final class AmqpSession {
    final SessionEndpoint endpoint;
    final OutgoingSession outgoing;

    private final IncomingWindow window;
    private final IncomingSession incoming;
    private final DeferredStep update;
    private final LinkFactory factory;
    private final int mostLinks;
    private final Map<Integer, AmqpLink> links = new HashMap<>();

    AmqpSession(
            AmqpFrameWriter output,
            IncomingWindow window,
            Queue<DeferredStep> updates,
            ConnectionTransactions transactions,
            MemoryBudget memory,
            LinkFactory factory,
            int mostLinks) {
        this.window = window;
        this.factory = factory;
        this.mostLinks = mostLinks;
        endpoint = new SessionEndpoint(output, window::room);
        update = new DeferredStep(updates, this::endBatch);
        incoming = new IncomingSession(endpoint, window, update);
        outgoing = new OutgoingSession(endpoint, transactions, memory, update);
    }

    void begin(int clientChannel, Begin request, int ourChannel) {
        endpoint.begun(request);
        endpoint.writeBegin(
                ourChannel, new Begin().setRemoteChannel(clientChannel).setHandleMax(mostLinks - 1));
    }

    void attach(Attach request) {
        if (request.getHandle() >= mostLinks) {
            throw new ProtocolViolation(
                    ConnectionError.FRAMING_ERROR,
                    "handle " + request.getHandle() + " is past the limit of " + mostLinks + " links in a session");
        }
        if (links.containsKey((int) request.getHandle())) {
            throw new ProtocolViolation(
                    SessionError.HANDLE_IN_USE, "handle " + request.getHandle() + " has a link already");
        }
        if (request.getRole() == Role.SENDER && !request.hasInitialDeliveryCount()) {
            throw new ProtocolViolation(
                    AmqpError.INVALID_FIELD, "a sender's attach must have an initial-delivery-count");
        }
        AmqpLink link = factory.create(request, endpoint.takeHandle(), incoming, outgoing);
        links.put((int) request.getHandle(), link);
        link.open(request);
    }

    void detach(Detach request) {
        AmqpLink link = link(request.getHandle());
        link.detached(request);
        links.remove((int) request.getHandle());
    }

    void flow(Flow flow) {
        endpoint.flow(flow);
        if (flow.hasHandle()) {
            link(flow.getHandle()).flow(flow);
        } else if (flow.getEcho()) {
            endpoint.writeFlow(new Flow());
        }
        outgoing.unblock();
    }

    boolean transfer(Transfer transfer, byte[] payload) {
        if (endpoint.incomingWindow() == 0) {
            throw violation(SessionError.WINDOW_VIOLATION, "a transfer came while the session's window was shut");
        }
        if (!(link(transfer.getHandle()) instanceof IncomingLink link)) {
            throw new ProtocolViolation(
                    AmqpError.NOT_ALLOWED, "a transfer came on a link on which the client receives");
        }
        if (!link.transfer(transfer, payload)) {
            return false;
        }
        endpoint.transferReceived();
        window.received(payload.length);
        update.request();
        return true;
    }

    private AmqpLink link(long handle) {
        AmqpLink link = links.get((int) handle);
        if (link == null) {
            throw violation(SessionError.UNATTACHED_HANDLE, "handle " + handle + " has no link");
        }
        return link;
    }

    /** The specification ends the session with such an error. The connection follows. */
    private ProtocolViolation violation(Symbol condition, String description) {
        endpoint.write(new End().setError(endpoint.writer().condition(condition.toString(), description, null)));
        return new ProtocolViolation(condition, description);
    }

    private void endBatch() {
        outgoing.charge();
        if (!endpoint.isEnded() && window.room() > 2L * endpoint.incomingWindow()) {
            endpoint.writeFlow(new Flow());
        }
    }

    void checkRights() {
        links.values().forEach(AmqpLink::checkRight);
    }

    boolean hasPartialMessageIn(OpenTransaction transaction) {
        return links.values().stream()
                .anyMatch(link -> link instanceof IncomingLink inbound && inbound.hasPartialMessageIn(transaction));
    }

    boolean consumes() {
        return links.values().stream().anyMatch(SubscriberLink.class::isInstance);
    }

    void dropPartialMessages() {
        for (AmqpLink link : links.values()) {
            if (link instanceof IncomingLink publisher) {
                publisher.dropPartialMessage();
            }
        }
    }

    /** It is called again if it throws. */
    void end(EndCause cause) {
        endpoint.markEnded();
        outgoing.end(cause);
        links.values().forEach(link -> link.forget(cause));
        links.clear();
        outgoing.charge();
    }
}
