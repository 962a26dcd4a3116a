package io.trunkline.broker;

import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.messaging.spi.link.Attach;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The log tells of what is dropped, and of nothing that is kept. */
class DropLoggingTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private final List<String> lines = new CopyOnWriteArrayList<>();
    private final List<Logger> loggers = Stream.of("runtime.DropLog", "channel.SlowSubscriberLimit", "StoreShutdown")
            .map(name -> Logger.getLogger("io.trunkline.broker.internal.store." + name))
            .toList();

    @BeforeEach
    void listen() {
        for (Logger logger : loggers) {
            logger.setLevel(Level.INFO);
            logger.setFilter(line -> !lines.add(line.getMessage()));
        }
    }

    @AfterEach
    void stopListening() {
        for (Logger logger : loggers) {
            logger.setLevel(null);
            logger.setFilter(null);
        }
    }

    @Test
    void aSubscriberThatIsClosedForItsBacklogIsLogged() {
        TestSubscriber stalled = broker.subscriber("t?after=0", 0);
        for (int i = 0; i < 40; i++) {
            broker.publish("t", TestPublisher.message(new byte[128 << 10], false, 0));
        }

        eventually().until(() -> stalled.error != null);
        assertThat(lines).anyMatch(line -> line.contains("channel 't' closes a subscriber"));
    }

    @Test
    void messagesThatWaitForRoomWhenTheirStoreClosesAreLogged() {
        StoreMXBean queue = broker.queue("q", "capacity=1");
        List<TestPublisher> publishers = List.of(broker.publisher("q"), broker.publisher("q"));
        eventually().until(() -> publishers.stream().allMatch(it -> it.credit() == 1));
        publishers.forEach(it -> it.send("1").detach());
        assertThat(queue.getPublishers()).isZero();

        broker.catalog.delete(Kind.QUEUE, "q");

        assertThat(lines).anyMatch(line -> line.contains("queue 'q' closes with 1 messages"));
    }

    @Test
    void aLeaderThatHandsOverHasDroppedNothing() throws IOException {
        broker.clustered = true;
        broker.restart();
        var shared = new Attach.Membership(new Attach.SubscriptionName("", "workers", false), true);
        broker.subscriber(TestBroker.request("t", "ann").withSubscription(shared), 0);
        broker.publish("t", "1");
        broker.pass(10_000);

        broker.restart();

        assertThat(lines).isEmpty();
    }
}
