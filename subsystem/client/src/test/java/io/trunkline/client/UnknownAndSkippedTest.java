package io.trunkline.client;

import static io.trunkline.client.Node.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.client.TrunklineException.Reason;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The client says so when it cannot tell what became of an event. */
class UnknownAndSkippedTest {
    @RegisterExtension
    final Node node = new Node();

    @Test
    void unknownOutcomeIsNoRefusalAndTheNextEventGetsANewLink() {
        var received = new AtomicInteger();
        node.bind("prices", (request, client) -> {
            var publisher = (Publisher) client;
            publisher.attached(new Publisher.Inlet() {
                @Override
                public void send(List<Message> messages) {
                    WriteOutcome outcome = received.getAndIncrement() == 0
                            ? WriteOutcome.unknown("the sync failed")
                            : WriteOutcome.ACCEPTED;
                    publisher.update(List.of(new Publisher.Receipt(1, 1, outcome)), 1);
                }

                @Override
                public void skip(int messages) {}

                @Override
                public void detach(EndCause cause) {}
            });
            publisher.update(List.of(), 1);
        });
        KeyedChannel prices = Node.prices(node.connect());
        Event event = Event.of(Map.of("symbol", "A"));

        assertFails(() -> prices.publish(event), Reason.OUTCOME_UNKNOWN, "unknown", "the sync failed");

        prices.publish(event);
        assertThat(received).hasValue(2);
    }

    @Test
    void eventThatCannotBeDecodedIsCountedAndReported() throws ClientException {
        var reports = new AtomicInteger();
        var mirror = new Mirror("prices", "symbol", null, Duration.ZERO, new ChannelListener() {
            @Override
            public void onUpdate(Update update) {}

            @Override
            public void onSkipped() {
                reports.incrementAndGet();
            }
        });
        var undecodable = (Delivery) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Delivery.class}, (proxy, method, arguments) -> {
                    throw new ClientException("no decoder for this type");
                });

        mirror.take(undecodable);

        assertThat(mirror.skipped.count()).isOne();
        assertThat(reports).hasValue(1);
    }
}
