package io.trunkline.amqp.internal.connector;

import static io.trunkline.amqp.internal.connector.Ends.message;
import static io.trunkline.amqp.internal.connector.Ends.outcomes;
import static io.trunkline.amqp.internal.connector.Ends.to;
import static io.trunkline.amqp.internal.connector.Far.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.amqp.internal.connector.Ends.Receiving;
import io.trunkline.amqp.internal.connector.Ends.Sending;
import io.trunkline.broker.Broker;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.network.ExternalBroker;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.router.Router;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Links through a connector to our own listener. */
class CarriedLinkTest {
    private final Far far = new Far();
    private final Far.Script script = far.script("q");
    private final Router near = new Router();
    private ExternalBroker broker;

    @BeforeEach
    void createRouter() {
        near.create();
        connect();
    }

    private void connect() {
        broker = BrokerConnector.start(
                near.runtime(), new ExternalBroker.Settings("far", "127.0.0.1", far.port(), "", ""));
        eventually(() -> assertThat(broker.status().state()).isEqualTo(ExternalBroker.State.CONNECTED));
    }

    private void restartFar(Runnable change) {
        broker.close();
        far.listener.stop();
        change.run();
        far.listener.start();
        connect();
    }

    @AfterEach
    void everythingIsGivenBack() {
        try (far) {
            broker.close();
            eventually(() -> {
                assertThat(broker.status().state()).isEqualTo(ExternalBroker.State.CLOSED);
                assertThat(broker.status().links()).isZero();
                assertThat(near.getMemoryUsedBytes()).isZero();
                assertThat(far.listener.getConnectionCount()).isZero();
            });
            assertThat(far.listener.getLastFailure()).isEmpty();
        } finally {
            near.destroy();
        }
    }

    private Sending sender(int credit) {
        var sender = new Sending(broker, to("q"));
        sender.inlet();
        script.publisher().update(List.of(), credit);
        eventually(() -> assertThat(sender.credit).hasValue(credit));
        return sender;
    }

    @Test
    void aPublisherGetsTheBrokersCreditAndOutcomes() {
        Sending sender = sender(3);
        byte[] large = new byte[3 << 20];
        new Random(1).nextBytes(large);
        sender.inlet().send(List.of(message("a"), message(large), message("c")));
        eventually(() -> assertThat(script.messages).hasSize(3));
        script.publisher()
                .update(
                        List.of(
                                new Receipt(2, 1, WriteOutcome.ACCEPTED),
                                new Receipt(1, 0, WriteOutcome.refused(LinkError.overLimit("full")))),
                        5);

        eventually(() -> assertThat(sender.credit).hasValue(8));
        assertThat(script.messages).map(it -> MessageContent.of(it).body()).containsExactly("a", large, "c");
        assertThat(outcomes(sender.settlements)).containsExactly(Outcome.ACCEPTED, Outcome.ACCEPTED, Outcome.REJECTED);
        assertThat(sender.settlements)
                .last()
                .extracting(Settlement::reason)
                .isEqualTo("amqp:resource-limit-exceeded: full");
        assertThat(broker.status().links()).isOne();
    }

    @Test
    void whatTheBrokerCannotTakeIsRejectedAndCostsNoCredit() {
        restartFar(() -> far.listener.setMaxMessageBytes(1000));
        Sending sender = sender(3);
        Message secret = MessageContent.encode("s", Map.of("trunkline_subjects", "bob"), false, 0);
        sender.inlet().send(List.of(message(new byte[1000]), secret, message("fits")));
        eventually(() -> assertThat(script.messages).hasSize(1));
        script.publisher().update(List.of(new Receipt(1, 1, WriteOutcome.ACCEPTED)), 0);

        eventually(() -> assertThat(outcomes(sender.settlements))
                .containsExactly(Outcome.REJECTED, Outcome.REJECTED, Outcome.ACCEPTED));
        eventually(() -> assertThat(sender.credit).hasValue(5));
    }

