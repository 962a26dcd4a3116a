package io.trunkline.amqp.internal.connector;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The near ends of links, which keep what they are told. */
final class Ends {
    private Ends() {}

    static Attach to(String address) {
        return Attach.to(address, Attach.Wants.ANY, new Caller("ann", "", "shop", "a test"));
    }

    static Message message(Object body) {
        return MessageContent.encode(body, Map.of(), false, 0);
    }

    /** One for each number, in their order. */
    static List<Outcome> outcomes(List<Settlement> settlements) {
        return settlements.stream()
                .sorted(Comparator.comparingLong(Settlement::first))
                .flatMap(run -> Stream.generate(run::outcome).limit(run.count()))
                .toList();
    }

    private static <T> T awaited(CompletableFuture<T> future) {
        return future.orTimeout(20, TimeUnit.SECONDS).join();
    }

    static final class Sending implements Publisher {
        final List<Settlement> settlements = new CopyOnWriteArrayList<>();
        final AtomicInteger credit = new AtomicInteger();
        private final CompletableFuture<Inlet> inlet = new CompletableFuture<>();
        private final CompletableFuture<LinkError> error = new CompletableFuture<>();

        Sending(Destination broker, Attach request) {
            broker.attach(request, this);
        }

        Inlet inlet() {
            return awaited(inlet);
        }

        LinkError error() {
            return awaited(error);
        }

        @Override
        public void attached(Inlet given) {
            inlet.complete(given);
        }

        @Override
        public void update(List<Receipt> receipts, int moreCredit) {
            throw new AssertionError("a broker's outcomes come as settlements");
        }

        @Override
        public void settled(List<Settlement> more, int moreCredit) {
            settlements.addAll(more);
            credit.addAndGet(moreCredit);
        }

        @Override
        public void closed(LinkError given) {
            error.complete(given);
        }
    }

    static final class Receiving implements Subscriber {
        final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
        final List<Long> drains = new CopyOnWriteArrayList<>();
        private final CompletableFuture<Outlet> outlet = new CompletableFuture<>();
        private final CompletableFuture<LinkError> error = new CompletableFuture<>();

        Receiving(Destination broker, Attach request) {
            broker.attach(request, this);
        }

        Outlet outlet() {
            return awaited(outlet.applyToEither(
                    error.thenApply(refusal -> {
                        throw new AssertionError(refusal);
                    }),
                    given -> given));
        }

        LinkError error() {
            return awaited(error);
        }

        Delivery take() throws InterruptedException {
            return requireNonNull(deliveries.poll(20, TimeUnit.SECONDS), "no delivery came");
        }

        @Override
        public void attached(Outlet given) {
            outlet.complete(given);
        }

        @Override
        public void deliver(List<Delivery> more) {
            deliveries.addAll(more);
        }

        @Override
        public void drained(long limit) {
            drains.add(limit);
        }

        @Override
        public void closed(LinkError given) {
            error.complete(given);
        }
    }
}
