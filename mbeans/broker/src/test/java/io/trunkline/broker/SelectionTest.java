package io.trunkline.broker;

import static io.trunkline.broker.Messages.delayed;
import static io.trunkline.broker.Messages.event;
import static io.trunkline.broker.Messages.urgent;
import static io.trunkline.broker.TestBroker.eventually;
import static io.trunkline.broker.TestBroker.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.PublisherStamp;
import io.trunkline.messaging.spi.selector.Selector;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which event goes to whom, and when. */
class SelectionTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private static Message to(String users, Object body) {
        return event(body, Conventions.SUBJECTS, users);
    }

    private TestSubscriber selecting(String address, String selector, int credit) {
        return broker.subscriber(request(address, "picky").withSelector(Selector.parse(selector)), credit);
    }

    @Test
    void higherPrioritiesGoFirstAlsoAfterACrashAndAReturn() throws IOException {
        broker.publish("work", urgent("low", 0), event("usual"), urgent("high", 9), urgent("higher than JMS has", 200));
        broker.crash();
        TestSubscriber consumer = broker.subscriber("work", 3).await(3);
        consumer.settle(0, 3, Outcome.RELEASED);
        assertThat(consumer.grant(4).await(7).bodies().subList(3, 7))
                .containsExactly("high", "higher than JMS has", "usual", "low");
    }

    @Test
    void aDelayedEventWaitsWithoutHoldingUpOthersAlsoOverACrash() throws IOException {
        broker.publish("work", delayed("later", broker.clock.get() + 500), "now");
        broker.crash();
        TestSubscriber consumer = broker.subscriber("work", 10).await(1);
        broker.pass(499);
        assertThat(broker.store("work").diagnose()).contains("waits for the delivery time of 1 event");
        assertThat(consumer.bodies()).containsExactly("now");
        broker.pass(1);
        assertThat(consumer.await(2).bodies()).containsExactly("now", "later");
    }

    @Test
    void aTopicKeepsADelayedEventAloneForItsSubscribers() {
        TestSubscriber subscriber = broker.subscriber("news?after=0", 10).accepting();
        broker.publish("news", delayed("later", broker.clock.get() + 500), "one", "two");
        subscriber.await(2);
        eventually().untilAsserted(() -> {
            broker.pass(0);
            assertThat(broker.stored("news")).containsExactly("later");
        });
        broker.pass(500);
        assertThat(subscriber.await(3).bodies()).containsExactly("one", "two", "later");
        eventually().until(() -> broker.store("news").getDepth() == 0);
    }

    @Test
    void aSelectiveConsumerReadsABacklogOnDiskOnceAndBlocksNobody() throws IOException {
        int backlog = 6_000;
        broker.publish(
                "work",
                IntStream.range(0, backlog)
                        .mapToObj(i -> event(i, "n", i, "rare", i == 5_000))
                        .toArray());
        broker.restart();
        TestSubscriber picky = selecting("work", "rare", 100).await(1);
        for (int i = 1; i <= 10; i++) {
            broker.publish("work", event("new", "rare", true));
            picky.await(1 + i).settle(i, 1, Outcome.ACCEPTED);
        }
        picky.settle(0, 1, Outcome.RELEASED);
        assertThat(picky.await(12).bodies()).startsWith(5_000).endsWith(5_000);
        assertThat(broker.journal.entriesRead.get()).isBetween((long) backlog, backlog + 50L);
        assertThat(broker.subscriber("work", 2).await(2).bodies()).containsExactly(0, 1);
    }

    @Test
    void selectorsApplyToStoredEventsOfAChannelAndToBrowsers() throws IOException {
        broker.channel("news");
        for (String store : List.of("news", "work")) {
            broker.publish(
                    store, IntStream.range(0, 5).mapToObj(i -> event(i, "n", i)).toArray());
        }
        broker.restart();
        Attach browse = request("work", "browser").with(Attach.Option.BROWSE).withSelector(Selector.parse("n > 2"));
        assertThat(broker.subscriber(browse, 10).await(2).bodies()).containsExactly(3, 4);
        assertThat(selecting("news?after=0", "n = 1 OR n = 4", 10).await(2).bodies())
                .containsExactly(1, 4);
    }

    @Test
    void noLocalLeavesOutWhatTheSameContainerPublished() {
        broker.channel("news");
        TestSubscriber own = broker.subscriber(request("news", "publisher").with(Attach.Option.NO_LOCAL), 0);
        broker.publish("news", "mine");
        var other = new TestPublisher();
        broker.router.attach(request("news", "other"), other);
        other.send("theirs").awaitOutcomes(1);
        assertThat(own.grant(10).await(1).bodies()).containsExactly("theirs");
    }

    @ParameterizedTest
    @ValueSource(strings = {"work", "news?after=0"})
    void anAddressedEventReachesOnlyItsUsers(String address) throws IOException {
        broker.channel("news");
        String store = address.split("\\?")[0];
        broker.publish(store, to("ann, bob", "stored"), to("admin", "operator"), "all");
        broker.crash();
        assertThat(broker.stored(store)).containsExactly("operator", "all");
        TestSubscriber carl = broker.subscriber(request(address, "carl"), 10).await(1);
        TestSubscriber bob = broker.subscriber(request(address, "bob"), 10);
        broker.publish(store, to("bob", "live"), to("carl", "last"));
        assertThat(carl.await(2).bodies()).containsExactly("all", "last");
        eventually()
                .untilAsserted(
                        () -> assertThat(bob.bodies()).startsWith("stored").endsWith("live"));
        assertThat(bob.bodies()).doesNotContain("operator", "last");
    }

    @Test
    void aDeadEventKeepsItsSubjectsAndItsPublisher() throws IOException {
        broker.queue("dead");
        broker.queue("work", "dead=dead", "ttl=1s");
        broker.publish("work", Message.parse(to("ann", "secret").bytes(), new PublisherStamp("bob")), "open");
        broker.pass(1_000);
        eventually().until(() -> broker.store("dead").getDepth() == 2);
        broker.crash();
        assertThat(broker.stored("dead")).containsExactly("open");
        assertThat(broker.subscriber(request("dead", "carl"), 10).await(1).bodies())
                .containsExactly("open");
        Delivery secret = broker.subscriber(request("dead", "ann"), 10)
                .await(1)
                .deliveries()
                .get(0);
        assertThat(secret.message().stamp().user()).isEqualTo("bob");
    }

    @Test
    void subjectsThatNameNobodyAreRejected() {
        assertThat(broker.publisher("work")
                        .send(to(" , ", 1), event(2, Conventions.SUBJECTS, 7))
                        .awaitOutcomes(2)
                        .rejections())
                .hasSize(2)
                .allSatisfy(it -> assertThat(it).contains(Conventions.SUBJECTS));
    }
}
