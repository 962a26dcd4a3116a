package io.trunkline.amqp.jms;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.Broker;
import jakarta.jms.Connection;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What JMS leaves to the provider: how its objects appear as Trunkline's stores and MBeans. */
class StoresTest extends JmsCase {
    private Set<ObjectName> subscriptions() throws JMException {
        return trunkline()
                .mbeans
                .queryNames(new ObjectName("trunkline:type=Subscription,channel=" + name + "-topic,*"), null);
    }

    private void assertBacklogs(Map<String, Long> expected) {
        eventually(() -> {
            Map<String, Object> backlogs = new HashMap<>();
            for (ObjectName subscription : subscriptions()) {
                backlogs.put(
                        subscription.getKeyProperty("name"), trunkline().mbeans.getAttribute(subscription, "Backlog"));
            }
            assertThat(backlogs).isEqualTo(expected);
        });
    }

    @BeforeEach
    void requireTrunkline() {
        trunkline();
    }

    @Test
    void subscriptionsShowTheirBacklogBeforeAndAfterARestart() throws Exception {
        try (Connection client = connect(clientId(), NO_PREFETCH)) {
            Session own = client.createSession();
            MessageConsumer all = own.createDurableConsumer(topic, "all");
            own.createSharedDurableConsumer(topic, "some", "text = 'b'").close();
            own.createSharedConsumer(topic, "passing");
            send(topic, "a", "b", "c");
            assertNext(all, "a");
            assertBacklogs(Map.of("all", 2L, "some", 1L, "passing", 3L));
        }
        // A subscription that is ending still has its MBean for a moment, but no backlog to read.
        eventually(() -> assertThat(subscriptions()).hasSize(2));
        assertBacklogs(Map.of("all", 2L, "some", 1L));
        restart();
        assertBacklogs(Map.of("all", 2L, "some", 1L));
        Session own = connect(clientId()).createSession();
        own.unsubscribe("some");
        eventually(() -> assertThat(subscriptions()).hasSize(1));
        assertNext(own.createDurableConsumer(topic, "all"), "b", "c");
        assertBacklogs(Map.of("all", 0L));
    }

    @Test
    void anEventIsStoredOnceAndUntilTheLastSubscriptionHasIt() throws Exception {
        int bytes = 1 << 20;
        for (String subscription : numbers(8)) {
            session.createSharedDurableConsumer(topic, name + subscription).close();
        }
        long before = trunkline().broker.getJournalLiveBytes();
        context(AUTO_ACKNOWLEDGE).createProducer().send(topic, new byte[bytes]);
        for (String subscription : numbers(8)) {
            eventually(() -> assertThat(trunkline().broker.getJournalLiveBytes() - before)
                    .isBetween(1L * bytes, 2L * bytes));
            try (MessageConsumer consumer = session.createSharedDurableConsumer(topic, name + subscription)) {
                assertThat(next(consumer).getBody(byte[].class)).hasSize(bytes);
            }
        }
        eventually(() ->
                assertThat(trunkline().broker.getJournalLiveBytes() - before).isLessThan(bytes));
    }

    @ParameterizedTest
    @ValueSource(strings = {"transient", "simple", "reliable", "persistent", "mixed"})
    void aDeclaredChannelOfAnyTypeServesAsATopic(String type) throws JMSException {
        trunkline().broker.createChannel(topic.getTopicName(), type, "", 0, "", "");
        send(topic, "before");
        Session own = connect().createSession(SESSION_TRANSACTED);
        List<MessageConsumer> consumers =
                List.of(own.createConsumer(topic, "text <> 'b'"), own.createSharedConsumer(topic, name, "text <> 'b'"));
        send(own, topic, "a", "b", "c");
        own.commit();
        for (int count = 1; count <= 2; count++) {
            for (MessageConsumer consumer : consumers) {
                assertDelivery(count, consumer, "a", "c");
            }
            own.rollback();
        }
    }

    @Test
    void aCommitThatOneStoreRefusesChangesNone() throws JMSException {
        Queue small = session.createQueue(name + "-small");
        Queue roomy = session.createQueue(name + "-roomy");
        trunkline().broker.createQueue(small.getQueueName(), "", "", 1, "reject", "", 10);
        send(queue, "in");
        Session own = connect().createSession(SESSION_TRANSACTED);
        MessageConsumer consumer = own.createConsumer(queue);
        assertNext(consumer, "in");
        send(own, roomy, "a");
        send(own, small, "a", "b");
        assertThatThrownBy(own::commit)
                .isInstanceOf(TransactionRolledBackException.class)
                .hasMessageContaining(small.getQueueName());
        assertHolds(roomy);
        assertHolds(small);
        assertDelivery(2, consumer, "in");
    }

    @Test
    void aMessageThatIsAlwaysRolledBackEndsInTheDeadEventStore() throws JMSException {
        Queue dead = session.createQueue(name + "-dead");
        trunkline().broker.createQueue(dead.getQueueName());
        trunkline().broker.createQueue(queue.getQueueName(), "", "", 0, "", dead.getQueueName(), 3);
        send(queue, "poison", "sound");
        Session own = connect().createSession(SESSION_TRANSACTED);
        MessageConsumer consumer = own.createConsumer(queue);
        for (int count = 1; count <= 3; count++) {
            assertDelivery(count, consumer, "poison");
            own.rollback();
        }
        assertDelivery(1, consumer, "sound");
        assertNext(session.createConsumer(dead), "poison");
    }

    @Test
    void withoutAutoCreationAnUnknownDestinationIsInvalid() throws JMSException {
        Broker broker = trunkline().broker;
        broker.setAutoCreate(false);
        closeLater(() -> broker.setAutoCreate(true));
        assertThatThrownBy(() -> session.createSharedDurableConsumer(topic, name))
                .isInstanceOf(InvalidDestinationException.class);
        assertThatThrownBy(() -> session.createProducer(null).send(queue, text(session, "a")))
                .isInstanceOf(InvalidDestinationException.class);
        assertHolds(session.createTemporaryQueue());
    }

    @Test
    void aTransactionPastItsBoundIsRolledBackWholeAndTheSessionGoesOn() throws JMSException {
        JMSContext jms = context(SESSION_TRANSACTED, "jms.forceAsyncSend=true");
        byte[] body = new byte[4 << 20];
        assertThatThrownBy(() -> {
                    for (long sent = 0; sent <= trunkline().listener.getMaxTransactionBytes(); sent += body.length) {
                        jms.createProducer().send(queue, body);
                    }
                    jms.commit();
                })
                .hasCauseInstanceOf(TransactionRolledBackException.class)
                .hasMessageContaining("commit more often");
        jms.createProducer().send(queue, "a");
        jms.commit();
        assertHolds(queue, "a");
    }
}
