package io.trunkline.client;

import static java.util.Objects.requireNonNull;

import io.trunkline.client.TrunklineException.Reason;
import io.trunkline.client.internal.ClientContext;
import io.trunkline.client.internal.Failures;
import io.trunkline.client.internal.Feed;
import io.trunkline.client.internal.Outbox;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.exceptions.ClientException;

/**
 * Addresses each response to the user that the node stamped on the request. It ignores the request's reply-to, which
 * would let a requester publish anywhere with the responder's rights.
 */
record Responder(String requests, Outbox responses, RequestHandler handler) implements Feed.Reader {
    /** The subject of a response whose body says why there is no answer. */
    static final String FAILURE = "error";

    /** Responses expire, so that a channel which keeps its events does not fill with them. */
    private static final long RESPONSE_TTL_MILLIS = 60_000;

    @Override
    public void take(Delivery delivery) throws ClientException {
        Object id;
        Event request;
        try {
            Message<?> message = delivery.message();
            id = message.correlationId() != null ? message.correlationId() : message.messageId();
            request = Messages.read(message);
        } catch (ClientException | RuntimeException e) {
            reject(delivery, "it cannot be decoded: " + e.getMessage());
            return;
        }
        if (id == null || request.publisher().isEmpty()) {
            reject(delivery, id == null ? "it has no correlation id or message id" : "it names no publisher");
            return;
        }
        Message<?> response = answer(request)
                .correlationId(id)
                .timeToLive(RESPONSE_TTL_MILLIS)
                .property(Messages.SUBJECTS, request.publisher().get());
        try {
            Failures.join(responses.send(response));
            delivery.accept();
        } catch (TrunklineException e) {
            if (e.reason() != Reason.REFUSED) {
                throw e;
            }
            reject(delivery, "its response was refused: " + e.getMessage());
        }
    }

    private Message<?> answer(Event request) throws ClientException {
        try {
            return Messages.of(requireNonNull(handler.respond(request), "the handler returned null"));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ClientException("the handler was interrupted", e);
        } catch (Exception | AssertionError e) {
            ClientContext.LOG.log(Level.WARNING, "The handler of '" + requests + "' threw", e);
            return Messages.of(Map.of(), Objects.requireNonNullElse(e.getMessage(), e.toString()))
                    .subject(FAILURE);
        }
    }

    private void reject(Delivery delivery, String why) throws ClientException {
        ClientContext.LOG.log(Level.WARNING, "Rejected a request on ''{0}'': {1}", requests, why);
        delivery.reject("amqp:precondition-failed", why);
    }
}
