package io.trunkline.amqp.jms;

import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.ServerSession;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Consumers (chapter 8) and browsers (4.1.6). */
class ReceivingTest extends JmsCase {
    @ParameterizedTest
    @CsvSource({"queue, 1000", "queue, 1", "queue, 0", "topic, 1000", "topic, 0"})
    void receiveNoWaitFindsWhatHasBeenSent(String kind, int prefetch) throws JMSException {
        MessageConsumer consumer =
                connect("jms.prefetchPolicy.all=" + prefetch).createSession().createConsumer(destination(kind));
        for (String text : numbers(10)) {
            assertThat(consumer.receiveNoWait()).isNull();
            send(destination(kind), text);
            assertThat(consumer.receiveNoWait())
                    .isNotNull()
                    .extracting(JmsCase::body)
                    .isEqualTo(text);
        }
        assertThat(consumer.receive(5)).isNull();
        assertOnly(consumer, destination(kind));
    }

    @Test
    void aConsumerWithoutPrefetchHoldsNothingBack() throws JMSException {
        MessageConsumer first = connect(NO_PREFETCH).createSession().createConsumer(queue);
        MessageConsumer second = connect(NO_PREFETCH).createSession().createConsumer(queue);
        assertThat(first.receive(5)).isNull();
        send(queue, "a", "b", "c", "d");
        assertNext(second, "a", "b");
        assertNext(first, "c");
        assertNext(second, "d");
    }

    @Test
    void competingListenersGetEachMessageOnce() throws Exception {
        BlockingQueue<String> seen = new LinkedBlockingQueue<>();
        List<Connection> competitors = List.of(connect("jms.prefetchPolicy.all=7"), connect(NO_PREFETCH), connect());
        for (Connection competitor : competitors) {
            competitor.createSession().createConsumer(queue).setMessageListener(message -> seen.add(body(message)));
        }
        sendNumbers(queue, 300);
        eventually(() -> assertThat(seen.size()).isGreaterThanOrEqualTo(300));
        for (Connection competitor : competitors) {
            competitor.close();
        }
        assertThat(seen).containsExactlyInAnyOrder(numbers(300));
        assertHolds(queue);
    }

    @Test
    void aSubscriberGetsWhatIsPublishedWhileItIsOpen() throws JMSException {
        send(topic, "unheard");
        MessageConsumer first = session.createConsumer(topic);
        send(topic, "a");
        MessageConsumer second = session.createConsumer(topic);
        send(topic, "b");
        assertNext(first, "a", "b");
        first.close();
        send(topic, "c");
        assertOnly(second, topic, "b", "c");
        assertOnly(session.createConsumer(topic), topic);
    }

    @Test
    void aStoppedConnectionDeliversNothingAndLosesNothing() throws JMSException {
        Connection own = connect();
        MessageConsumer consumer = own.createSession().createConsumer(topic);
        own.stop();
        send(topic, "a", "b");
        assertThat(consumer.receiveNoWait()).isNull();
        own.start();
        assertOnly(consumer, topic, "a", "b");
    }

    /** Artemis sometimes fails this: it ends a browse without prefetch early. */
    @ParameterizedTest
    @ValueSource(ints = {1000, 3, 0})
    void aBrowserSeesAllAndTakesNothing(int prefetch) throws JMSException {
        QueueBrowser browser =
                connect("jms.prefetchPolicy.all=" + prefetch).createSession().createBrowser(queue);
        assertThat(browse(browser)).isEmpty();
        sendNumbers(queue, 40);
        assertThat(browse(browser)).containsExactly(numbers(40));
        assertThat(browse(browser)).containsExactly(numbers(40));
        assertDelivery(1, session.createConsumer(queue), numbers(40));
        assertThat(browse(browser)).isEmpty();
    }

    @Test
    void aBrowserInATransactedSessionTakesNothingEither() throws JMSException {
        send(queue, "a", "b");
        JMSContext jms = context(SESSION_TRANSACTED);
        assertThat(browse(jms.createBrowser(queue))).containsExactly("a", "b");
        jms.commit();
        assertThat(browse(jms.createBrowser(queue))).containsExactly("a", "b");
        jms.rollback();
        assertDelivery(1, session.createConsumer(queue), "a", "b");
    }

    @Test
    void aConnectionConsumerFeedsAnApplicationServersSession() throws Exception {
        BlockingQueue<String> seen = new LinkedBlockingQueue<>();
        Connection own = connect();
        Session pooled = own.createSession();
        pooled.setMessageListener(message -> seen.add(body(message)));
        var serverSession = new ServerSession() {
            @Override
            public Session getSession() {
                return pooled;
            }

            @Override
            public void start() {
                pooled.run();
            }
        };
        own.createConnectionConsumer(queue, "text <> 'b'", () -> serverSession, 10);
        send(queue, "a", "b", "c");
        assertThat(List.of(next(seen), next(seen))).containsExactly("a", "c");
    }
}
