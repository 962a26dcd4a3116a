package io.trunkline.amqp.internal.connector;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.router.Router;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** A node that plays the outside broker, and can come back on the same port. */
final class Far implements AutoCloseable {
    final Router router = new Router();
    final AmqpListener listener = new AmqpListener(router);

    Far() {
        router.create();
        listener.setPort(0);
        listener.start();
        listener.setPort(listener.getBoundPort());
    }

    int port() {
        return listener.getPort();
    }

    /** An address whose links do only what the test tells them. */
    Script script(String address) {
        var script = new Script();
        router.bind(address, script);
        return script;
    }

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(20))
                .untilAsserted(assertion);
    }

    @Override
    public void close() {
        listener.stop();
        router.destroy();
    }

    /** Keeps what the newest link has asked for. */
    static final class Script implements Destination, Publisher.Inlet, Subscriber.Outlet {
        final List<Attach> attaches = new CopyOnWriteArrayList<>();
        final BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        final List<Settlement> settlements = new CopyOnWriteArrayList<>();
        final List<String> ends = new CopyOnWriteArrayList<>();
        final AtomicLong written = new AtomicLong();
        volatile Client client;
        volatile String flow = "";

        @Override
        public void attach(Attach request, Client attaching) {
            client = attaching;
            attaches.add(request);
            if (attaching instanceof Subscriber subscriber) {
                subscriber.attached(this);
            } else {
                publisher().attached(this);
            }
        }

        Publisher publisher() {
            return (Publisher) client;
        }

        Subscriber subscriber() {
            return (Subscriber) client;
        }

        void deliver(int count, Message message) {
            subscriber()
                    .deliver(IntStream.rangeClosed(1, count)
                            .mapToObj(id -> new Delivery(id, 0, 0, 0, message))
                            .toList());
        }

        @Override
        public void flow(long limit, boolean drain) {
            flow = limit + (drain ? " drain" : "");
        }

        @Override
        public void send(List<Message> sent) {
            messages.addAll(sent);
        }

        @Override
        public void settle(List<Settlement> more) {
            settlements.addAll(more);
        }

        @Override
        public void skip(int count) {}

        @Override
        public void written(long bytes) {
            written.addAndGet(bytes);
        }

        @Override
        public void detach(EndCause cause, long firstUnsent) {
            boolean lost = cause == EndCause.CLIENT_LOST;
            ends.add(lost ? "lost" : "left");
        }

        @Override
        public void detach(EndCause cause) {
            ends.add("left");
        }
    }
}
