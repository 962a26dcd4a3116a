package io.trunkline.amqp.jms;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Unshared durable subscriptions (8.3.3). */
class DurableTest extends JmsCase {
    private Connection client;

    /** On a new connection with the test's client id. */
    private Session reconnect(int mode) throws JMSException {
        if (client != null) {
            client.close();
        }
        client = connect(clientId());
        return client.createSession(mode);
    }

    private Session reconnect() throws JMSException {
        return reconnect(AUTO_ACKNOWLEDGE);
    }

    @Test
    void itKeepsWhatIsPublishedFromItsCreationOn() throws JMSException {
        send(topic, "before");
        Session own = reconnect();
        own.createDurableSubscriber(topic, "s").close();
        send(topic, "a", "b");
        try (MessageConsumer consumer = own.createDurableConsumer(topic, "s")) {
            assertNext(consumer, "a");
        }
        client.close();
        session.createProducer(topic).send(text(session, "c"), NON_PERSISTENT, 4, 0);
        MessageConsumer consumer = reconnect().createDurableConsumer(topic, "s");
        assertDelivery(1, consumer, "b", "c");
        assertOnly(consumer, topic);
    }

    @Test
    void aNameBelongsToItsClientAndEachSubscriptionHasItsOwnCopy() throws JMSException {
        Session own = reconnect();
        Session other = connect(clientId() + "-other").createSession();
        List<MessageConsumer> consumers = List.of(
                own.createDurableConsumer(topic, "s"),
                own.createDurableConsumer(topic, "a b,c=*:\"ü\"." + "x".repeat(128)),
                other.createDurableConsumer(topic, "s"),
                session.createConsumer(topic));
        send(topic, "a", "b");
        sendSentinel(topic);
        for (MessageConsumer consumer : consumers) {
            assertThat(untilSentinel(consumer)).containsExactly("a", "b");
        }
    }

    @Test
    void aPlainSubscriberDoesNotSeeItsBacklog() throws JMSException {
        reconnect().createDurableConsumer(topic, "s").close();
        send(topic, "a");
        assertOnly(session.createConsumer(topic), topic);
    }

    @Test
    void whatIsNotAcknowledgedComesAgain() throws Exception {
        MessageConsumer consumer = reconnect(CLIENT_ACKNOWLEDGE).createDurableConsumer(topic, "s");
        send(topic, "a", "b", "c");
        assertNext(consumer, "a").acknowledge();
        assertNext(consumer, "b");
        consumer = reconnect().createDurableConsumer(topic, "s");
        assertDelivery(2, consumer, "b");
        assertDelivery(1, consumer, "c");
    }

    @Test
    void aLostConnectionKeepsIt() throws Exception {
        try (var cable = new Cable(provider.port())) {
            MessageConsumer consumer = connectTo(url(cable.port()), clientId())
                    .createSession(CLIENT_ACKNOWLEDGE)
                    .createDurableConsumer(topic, "s");
            send(topic, "a");
            assertNext(consumer, "a");
        }
        send(topic, "b");
        eventually(() -> assertThatCode(this::reconnect).doesNotThrowAnyException());
        assertOnly(client.createSession().createDurableConsumer(topic, "s"), topic, "a", "b");
    }

    @Test
    void itsSelectorAndPositionSurviveARestart() throws Exception {
        String selector = "text <> 'unwanted'" + OR_SENTINEL;
        Session own = reconnect();
        own.createDurableConsumer(topic, "idle").close();
        own.createDurableConsumer(topic, "ended").close();
        MessageConsumer consumer = own.createDurableConsumer(topic, "s", selector, false);
        send(topic, "a", "unwanted", "b");
        assertNext(consumer, "a");
        own.unsubscribe("ended");
        client.close();
        restart();
        send(topic, "unwanted", "c");
        Session back = reconnect();
        assertOnly(back.createDurableConsumer(topic, "s", selector, false), topic, "b", "c");
        assertNext(back.createDurableConsumer(topic, "idle"), "a", "unwanted", "b", "unwanted", "c");
        assertThatThrownBy(() -> back.unsubscribe("ended")).isInstanceOf(InvalidDestinationException.class);
    }

    @Test
    void unsubscribingDiscardsItsBacklog() throws JMSException {
        reconnect().createDurableConsumer(topic, "s", "text = 'a'", true).close();
        send(topic, "a");
        Session own = reconnect();
        own.unsubscribe("s");
        assertThatThrownBy(() -> own.unsubscribe("s")).isInstanceOf(InvalidDestinationException.class);
        send(topic, "a");
        assertOnly(own.createDurableConsumer(topic, "s"), topic);
    }

    @Test
    void onlyItsClientCanUnsubscribeAndOnlyWhenItIsIdle() throws JMSException {
        Session own = reconnect();
        MessageConsumer consumer = own.createDurableConsumer(topic, "s");
        assertThatThrownBy(() -> client.createSession().createDurableConsumer(topic, "s"))
                .isInstanceOf(JMSException.class);
        assertThatThrownBy(() -> own.unsubscribe("s")).isInstanceOf(JMSException.class);
        consumer.close();
        send(topic, "a");
        Session other = connect(clientId() + "-other").createSession();
        assertThatThrownBy(() -> other.unsubscribe("s")).isInstanceOf(InvalidDestinationException.class);
        assertThatThrownBy(() -> session.unsubscribe("s")).isInstanceOf(InvalidDestinationException.class);
        assertNext(own.createDurableConsumer(topic, "s"), "a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"topic", "selector", "noLocal"})
    void aChangeStartsItAfresh(String changed) throws JMSException {
        Session own = reconnect();
        own.createDurableConsumer(topic, "s").close();
        send(topic, "old");
        Topic now = changed.equals("topic") ? session.createTopic(name + "-other") : topic;
        String selector = changed.equals("selector") ? "text IS NOT NULL" + OR_SENTINEL : null;
        try (MessageConsumer consumer = own.createDurableConsumer(now, "s", selector, changed.equals("noLocal"))) {
            send(now, "new");
            assertOnly(consumer, now, "new");
        }
        send(topic, "old");
        assertOnly(own.createDurableConsumer(topic, "s"), topic);
    }

    @Test
    void noLocalHidesWhatAnyConnectionWithItsClientIdPublishes() throws Exception {
        Session own = reconnect();
        own.createDurableConsumer(topic, "s", null, true).close();
        send(own, topic, "local");
        send(topic, "a");
        send(reconnect(), topic, "local again");
        client.close();
        restart();
        send(reconnect(), topic, "local after a restart");
        send(topic, "b");
        assertOnly(reconnect().createDurableConsumer(topic, "s", null, true), topic, "a", "b");
    }

    @Test
    void theSimplifiedApiSubscribesAndUnsubscribes() {
        JMSContext jms = context(AUTO_ACKNOWLEDGE, clientId());
        jms.createDurableConsumer(topic, "s").close();
        jms.createProducer().send(topic, "a");
        try (JMSConsumer consumer = jms.createDurableConsumer(topic, "s")) {
            assertThat(consumer.receiveBody(String.class, WAIT_MILLIS)).isEqualTo("a");
        }
        jms.unsubscribe("s");
        assertThatThrownBy(() -> jms.unsubscribe("s")).isInstanceOf(InvalidDestinationRuntimeException.class);
    }
}