    @Test
    void whatAPublisherSentBeforeLeavingStillArrives() {
        Sending sender = sender(2);
        sender.inlet().send(List.of(message(new byte[1 << 20]), message("last")));
        sender.inlet().detach(EndCause.CLIENT_REQUEST);
        eventually(() -> assertThat(script.messages).hasSize(2));
        assertThat(script.ends).isEmpty();

        script.publisher().update(List.of(new Receipt(2, 1, WriteOutcome.ACCEPTED)), 0);
        eventually(() -> assertThat(far.listener.getSessionCount()).isZero());
        assertThat(script.ends).containsExactly("left");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSendInDoubtGetsNoOutcomeAndItsLinkEndsAsUnknown(boolean connectionEnds) {
        Sending sender = sender(2);
        sender.inlet().send(List.of(message("a"), message("b")));
        eventually(() -> assertThat(script.messages).hasSize(2));

        script.publisher().update(List.of(new Receipt(1, 1, WriteOutcome.ACCEPTED)), 0);
        if (connectionEnds) {
            eventually(() -> assertThat(sender.settlements).hasSize(1));
            far.listener.stop();
        } else {
            script.publisher().update(List.of(new Receipt(1, 0, WriteOutcome.unknown("the sync failed"))), 0);
        }

        assertThat(sender.error().description()).containsOnlyOnce("the outcome is unknown");
        assertThat(outcomes(sender.settlements)).containsExactly(Outcome.ACCEPTED);
    }

    @Test
    void whatTheBrokerRefusesAfterThePublisherHasLeftIsCounted() {
        Sending sender = sender(1);
        sender.inlet().send(List.of(message("a")));
        sender.inlet().detach(EndCause.CLIENT_REQUEST);
        eventually(() -> assertThat(script.messages).hasSize(1));
        eventually(() -> assertThat(broker.status().links()).isZero());

        script.publisher().update(List.of(new Receipt(1, 0, WriteOutcome.refused(LinkError.overLimit("full")))), 0);

        eventually(() -> assertThat(broker.status().droppedMessages()).isOne());
    }

    @Test
    void settlementsAreSyncedOnlyWhileTheLinkLasts() throws Exception {
        var receiver = new Receiving(broker, to("q"));
        Subscriber.Outlet outlet = receiver.outlet();
        outlet.flow(1, false);
        script.deliver(1, message("m"));
        receiver.take();

        receiver.outlet().settle(List.of(Settlement.of(0, 1, null)));
        assertThat(outlet.syncSettlements().get(20, TimeUnit.SECONDS)).isEqualTo(WriteOutcome.ACCEPTED);
        eventually(() -> assertThat(script.settlements).hasSize(1));

        far.listener.stop();
        receiver.error();
        assertThat(outlet.syncSettlements().get(20, TimeUnit.SECONDS).kind()).isEqualTo(WriteOutcome.Kind.UNKNOWN);
    }

    @Test
    void aSubscribersCreditDrainAndOutcomesReachTheBroker() throws InterruptedException {
        var receiver = new Receiving(broker, to("q"));
        receiver.outlet().flow(10, false);
        eventually(() -> assertThat(script.flow).isEqualTo("10"));
        script.deliver(6, message("m"));
        List<Settlement> settlements = new ArrayList<>();
        for (Outcome outcome : EnumSet.complementOf(EnumSet.of(Outcome.INTERRUPTED))) {
            assertThat(receiver.take().eventId()).isEqualTo(settlements.size() + 1);
            settlements.add(
                    new Settlement(settlements.size(), 1, outcome, outcome == Outcome.REJECTED ? "app:bad: no" : null));
        }
        receiver.outlet().settle(List.copyOf(settlements));
        eventually(() -> assertThat(script.settlements).isEqualTo(settlements));

        receiver.outlet().flow(10, true);
        eventually(() -> assertThat(script.flow).isEqualTo("10 drain"));
        script.deliver(1, message("m"));
        assertThat(receiver.drains).isEmpty();
        script.subscriber().drained(10);
        eventually(() -> assertThat(receiver.drains).containsExactly(10L));
        assertThat(receiver.deliveries).hasSize(1);

        receiver.outlet().flow(9, false);
        eventually(() -> assertThat(script.flow).isEqualTo("9"));
    }

    @ParameterizedTest
    @EnumSource
    void whatNeverReachedTheConsumerIsReleased(EndCause cause) {
        var receiver = new Receiving(broker, to("q"));
        receiver.outlet().flow(3, false);
        script.deliver(3, message("m"));
        eventually(() -> assertThat(receiver.deliveries).hasSize(3));
        receiver.outlet().detach(cause, 1);

        eventually(() -> assertThat(script.ends).containsExactly(cause == EndCause.CLIENT_LOST ? "lost" : "left"));
        assertThat(script.settlements).containsExactly(new Settlement(1, 2, Outcome.RELEASED, null));
    }

    @Test
    void aStalledSubscriberHoldsLittleAndStallsNoOther() throws InterruptedException {
        Message message = message(new byte[100_000]);
        var stalled = new Receiving(broker, to("q"));
        stalled.outlet().flow(400, false);
        script.deliver(400, message);
        eventually(() -> assertThat(stalled.deliveries).hasSize(11));

        Far.Script other = far.script("other");
        var live = new Receiving(broker, to("other"));
        live.outlet().flow(400, false);
        other.deliver(400, message);
        for (int i = 0; i < 400; i++) {
            live.outlet().written(live.take().message().size());
        }
        assertThat(stalled.deliveries).hasSize(11);
        eventually(() -> assertThat(near.getMemoryUsedBytes()).isBetween(1L << 20, 6L << 20));

        for (int i = 0; i < 400; i++) {
            stalled.outlet().written(stalled.take().message().size());
        }
        eventually(() -> assertThat(near.getMemoryUsedBytes()).isZero());
    }

    private static Attach.Membership membership(String container, String name, boolean durable, boolean shared) {
        return new Attach.Membership(new Attach.SubscriptionName(container, name, durable), shared);
    }

    @Test
    void aDurableSubscriptionOutlastsItsLinkUntilItIsUnsubscribed(@TempDir Path data) throws Exception {
        var stores = new Broker(far.router);
        stores.setDataDirectory(data.toString());
        stores.create();
        stores.start();
        try {
            Attach request = to("news").withSubscription(membership("shop", "mine", true, false));
            var name = new Attach.SubscriptionName("trunkline/far", "shop:mine", true);
            BrokerServices services = far.router.brokerServices().orElseThrow();
            Subscriber.Outlet first = new Receiving(broker, request).outlet();
            assertThat(new Receiving(broker, request).error().condition()).isEqualTo("amqp:resource-locked");
            first.detach(EndCause.CLIENT_REQUEST);
            eventually(() -> assertThat(far.listener.getSessionCount()).isZero());
            assertThat(services.findSubscription(name, request.caller())).isPresent();

            Subscriber.Outlet second = new Receiving(broker, request).outlet();
            second.detach(EndCause.CLIENT_REQUEST);
            assertThat(second.unsubscribe().get(20, TimeUnit.SECONDS)).isEmpty();
            assertThat(services.findSubscription(name, request.caller())).isEmpty();
        } finally {
            stores.stop();
            stores.destroy();
        }
    }

    static Stream<Attach> requests() {
        Attach channel = Attach.to("q", Attach.Wants.CHANNEL, to("q").caller());
        return Stream.of(
                Attach.to("q", Attach.Wants.QUEUE, channel.caller()).with(Attach.Option.BROWSE),
                channel.withStart(StartPosition.afterId(0))
                        .with(Attach.Option.DELTA)
                        .with(Attach.Option.MARKER),
                channel.withStart(StartPosition.afterId(41)).with(Attach.Option.CONFLATE),
                channel.withStart(StartPosition.fromTime(1_700_000_000_000L)),
                channel.withSelector(Selector.parse("colour = 'red'")).with(Attach.Option.NO_LOCAL),
                channel.withSubscription(membership("", "all", false, true)),
                channel.withStart(StartPosition.LAST),
                channel.withStart(StartPosition.NEXT));
    }

    @ParameterizedTest
    @MethodSource("requests")
    void theBrokerIsAskedWhatTheClientAsked(Attach request) {
        new Receiving(broker, request).outlet();
        assertThat(script.attaches.get(0))
                .usingRecursiveComparison()
                .ignoringFields("caller")
                .withEqualsForType((Selector a, Selector b) -> a.text().equals(b.text()), Selector.class)
                .isEqualTo(request);
    }

    @Test
    void theBrokersErrorsPassThrough() {
        assertThat(new Sending(broker, to("missing")).error().condition()).isEqualTo("amqp:not-found");
        assertThat(new Receiving(broker, to("missing")).error().description()).contains("'missing'");

        var receiver = new Receiving(broker, to("q"));
        receiver.outlet();
        script.client.closed(LinkError.deleted("queue 'q' was deleted"));
        assertThat(receiver.error()).isEqualTo(LinkError.deleted("queue 'q' was deleted"));
        eventually(() -> assertThat(far.listener.getSessionCount()).isZero());
    }

    @Test
    void linksPastTheBrokersSessionsAreRefusedAndTheOthersStay() {
        restartFar(() -> far.listener.setMaxSessionsPerConnection(1));
        var first = new Receiving(broker, to("q"));
        assertThat(new Sending(broker, to("q")).error().description()).contains("channel-max");

        first.outlet().detach(EndCause.CLIENT_REQUEST);
        eventually(() -> assertThat(far.listener.getSessionCount()).isZero());
        eventually(() -> new Receiving(broker, to("q")).outlet());
    }
}
