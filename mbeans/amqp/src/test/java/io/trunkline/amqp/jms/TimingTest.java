package io.trunkline.amqp.jms;

import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Priority (3.4.10), time to live (7.8) and delivery delay (7.9). */
class TimingTest extends JmsCase {
    private static final long SOON_MILLIS = 200;
    private static final long HOUR_MILLIS = 3_600_000;

    /** The client would otherwise hide what the provider gets wrong. */
    private static final String NO_LOCAL_EXPIRY = "jms.localMessageExpiry=false";

    private Message send(Destination to, String text, int priority, long timeToLive, long delay) throws JMSException {
        try (MessageProducer producer = session.createProducer(to)) {
            producer.setDeliveryDelay(delay);
            Message message = text(session, text);
            producer.send(message, PERSISTENT, priority, timeToLive);
            return message;
        }
    }

    /** A consumer of the queue, or of the test's durable subscription. */
    private MessageConsumer consumer(Session of, String kind) throws JMSException {
        return kind.equals("queue") ? of.createConsumer(queue) : of.createSharedDurableConsumer(topic, name);
    }

    private static void assertInTime(Message message) throws JMSException {
        assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(message.getJMSDeliveryTime());
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue", "topic"})
    void higherPriorityGoesFirstAndEqualsKeepTheirOrder(String kind) throws JMSException {
        consumer(session, kind).close();
        for (String text : List.of("1a", "4a", "9a", "0a", "4b", "5a", "9b", "1b")) {
            send(destination(kind), text, text.charAt(0) - '0', 0, 0);
        }
        assertNext(consumer(session, kind), "9a", "9b", "5a", "4a", "4b", "1a", "1b", "0a");
    }

    @Test
    void priorityOvertakesWhatHasComeBack() throws JMSException {
        send(queue, "first", "second");
        Session transacted = connect(NO_PREFETCH).createSession(SESSION_TRANSACTED);
        MessageConsumer consumer = transacted.createConsumer(queue);
        assertNext(consumer, "first");
        transacted.rollback();
        send(queue, "urgent", 9, 0, 0);
        assertNext(consumer, "urgent", "first", "second");
    }

    /** Artemis fails the queue's case: it shows expired messages to a browser. */
    @ParameterizedTest
    @ValueSource(strings = {"queue", "topic"})
    void anExpiredMessageIsNotDelivered(String kind) throws JMSException {
        consumer(session, kind).close();
        send(destination(kind), "lasting", 4, HOUR_MILLIS, 0);
        Message brief = send(destination(kind), "brief", 4, 20, 0);
        send(destination(kind), "endless");
        awaitTime(Math.max(brief.getJMSExpiration(), System.currentTimeMillis() + 20));
        Session trusting = connect(NO_LOCAL_EXPIRY).createSession();
        if (kind.equals("queue")) {
            assertThat(browse(trusting.createBrowser(queue))).containsExactly("lasting", "endless");
        }
        assertOnly(consumer(trusting, kind), destination(kind), "lasting", "endless");
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue", "topic", "durable"})
    void aDelayedMessageComesInItsTimeAndHoldsUpNoOther(String kind) throws JMSException {
        Destination to = destination(kind);
        MessageConsumer consumer = kind.equals("topic") ? session.createConsumer(topic) : consumer(session, kind);
        send(to, "much later", 9, 0, HOUR_MILLIS);
        send(to, "now");
        Message sent = send(to, "soon", 4, 0, SOON_MILLIS);
        Message delayed = assertNext(consumer, "now", "soon");
        assertInTime(delayed);
        assertThat(delayed.getJMSDeliveryTime()).isEqualTo(sent.getJMSTimestamp() + SOON_MILLIS);
        assertThat(delayed.getJMSRedelivered()).isFalse();
        assertOnly(consumer, to);
    }

    @Test
    void aBrowserDoesNotSeeAMessageBeforeItsTime() throws JMSException {
        send(queue, "much later", 4, 0, HOUR_MILLIS);
        send(queue, "now");
        assertThat(browse(session.createBrowser(queue))).containsExactly("now");
    }

    @Test
    void aDelayedMessageGoesToTheSubscriptionsOfTheTimeItWasSent() throws JMSException {
        MessageConsumer early = session.createConsumer(topic);
        send(topic, "soon", 4, 0, SOON_MILLIS);
        MessageConsumer late = session.createConsumer(topic);
        assertNext(early, "soon");
        assertOnly(late, topic);
    }

    @Test
    void aMessageThatExpiresBeforeItsTimeNeverComes() throws JMSException {
        MessageConsumer consumer = connect(NO_LOCAL_EXPIRY).createSession().createConsumer(queue);
        send(queue, "stale", 4, 20, SOON_MILLIS);
        send(queue, "fresh", 4, 0, SOON_MILLIS);
        assertNext(consumer, "fresh");
        assertOnly(consumer, queue);
    }

    @Test
    void aDelayInATransactionHolds() throws JMSException {
        JMSContext jms = context(SESSION_TRANSACTED);
        jms.createProducer().setDeliveryDelay(HOUR_MILLIS).send(queue, "much later");
        jms.createProducer().setDeliveryDelay(SOON_MILLIS).send(queue, "soon");
        jms.commit();
        MessageConsumer consumer = session.createConsumer(queue);
        assertInTime(assertNext(consumer, "soon"));
        assertOnly(consumer, queue);
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue", "topic"})
    void allThreeSurviveARestart(String kind) throws Exception {
        Destination to = destination(kind);
        consumer(session, kind).close();
        send(to, "much later", 9, 0, HOUR_MILLIS);
        send(to, "low", 1, HOUR_MILLIS, 0);
        send(to, "high", 8, 0, 0);
        send(to, "soon", 0, 0, SOON_MILLIS);
        send(to, "brief", 9, SOON_MILLIS, 0);
        long expiry = System.currentTimeMillis() + SOON_MILLIS;
        restart();
        awaitTime(expiry);
        MessageConsumer consumer = consumer(connect(NO_LOCAL_EXPIRY).createSession(), kind);
        assertNext(consumer, "high", "low", "soon");
        assertOnly(consumer, to);
    }

    @Test
    void aPlainSubscriberThatFallsBehindMissesWhatHasExpired() throws JMSException {
        MessageConsumer consumer =
                connect(NO_LOCAL_EXPIRY, NO_PREFETCH).createSession().createConsumer(topic);
        send(topic, "brief", 4, 20, 0);
        send(topic, "endless");
        awaitTime(System.currentTimeMillis() + 20);
        assertOnly(consumer, topic, "endless");
    }
}
