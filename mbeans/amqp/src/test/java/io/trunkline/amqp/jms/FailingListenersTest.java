package io.trunkline.amqp.jms;

import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.trunkline.broker.StoresMXBean;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of messages whose consumers fail, on a queue with its default settings. */
class FailingListenersTest extends JmsCase {
    @BeforeEach
    void requireTrunkline() {
        trunkline();
    }

    private Queue deadEvents() throws JMSException {
        return session.createQueue(queue.getQueueName() + "/dead");
    }

    @Test
    void aListenerWhoseDatabaseIsDownForThreeSecondsLosesNothing() throws JMSException {
        sendNumbers(queue, 20);
        List<String> processed = new CopyOnWriteArrayList<>();
        long backAtNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(3);
        Session own = connect().createSession(SESSION_TRANSACTED);
        own.createConsumer(queue).setMessageListener(message -> {
            try {
                if (System.nanoTime() - backAtNanos < 0) {
                    own.rollback();
                } else {
                    own.commit();
                    processed.add(body(message));
                }
            } catch (JMSException e) {
                throw new IllegalStateException(e);
            }
        });
        eventually(() -> assertThat(processed).containsExactlyInAnyOrder(numbers(20)));
        assertHolds(deadEvents());
    }

    /** Only the delay is shorter than by default, which would take a minute. */
    private void createWithShortDelays() throws Exception {
        JMX.newMXBeanProxy(trunkline().mbeans, new ObjectName(StoresMXBean.NAME), StoresMXBean.class)
                .create("queue", queue.getQueueName(), new String[] {"redeliveryDelay=1ms:10ms"});
    }

    @Test
    void oneBadMessageAmongFiftyDiesAlone() throws Exception {
        createWithShortDelays();
        sendNumbers(queue, 50);
        Session own = connect().createSession(SESSION_TRANSACTED);
        MessageConsumer consumer = own.createConsumer(queue);
        QueueBrowser dead = session.createBrowser(deadEvents());
        List<String> processed = new ArrayList<>();
        for (int batches = 0; processed.size() < 49 || browse(dead).isEmpty(); batches++) {
            assertThat(batches).isLessThan(500);
            List<String> batch = new ArrayList<>();
            for (Message next; batch.size() < 10 && (next = consumer.receive(30)) != null; ) {
                batch.add(body(next));
            }
            if (batch.contains("14")) {
                own.rollback();
            } else {
                own.commit();
                processed.addAll(batch);
            }
        }
        assertThat(processed).hasSize(49).doesNotHaveDuplicates();
        assertHolds(deadEvents(), "14");
    }

    @ParameterizedTest
    @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE})
    void aMessageWhoseListenerAlwaysThrowsIsTriedTenTimesAndTheOthersOnce(int mode) throws Exception {
        createWithShortDelays();
        sendNumbers(queue, 50);
        List<Integer> attempts = new CopyOnWriteArrayList<>();
        List<String> processed = new CopyOnWriteArrayList<>();
        connect().createSession(mode).createConsumer(queue).setMessageListener(message -> {
            if (body(message).equals("14")) {
                attempts.add(assertDoesNotThrow(() -> message.getIntProperty("JMSXDeliveryCount")));
                throw new IllegalStateException("this one always fails");
            }
            processed.add(body(message));
        });

        assertNext(session.createConsumer(deadEvents()), "14");
        assertThat(attempts).containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
        eventually(() -> assertThat(processed).hasSize(49).doesNotHaveDuplicates());
    }

    @Test
    void aListenerThatThrowsForThreeSecondsLosesNothing() throws JMSException {
        sendNumbers(queue, 20);
        List<String> processed = new CopyOnWriteArrayList<>();
        long backAtNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(3);
        connect().createSession().createConsumer(queue).setMessageListener(message -> {
            if (System.nanoTime() - backAtNanos < 0) {
                throw new IllegalStateException("the database is down");
            }
            processed.add(body(message));
        });

        eventually(() -> assertThat(processed).containsExactlyInAnyOrder(numbers(20)));
    }

    @Test
    void anExpiredMessageIsReceivedFromTheDeadEventStore() throws JMSException {
        session.createProducer(queue).send(text(session, "late"), DeliveryMode.PERSISTENT, 4, 1);
        assertThat(assertNext(session.createConsumer(deadEvents()), "late").getJMSExpiration())
                .isZero();
    }
}
