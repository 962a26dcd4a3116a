package io.trunkline.broker;

import static io.trunkline.broker.Messages.event;
import static io.trunkline.broker.TestBroker.eventually;
import static io.trunkline.broker.TestBroker.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SubscriptionTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private static Attach member(String channel, String name, boolean durable, boolean shared) {
        return request(channel, "app")
                .withSubscription(new Attach.Membership(new Attach.SubscriptionName("app", name, durable), shared));
    }

    private static Attach durable(String name) {
        return member("news", name, true, false);
    }

    private static ObjectName nameOf(String subscription) throws JMException {
        return new ObjectName("trunkline:type=Subscription,channel=news,client=app,name=" + subscription);
    }

    private SubscriptionMXBean bean(String subscription) throws JMException {
        return JMX.newMXBeanProxy(broker.server, nameOf(subscription), SubscriptionMXBean.class);
    }

    @Test
    void aLinkThatOnlyResumesCreatesAndReplacesNothing() {
        broker.subscriber(durable("a"), 0).detach(false);
        broker.subscriber(member("other", "b", true, false), 0).detach(false);
        broker.publish("news", "kept");

        for (Attach outdated : List.of(member("weather", "a", true, false), member("other", "a", true, false))) {
            assertThat(broker.subscriber(outdated.with(Attach.Option.RESUMED), 0)
                            .error
                            .isDeleted())
                    .isTrue();
        }
        Attach picky = durable("a").withSelector(Selector.parse("price > 3"));
        assertThat(broker.subscriber(picky.with(Attach.Option.RESUMED), 0).error.condition())
                .isEqualTo("amqp:precondition-failed");
        assertThat(broker.catalog.find("weather")).isEmpty();
        broker.subscriber(durable("a"), 1).await(1);
    }

    @Test
    void anEventIsKeptOnceUntilTheLastSubscriptionHasConsumedIt() throws Exception {
        for (String name : List.of("a", "b", "c")) {
            broker.subscriber(durable(name), 0).detach(false);
        }
        broker.publish("news", "x".repeat(100_000), "two", "three");
        assertThat(broker.journal.usage().liveBytes()).isBetween(100_000L, 110_000L);
        TestSubscriber first = broker.subscriber(durable("a"), 3).await(3);
        first.settle(1, 1, Outcome.ACCEPTED);
        first.settle(2, 1, Outcome.FAILED);
        eventually().until(() -> bean("a").getBacklog() == 2);
        broker.restart();

        TestSubscriber resumed = broker.subscriber(durable("a"), 3).await(2).accepting();
        assertThat(resumed.ids()).containsExactly(1L, 3L);
        assertThat(resumed.deliveries()).extracting(Delivery::deliveryCount).containsExactly(1, 1);
        broker.subscriber(durable("b"), 3).accepting().await(3);
        assertThat(broker.store("news").diagnose()).contains("3 events wait for subscription 'c' of client 'app'");
        bean("c").unsubscribe();
        eventually().until(() -> broker.store("news").getDepth() == 0 && !broker.server.isRegistered(nameOf("c")));
        broker.crash();
        assertThat(broker.store("news").getSubscriptions()).isEqualTo(2);
        assertThat(broker.journal.usage().liveBytes()).isLessThan(1_000);
    }

    @Test
    void aSubscriptionTakesInOnlyWhatItSelects() throws Exception {
        Attach picky = durable("a").withSelector(Selector.parse("n > 1"));
        broker.subscriber(picky, 0).detach(false);
        broker.crash();
        broker.publish(
                "news", event("no", "n", 1), event("yes", "n", 2), event("bob's", "n", 3, Conventions.SUBJECTS, "bob"));
        eventually().until(() -> broker.store("news").getDepth() == 1);
        Attach found = broker.router
                .brokerServices()
                .orElseThrow()
                .findSubscription(picky.subscription().name(), picky.caller())
                .orElseThrow();
        assertThat(found.selector().text()).isEqualTo("n > 1");
        assertThat(broker.subscriber(found, 9).await(1).bodies()).containsExactly("yes");
    }

    @Test
    void anotherSelectorOrChannelReplacesASubscriptionThatIsNotInUse() throws Exception {
        TestSubscriber consumer = broker.subscriber(durable("a"), 0);
        broker.publish("news", "old");
        Attach moved = member("sport", "a", true, false);
        for (Attach rival : List.of(durable("a"), durable("a").withSelector(Selector.parse("n = 1")), moved)) {
            assertThat(broker.subscriber(rival, 0).error.condition()).isEqualTo("amqp:resource-locked");
        }
        consumer.detach(false);
        assertThat(broker.subscriber(member("news", "a", true, true), 0).error.condition())
                .isEqualTo("amqp:not-allowed");
        assertThat(broker.subscriber(moved, 0).error).isNull();
        assertThat(broker.server.isRegistered(nameOf("a"))).isFalse();
        assertThat(broker.store("news").getDepth()).isZero();
    }

    @Test
    void sharersTakeTurnsAndASubscriptionThatIsNotDurableEndsWithTheLast() {
        Attach sharing = member("news", "a", false, true);
        TestSubscriber one = broker.subscriber(sharing, 2);
        TestSubscriber other = broker.subscriber(sharing, 9);
        broker.store("news").getDepth();
        broker.publish("news", 1, 2, 3, 4);
        one.await(2).detach(false);
        assertThat(other.await(4).bodies()).containsExactlyInAnyOrder(1, 2, 3, 4);
        other.detach(false);
        eventually()
                .until(() -> broker.store("news").getSubscriptions() == 0
                        && broker.store("news").getDepth() == 0);
    }

    @Test
    void aSubscriptionCannotBeDeletedUnderItsConsumers() {
        Attach sharing = member("news", "a", true, true);
        TestSubscriber one = broker.subscriber(sharing, 0);
        TestSubscriber other = broker.subscriber(sharing, 0);
        assertThat(one.unsubscribe()).get().returns("amqp:resource-locked", LinkError::condition);
        assertThat(other.unsubscribe()).isEmpty();
        assertThat(broker.store("news").getSubscriptions()).isZero();
    }

    @Test
    void whatOneSubscriptionRejectsIsCopiedToTheDeadStoreAndStaysForOthers() throws Exception {
        broker.queue("dead");
        broker.channel("news", "dead=dead");
        List<TestSubscriber> consumers = Stream.of("a", "b", "c")
                .map(it -> broker.subscriber(durable(it), 1))
                .toList();
        broker.publish("news", "odd");
        consumers.subList(0, 2).forEach(it -> it.await(1).settle(0, 1, Outcome.REJECTED));
        eventually().until(() -> bean("a").getBacklog() + bean("b").getBacklog() == 0);
        broker.crash();
        assertThat(broker.store("dead").peek(9))
                .extracting(it -> it.annotations().get("x-opt-dead-subscription"))
                .containsExactlyInAnyOrder("a", "b");
        assertThat(List.of(bean("a").getBacklog(), bean("c").getBacklog())).containsExactly(0L, 1L);
    }

    @Test
    void aDurableBacklogIsNotHeldAgainstALiveSubscriberButAPassingOneIsBounded() {
        broker.subscriber(durable("a"), 0).detach(false);
        Message bulky = TestPublisher.message("x".repeat(10_000), false, 0);
        broker.publish("news", Collections.nCopies(500, bulky).toArray());
        TestSubscriber live = broker.subscriber("news", 0);
        TestSubscriber passing = broker.subscriber(member("news", "b", false, true), 0);
        broker.publish("news", Collections.nCopies(50, bulky).toArray());
        assertThat(live.grant(1_000).accepting().await(50).error).isNull();
        assertThat(passing.error).isNull();
        broker.publish("news", Collections.nCopies(400, bulky).toArray());
        eventually().until(() -> passing.error != null);
        assertThat(passing.error.description()).contains("events behind");
    }

    @Test
    void eventsThatAreBeingReadBackStayForAPlainSubscriber() {
        TestSubscriber durable = broker.subscriber(durable("a"), 99).accepting();
        TestSubscriber plain = broker.subscriber("news", 0);
        broker.publish("news", 1, 2, 3);
        durable.await(3).detach(false);
        Message large = TestPublisher.message("x".repeat(1 << 20), true, 0);
        broker.publish("news", Collections.nCopies(10, large).toArray());
        broker.journal.holdReads();
        plain.grant(3);
        broker.pass(0);
        broker.journal.release();
        plain.await(3).settle(0, 3, Outcome.FAILED);
        assertThat(plain.grant(3).await(6).bodies()).containsExactly(1, 2, 3, 1, 2, 3);
    }

    @Test
    void aTemporaryQueueServesOnlyItsOwnerAndLeavesNoTrace() throws IOException {
        BrokerServices.Temporary temporary = broker.router
                .brokerServices()
                .orElseThrow()
                .createTemporary(Attach.Wants.QUEUE, request("", "owner").caller())
                .join();
        String address = temporary.address();
        broker.publish(address, "reply");
        for (Caller other : List.of(new Caller("owner", "", "other", ""), new Caller("other", "", "owner", ""))) {
            assertThat(broker.subscriber(Attach.to(address, Attach.Wants.ANY, other), 1)
                            .error
                            .condition())
                    .isEqualTo("amqp:unauthorized-access");
        }
        assertThat(broker.subscriber(request(address, "owner"), 1).await(1).bodies())
                .containsExactly("reply");
        assertThat(broker.journal.usage().liveBytes()).isZero();
        temporary.delete();
        assertThat(broker.subscriber(request(address, "owner"), 1).error.condition())
                .isEqualTo("amqp:not-found");
        eventually().until(() -> broker.catalog.find(address).isEmpty());
    }

    private static Attach as(String user, String channel, boolean shared) {
        return TestBroker.request(channel, user)
                .withSubscription(new Attach.Membership(new Attach.SubscriptionName("shop", "own", true), shared));
    }

    @Test
    void anUnsharedSubscriptionBelongsToItsUser() {
        broker.subscriber(as(Caller.ANONYMOUS, "news", false), 0).detach(false);
        broker.subscriber(as("ann", "news", false), 0).detach(false);
        broker.publish("news", "for ann");
        for (Attach intruder :
                List.of(as("bob", "news", false), as("bob", "other", false), as(Caller.ANONYMOUS, "news", false))) {
            assertThat(broker.subscriber(intruder, 1).error.condition()).isEqualTo("amqp:unauthorized-access");
        }
        assertThat(broker.subscriber(as("ann", "news", false), 1).await(1).bodies())
                .containsExactly("for ann");
    }

    @Test
    void theFirstSharedConsumerGetsTheFirstEventAlsoOnATopicThatHasCarriedOne() {
        broker.subscriber(Attach.to("news", Attach.Wants.CHANNEL, Caller.inProcess("earlier")), 1)
                .accepting();
        broker.publish("news", "earlier");
        TestSubscriber first = broker.subscriber(as("ann", "news", true), 9);
        TestSubscriber second = broker.subscriber(as("ann", "news", true), 9);
        broker.publish("news", "1", "2");
        assertThat(first.await(1).bodies()).containsExactly("1");
        assertThat(second.await(1).bodies()).containsExactly("2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneThatIsNotDurableWaitsForAConsumerThatWasCutOff(boolean returnsFirst) throws IOException {
        broker.clustered = true;
        broker.restart();
        broker.pass(10_000);
        Attach request = TestBroker.request("t", "ann")
                .withSubscription(new Attach.Membership(new Attach.SubscriptionName("", "workers", false), true));
        TestSubscriber cutOff = broker.subscriber(request, 0);
        TestSubscriber leaving = broker.subscriber(request, 0);
        broker.publish("t", "1");

        cutOff.detach(EndCause.NODE);
        if (!returnsFirst) {
            leaving.detach(EndCause.CLIENT_REQUEST);
        }
        TestSubscriber back = broker.subscriber(request.with(Attach.Option.RESUMED), 1);

        assertThat(back.error).isNull();
        back.await(1).detach(EndCause.CLIENT_REQUEST);
        leaving.detach(EndCause.CLIENT_REQUEST);
        assertThat(broker.store("t").getSubscriptions()).isZero();
    }
}
