package io.trunkline.router.internal.admin;

import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The address {@code $management}. Its one thread serves requests in order, so no lane waits for the core or the disk. */
public final class ManagementNode implements Destination, AutoCloseable {
    private static final int LINK_CREDIT = 8;
    private static final int MOST_REQUEST_BYTES = 64 << 10;

    /** Requests that wait, or whose replies do. Those to be refused count apart, so they never crowd a manager out. */
    private static final int MOST_PENDING = 128;

    private static final System.Logger LOG = System.getLogger(ManagementNode.class.getName());

    private final Routing routing;
    private final Semaphore managersRoom = new Semaphore(MOST_PENDING);
    private final Semaphore refusalsRoom = new Semaphore(MOST_PENDING);
    private final ThreadPoolExecutor worker = new ThreadPoolExecutor(
            0,
            1,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            DaemonThreads.named("trunkline-router-management", ManagementNode.class));

    public ManagementNode(Routing routing) {
        this.routing = routing;
    }

    @Override
    public void attach(Attach request, Client client) {
        if (client instanceof Publisher publisher) {
            publisher.attached(new Requests(publisher, request.caller()));
            publisher.settled(List.of(), LINK_CREDIT);
        } else {
            client.closed(LinkError.notAllowed(
                    Routing.MANAGEMENT + " only takes requests; receive its replies at their reply-to address"));
        }
    }

    @Override
    public void close() {
        worker.shutdown();
    }

    private static void noteLoss(Caller caller, WriteOutcome reply) {
        if (!reply.isAccepted()) {
            LOG.log(
                    Level.WARNING,
                    () -> "A management reply may not have reached user '" + caller.user() + "': "
                            + reply.error().condition());
        }
    }

    /** One link's requests. Each one's credit comes back when its reply has gone. */
    private final class Requests implements Publisher.Inlet {
        private final Publisher publisher;
        private final Caller caller;
        private final AtomicLong numbers = new AtomicLong();

        Requests(Publisher publisher, Caller caller) {
            this.publisher = publisher;
            this.caller = caller;
        }

        @Override
        public void send(List<Message> messages) {
            messages.forEach(message -> admit(numbers.getAndIncrement(), message));
        }

        private Optional<LinkError> refusal() {
            return routing.runtime().guard().rules().refusal(caller, Right.MANAGE, Routing.MANAGEMENT);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // However a reply ends, its room and credit come back.
        private void admit(long number, Message message) {
            Semaphore room = refusal().isEmpty() ? managersRoom : refusalsRoom;
            if (message.size() > MOST_REQUEST_BYTES) {
                String size = "the request has " + message.size() + " bytes, and may have " + MOST_REQUEST_BYTES;
                settle(number, LinkError.overLimit(size), 1);
            } else if (!room.tryAcquire()) {
                settle(number, LinkError.overLimit(MOST_PENDING + " requests are pending; send it again later"), 1);
            } else {
                try {
                    worker.execute(() -> serve(number, message).whenComplete((sent, failure) -> {
                        room.release();
                        publisher.settled(List.of(), 1);
                    }));
                } catch (RejectedExecutionException e) {
                    publisher.closed(LinkError.stopped("the router is stopping"));
                }
            }
        }

        /** Completes when the reply has gone, or has been given up. */
        private CompletableFuture<?> serve(long number, Message message) {
            try {
                ManagementReply reply = refusal()
                        .map(error -> ManagementReply.failure(ManagementReply.Status.FORBIDDEN, error.description()))
                        .orElseGet(() -> ManagementRequest.answer(message, caller, routing.entities()));
                if (message.field(Message.Field.REPLY_TO) instanceof String replyTo) {
                    CompletableFuture<Void> sent = routing.send(replyTo, caller, reply.to(message))
                            .thenAccept(outcome -> noteLoss(caller, outcome));
                    settle(number, null, 0);
                    return sent;
                }
                settle(number, reply.asRejection(), 0);
            } catch (IllegalArgumentException e) {
                settle(number, LinkError.invalid(String.valueOf(e.getMessage())), 0);
            } catch (RuntimeException e) {
                LOG.log(Level.ERROR, "A management request failed", e);
                settle(number, LinkError.internal("an internal error, which is in the node's log"), 0);
            }
            return CompletableFuture.completedFuture(true);
        }

        private void settle(long number, @Nullable LinkError rejection, int credit) {
            publisher.settled(List.of(Settlement.of(number, 1, rejection)), credit);
        }

        @Override
        public void skip(int messages) {
            publisher.settled(List.of(), messages);
        }

        @Override
        public void detach(EndCause cause) {}
    }
}
