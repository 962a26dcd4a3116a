package io.trunkline.client;

import io.trunkline.client.TrunklineException.Reason;
import io.trunkline.client.internal.AttachedLink;
import io.trunkline.client.internal.ClientContext;
import io.trunkline.client.internal.Deadline;
import io.trunkline.client.internal.Failures;
import io.trunkline.client.internal.Feed;
import io.trunkline.client.internal.Outbox;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.exceptions.ClientException;

/**
 * Sends requests and waits for their responses.
 *
 * <pre>{@code
 * server.respond("quotes/requests", "quotes/responses", request -> Event.of(Map.of("price", 101.5)));
 * Event quote = client.requester("quotes/requests", "quotes/responses")
 *         .request(Event.of(Map.of("symbol", "ACME")), Duration.ofSeconds(5));
 * }</pre>
 *
 * <p>A request carries a random correlation id, the response channel as its reply-to, and the timeout as its TTL. It is
 * sent once, and times out if its response comes while the requester is disconnected. With 10,000 requests unanswered,
 * a further one waits, and then fails as {@code UNAVAILABLE}.
 *
 * <p>A requester gets all responses to its user, and drops those that it is not waiting for. Anonymous clients are all
 * one user, so they can read each other's responses.
 */
public final class Requester implements AutoCloseable {
    private static final int MOST_PENDING = 10_000;

    private final ClientContext context;
    private final String requests;
    private final String responses;
    private final Outbox outbox;
    private final Map<String, CompletableFuture<Event>> pending = new ConcurrentHashMap<>();
    private final Semaphore room = new Semaphore(MOST_PENDING);
    private final Feed feed;

    Requester(ClientContext context, String requests, String responses) {
        this.context = context;
        this.requests = requests;
        this.responses = responses;
        outbox = context.outbox(requests, false);
        outbox.open();
        var skipped = new SkippedEvents(responses);
        feed = Feed.ofChannel(context, responses, "", new Feed.Reader() {
            @Override
            public void take(Delivery delivery) throws ClientException {
                Message<?> message = skipped.decode(delivery);
                if (message != null) {
                    match(message);
                }
            }

            @Override
            public void ended() {
                pending.values().forEach(response -> response.completeExceptionally(unanswered("before the close")));
            }
        });
    }

    /**
     * Returns the first response. The request is sent once, and expires in its store when the time is up.
     *
     * @throws TrunklineException if the request is refused, the responder fails, or no response comes in time
     */
    public Event request(Event request, Duration timeout) {
        return Failures.join(send(request, timeout));
    }

    /** As {@link #request}, but waits only until the request is sent. All failures go to the future. */
    public CompletableFuture<Event> requestAsync(Event request, Duration timeout) {
        return context.handOut(() -> send(request, timeout));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every end of the sending reaches the response.
    private CompletableFuture<Event> send(Event request, Duration timeout) {
        var deadline = new Deadline(Arguments.duration("the timeout", timeout), feed::isStopped);
        if (!deadline.until(room::tryAcquire)) {
            return CompletableFuture.failedFuture(
                    unavailable("none of " + MOST_PENDING + " requests was answered " + deadline.ending()));
        }
        String id = UUID.randomUUID().toString();
        var response = new CompletableFuture<Event>();
        pending.put(id, response);
        CompletableFuture<Event> cleared = response.whenComplete((event, failure) -> {
            pending.remove(id);
            room.release();
        });
        outbox.send(link -> write(request, id, link, deadline), deadline).exceptionally(failure -> {
            // A request whose outcome is unknown may yet be answered.
            if (!(failure.getCause() instanceof TrunklineException e && e.reason() == Reason.OUTCOME_UNKNOWN)) {
                response.completeExceptionally(failure);
            }
            return null;
        });
        expire(response, deadline);
        return cleared;
    }

    private Message<?> write(Event request, String id, AttachedLink<?> link, Deadline deadline) {
        // A response that came before we were listening would be lost.
        if (feed.isStopped() || !feed.isAttachedBeside(link)) {
            TrunklineException cause = feed.lastFailure();
            throw unavailable(
                    feed.isStopped()
                            ? "the requester is closed"
                            : "not subscribed to '" + responses + "'"
                                    + (cause == null ? "" : "; " + cause.getMessage()));
        }
        long millis = Math.max(1, TimeUnit.NANOSECONDS.toMillis(deadline.leftNanos()));
        return Messages.edit(
                Messages.of(request),
                message -> message.correlationId(id).replyTo(responses).timeToLive(millis));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void expire(CompletableFuture<Event> response, Deadline deadline) {
        Runnable giveUp = () -> response.completeExceptionally(unanswered(deadline.ending()));
        try {
            Future<?> timer = context.timer().schedule(giveUp, deadline.leftNanos(), TimeUnit.NANOSECONDS);
            response.whenComplete((event, failure) -> timer.cancel(false));
        } catch (RejectedExecutionException clientIsClosed) {
            giveUp.run();
        }
    }

    private void match(Message<?> message) throws ClientException {
        CompletableFuture<Event> response = pending.get(String.valueOf(message.correlationId()));
        if (response == null) {
            return;
        }
        Event event = Messages.read(message);
        if (Responder.FAILURE.equals(message.subject())) {
            response.completeExceptionally(new TrunklineException(
                    Reason.RESPONDER_FAILED, "the responder of '" + requests + "' failed: " + event.text(), null));
        } else {
            response.complete(event);
        }
    }

    private TrunklineException unanswered(String ending) {
        return new TrunklineException(
                Reason.TIMED_OUT,
                "no response on '%s' to a request on '%s' %s".formatted(responses, requests, ending),
                null);
    }

    private TrunklineException unavailable(String why) {
        return new TrunklineException(Reason.UNAVAILABLE, "cannot send a request to '" + requests + "': " + why, null);
    }

    /** Fails the requests that are still waiting. */
    @Override
    public void close() {
        feed.close();
    }
}
