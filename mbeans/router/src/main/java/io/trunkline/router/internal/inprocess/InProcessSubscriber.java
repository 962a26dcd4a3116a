package io.trunkline.router.internal.inprocess;

import io.trunkline.messaging.spi.address.Routing.Registration;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Outlet;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Consumes for code in the node, on that code's executor. */
public final class InProcessSubscriber implements Subscriber, Registration {
    private static final System.Logger LOG = System.getLogger(InProcessSubscriber.class.getName());
    private static final int PREFETCH = 32;

    private final Executor executor;
    private final Consumer<Message> receiver;
    private @Nullable Outlet outlet;
    private boolean ended;
    private long delivered;
    private long finished;

    public InProcessSubscriber(Executor executor, Consumer<Message> receiver) {
        this.executor = executor;
        this.receiver = receiver;
    }

    @Override
    public synchronized void attached(Outlet given) {
        if (ended) {
            given.detach(EndCause.CLIENT_REQUEST, 0);
        } else {
            outlet = given;
            given.flow(PREFETCH, false);
        }
    }

    @Override
    public void deliver(List<Delivery> deliveries) {
        for (Delivery delivery : deliveries) {
            long number = delivered++;
            try {
                executor.execute(() -> receive(number, delivery.message()));
            } catch (RejectedExecutionException e) {
                finish(new Settlement(number, 1, Outcome.RELEASED, null), delivery.message());
            }
        }
    }

    private void receive(long number, Message message) {
        try {
            receiver.accept(message);
            finish(new Settlement(number, 1, Outcome.ACCEPTED, null), message);
        } catch (RuntimeException e) {
            LOG.log(Level.DEBUG, "an in-process subscriber has rejected a message", e);
            String reason = LinkError.invalid(String.valueOf(e.getMessage())).asReason();
            finish(new Settlement(number, 1, Outcome.REJECTED, reason), message);
        }
    }

    private synchronized void finish(Settlement settlement, Message message) {
        if (outlet != null) {
            outlet.written(message.size());
            outlet.settle(new ArrayList<>(List.of(settlement)));
            outlet.flow(++finished + PREFETCH, false);
        }
    }

    @Override
    public void drained(long limit) {}

    @Override
    public synchronized void closed(LinkError error) {
        outlet = null;
        LOG.log(Level.DEBUG, "an in-process subscription has ended: " + error.description());
    }

    @Override
    public synchronized void close() {
        ended = true;
        if (outlet != null) {
            outlet.detach(EndCause.CLIENT_REQUEST);
            outlet = null;
        }
    }
}
