package io.trunkline.amqp.jms;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.DUPS_OK_ACKNOWLEDGE;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.qpid.jms.message.JmsMessageSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Acknowledgement (6.2.10), recovery and the count of deliveries (3.5.11). */
class AcknowledgementTest extends JmsCase {
    /** Qpid JMS's own modes. */
    private static final int NO_ACKNOWLEDGE = 100;

    private static final int INDIVIDUAL_ACKNOWLEDGE = 101;

    @ParameterizedTest
    @ValueSource(ints = {AUTO_ACKNOWLEDGE, DUPS_OK_ACKNOWLEDGE, CLIENT_ACKNOWLEDGE, NO_ACKNOWLEDGE})
    void whatIsAcknowledgedIsGone(int mode) throws JMSException {
        send(queue, "a", "b");
        try (Connection own = connect()) {
            assertNext(own.createSession(mode).createConsumer(queue), "a", "b").acknowledge();
        }
        assertHolds(queue);
    }

    @Test
    void acknowledgingOneCoversAllThatTheSessionHasDelivered() throws JMSException {
        Queue other = session.createQueue(name + "-other");
        send(queue, "a", "b", "c", "d");
        send(other, "x");
        try (Session manual = connection.createSession(CLIENT_ACKNOWLEDGE)) {
            MessageConsumer consumer = manual.createConsumer(queue);
            Message first = assertNext(consumer, "a");
            assertNext(consumer, "b");
            assertNext(manual.createConsumer(other), "x");
            first.acknowledge();
            assertNext(consumer, "c");
        }
        assertHolds(other);
        MessageConsumer successor = session.createConsumer(queue);
        assertDelivery(2, successor, "c");
        assertDelivery(1, successor, "d");
    }

    @Test
    void messagesCanBeAcknowledgedOutOfOrder() throws JMSException {
        send(queue, "a", "b", "c", "d");
        try (Session manual = connection.createSession(INDIVIDUAL_ACKNOWLEDGE)) {
            MessageConsumer consumer = manual.createConsumer(queue);
            Message second = assertNext(consumer, "a", "b");
            assertNext(consumer, "c", "d").acknowledge();
            second.acknowledge();
        }
        assertHolds(queue, "a", "c");
    }

    @ParameterizedTest
    @CsvSource({"queue, 1000", "queue, 1", "queue, 0", "topic, 1000", "topic, 0"})
    void recoverStartsAgainAtTheFirstUnacknowledged(String kind, int prefetch) throws JMSException {
        Session manual = connect("jms.prefetchPolicy.all=" + prefetch).createSession(CLIENT_ACKNOWLEDGE);
        MessageConsumer consumer = manual.createConsumer(destination(kind));
        send(destination(kind), "a", "b", "c", "d");
        assertNext(consumer, "a").acknowledge();
        for (int count = 1; count <= 3; count++) {
            manual.recover();
            assertDelivery(count, consumer, "b", "c");
        }
        assertDelivery(1, consumer, "d");
        assertOnly(consumer, destination(kind));
    }

    @Test
    void aMessageCanBeAcknowledgedAfterItsConsumerHasClosed() throws JMSException {
        send(queue, "a", "b");
        try (Session manual = connection.createSession(CLIENT_ACKNOWLEDGE)) {
            MessageConsumer consumer = manual.createConsumer(queue);
            Message taken = assertNext(consumer, "a");
            consumer.close();
            taken.acknowledge();
        }
        assertDelivery(1, session.createConsumer(queue), "b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"consumer", "session", "connection"})
    void whatWasOnlyPrefetchedComesBackUnmarkedAndInOrder(String closed) throws Exception {
        sendNumbers(queue, 20);
        Connection own = connect();
        Session idle = own.createSession();
        MessageConsumer consumer = idle.createConsumer(queue);
        assertNext(consumer, "0");
        Map.of("consumer", consumer, "session", idle, "connection", own)
                .get(closed)
                .close();
        assertDelivery(1, session.createConsumer(queue), Arrays.copyOfRange(numbers(20), 1, 20));
    }

    @Test
    void eachClosedConnectionAddsADelivery() throws JMSException {
        send(queue, "a", "b", "c");
        for (int count = 1; count <= 3; count++) {
            try (Connection own = connect()) {
                assertDelivery(count, own.createSession(CLIENT_ACKNOWLEDGE).createConsumer(queue), "a", "b", "c");
            }
        }
    }

    /** Artemis sometimes fails this: it does not mark what the lost connection held as redelivered. */
    @Test
    void whatALostConnectionHeldIsRedeliveredInOrder() throws Exception {
        send(queue, "a", "b", "c");
        try (var cable = new Cable(provider.port())) {
            assertNext(
                    connectTo(url(cable.port()))
                            .createSession(CLIENT_ACKNOWLEDGE)
                            .createConsumer(queue),
                    "a",
                    "b",
                    "c");
        }
        assertDelivery(2, session.createConsumer(queue), "a", "b", "c");
    }

    @Test
    void aListenerThatThrowsGetsTheMessageAgain() throws Exception {
        BlockingQueue<String> seen = new LinkedBlockingQueue<>();
        var failed = new AtomicBoolean();
        send(queue, "a");
        connect().createSession().createConsumer(queue).setMessageListener(message -> {
            seen.add(body(message));
            if (!failed.getAndSet(true)) {
                throw new IllegalStateException("the first attempt fails");
            }
        });
        assertThat(List.of(next(seen), next(seen))).containsExactly("a", "a");
        send(queue, "b");
        assertThat(next(seen)).isEqualTo("b");
    }

    @Test
    void theClientCanChooseEachOutcome() throws JMSException {
        trunkline();
        Session manual = connect(NO_PREFETCH).createSession(CLIENT_ACKNOWLEDGE);
        MessageConsumer consumer = manual.createConsumer(queue);
        send(queue, "a", "b", "c");
        settle(assertNext(consumer, "a"), JmsMessageSupport.REJECTED);
        settle(assertNext(consumer, "b"), JmsMessageSupport.RELEASED);
        Message released = assertNext(consumer, "b");
        assertThat(released.getJMSRedelivered())
                .as("Qpid JMS also releases what a listener has failed on")
                .isTrue();
        settle(released, JmsMessageSupport.MODIFIED_FAILED);
        Message failed = assertNext(consumer, "b");
        assertThat(failed.getJMSRedelivered()).isTrue();
        settle(failed, JmsMessageSupport.MODIFIED_FAILED_UNDELIVERABLE);
        settle(assertNext(consumer, "c"), JmsMessageSupport.ACCEPTED);
        assertDelivery(4, session.createConsumer(queue), "b");
    }

    private static void settle(Message message, int outcome) throws JMSException {
        message.setIntProperty(JmsMessageSupport.JMS_AMQP_ACK_TYPE, outcome);
        message.acknowledge();
    }

    @Test
    void theSimplifiedApiRecoversAndAcknowledges() throws JMSException {
        send(queue, "a", "b");
        try (JMSContext jms = context(CLIENT_ACKNOWLEDGE)) {
            JMSConsumer consumer = jms.createConsumer(queue);
            assertThat(consumer.receiveBody(String.class, WAIT_MILLIS)).isEqualTo("a");
            jms.recover();
            assertThat(consumer.receive(WAIT_MILLIS).getJMSRedelivered()).isTrue();
            jms.acknowledge();
        }
        assertHolds(queue, "b");
    }
}
