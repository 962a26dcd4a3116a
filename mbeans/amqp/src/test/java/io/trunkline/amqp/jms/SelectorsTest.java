package io.trunkline.amqp.jms;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Message selectors (3.8) and no-local. */
class SelectorsTest extends JmsCase {
    private static final String UNCHECKED = "jms.validateSelector=false";

    /**
     * Artemis fails five cases. It cannot select on JMSXDeliveryCount. It finds two absent properties equal, {@code two
     * <> 2} true, {@code NOT weight = 2} false, and an int not greater than a byte.
     */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        JMSType = 'car' AND color = 'blue' AND weight > 2500         | true
        JMSPriority = 7 AND JMSDeliveryMode = 'NON_PERSISTENT'       | true
        JMSDeliveryMode = 'PERSISTENT'                               | false
        JMSCorrelationID = 'order 7' AND JMSTimestamp > 1000         | true
        JMSMessageID LIKE 'ID:%'                                     | true
        JMSXGroupID = 'group' AND JMSXGroupSeq = 3                   | true
        JMSXDeliveryCount = 1                                        | true
        weight BETWEEN 2000 + 600 AND 1.3E3 * 2                      | true
        weight NOT BETWEEN 2000 AND 3000                             | false
        color IN ('red', 'blue') AND color NOT IN ('Blue')           | true
        color LIKE 'b_u%' AND under LIKE '\\_%' ESCAPE '\\'          | true
        under = '_it''s'                                             | true
        missing IS NULL AND color IS NOT NULL AND Color IS NULL      | true
        NOT (missing = 1)                                            | false
        missing NOT IN ('a') OR missing NOT LIKE 'a' OR missing <> 1 | false
        missing = absent                                             | false
        missing = 1 OR sold                                          | true
        two > 1 OR two = 2                                           | false
        two <> 2                                                     | false
        NOT weight = 2                                               | true
        weight > doors                                               | true
        """)
    void aSelectorMeansWhatTheSpecificationSays(String selector, boolean selects) throws JMSException {
        Message car = session.createTextMessage("car");
        car.setJMSType("car");
        car.setJMSCorrelationID("order 7");
        Map<String, Object> properties = Map.of(
                "color",
                "blue",
                "weight",
                2600,
                "doors",
                (byte) 4,
                "two",
                "2",
                "under",
                "_it's",
                "sold",
                true,
                "JMSXGroupID",
                "group",
                "JMSXGroupSeq",
                3);
        for (var property : properties.entrySet()) {
            car.setObjectProperty(property.getKey(), property.getValue());
        }
        MessageConsumer consumer = session.createConsumer(queue, "(" + selector + ")" + OR_SENTINEL);
        session.createProducer(queue).send(car, NON_PERSISTENT, 7, 0);
        sendSentinel(queue);
        assertThat(untilSentinel(consumer)).hasSize(selects ? 1 : 0);
    }

    /** Artemis fails two cases: it cannot select on a JMSMessageID of the types UUID and UUID_STRING. */
    @ParameterizedTest
    @ValueSource(strings = {"DEFAULT", "UUID", "UUID_STRING", "PREFIXED_UUID_STRING"})
    void aMessageAndItsReplyAreFoundByItsId(String idType) throws JMSException {
        Session sending = connect("jms.messageIDPolicy.messageIDType=" + idType).createSession();
        MessageProducer producer = sending.createProducer(queue);
        producer.send(text(sending, "other"));
        Message request = text(sending, "request");
        producer.send(request);
        Message reply = text(sending, "reply");
        reply.setJMSCorrelationID(request.getJMSMessageID());
        producer.send(reply);
        String selector = "JMSMessageID = '%s' OR JMSCorrelationID = '%s'"
                .formatted(request.getJMSMessageID(), reply.getJMSCorrelationID());
        assertOnly(session.createConsumer(queue, selector + OR_SENTINEL), queue, "request", "reply");
    }

    @Test
    void whatAConsumerPassesOverStaysInOrderForOthers() throws JMSException {
        sendNumbers(queue, 1_500);
        send(queue, "wanted");
        try (MessageConsumer choosy = session.createConsumer(queue, "text = 'wanted'")) {
            assertNext(choosy, "wanted");
            assertHolds(queue, numbers(1_500));
            send(queue, "wanted");
            assertNext(choosy, "wanted");
        }
    }

    @Test
    void eachOfSeveralConsumersGetsItsOwn() throws JMSException {
        send(queue, "a1", "b1");
        MessageConsumer first = session.createConsumer(queue, "text LIKE 'a%'");
        MessageConsumer second = session.createConsumer(queue, "text LIKE 'b%'");
        send(queue, "b2", "c", "b3", "a2");
        assertNext(second, "b1", "b2", "b3");
        assertNext(first, "a1", "a2");
        assertThat(browse(session.createBrowser(queue))).containsExactly("c");
    }

    @Test
    void aMessageThatComesBackReachesAConsumerThatHasReadPastIt() throws JMSException {
        send(queue, "a1");
        Session holding = connect(NO_PREFETCH).createSession(SESSION_TRANSACTED);
        assertNext(holding.createConsumer(queue), "a1");
        MessageConsumer choosy = session.createConsumer(queue, "text LIKE 'a%'");
        send(queue, "b", "a2");
        assertNext(choosy, "a2");
        holding.close();
        assertDelivery(2, choosy, "a1");
    }

    @Test
    void aSelectiveConsumerPullsWithoutPrefetch() throws JMSException {
        send(queue, "a", "b", "c");
        MessageConsumer choosy = connect(NO_PREFETCH).createSession().createConsumer(queue, "text = 'b'");
        assertThat(choosy.receiveNoWait()).isNotNull().extracting(JmsCase::body).isEqualTo("b");
        assertThat(choosy.receiveNoWait()).isNull();
        assertHolds(queue, "a", "c");
    }

    @Test
    void subscribersAndBrowsersSelectToo() throws JMSException {
        MessageConsumer all = session.createConsumer(topic, "");
        MessageConsumer choosy = session.createConsumer(topic, "text = 'b'" + OR_SENTINEL);
        send(topic, "a", "b", "c");
        assertOnly(choosy, topic, "b");
        assertNext(all, "a", "b", "c");
        send(queue, "a", "b", "c");
        QueueBrowser browser = session.createBrowser(queue, "text <> 'b'");
        assertThat(browse(browser)).containsExactly("a", "c");
        assertHolds(queue, "a", "b", "c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a =", "a = 'open", "1 + 1", "NULL = 0", "a LIKE 'b' ESCAPE 'cd'"})
    void theProviderRefusesAnInvalidSelectorAndTheSessionGoesOn(String selector) throws JMSException {
        assertThatThrownBy(() -> session.createConsumer(queue, selector)).isInstanceOf(InvalidSelectorException.class);
        Session trusting = connect(UNCHECKED, clientId()).createSession();
        assertThatThrownBy(() -> trusting.createConsumer(queue, selector)).isInstanceOf(JMSException.class);
        assertThatThrownBy(() -> trusting.createConsumer(topic, selector)).isInstanceOf(JMSException.class);
        assertThatThrownBy(() -> trusting.createDurableConsumer(topic, name, selector, false))
                .isInstanceOf(JMSException.class);
        assertThatThrownBy(() -> trusting.unsubscribe(name)).isInstanceOf(InvalidDestinationException.class);
        assertOnly(trusting.createConsumer(queue), queue);
    }

    @Test
    void noLocalHidesWhatTheSameConnectionPublishes() throws JMSException {
        Connection own = connect();
        MessageConsumer deaf =
                own.createSession().createConsumer(topic, "(text <> 'unwanted'" + OR_SENTINEL + ")", true);
        MessageConsumer hearing = own.createSession().createConsumer(topic, null, false);
        send(own.createSession(), topic, "local");
        Session transacted = own.createSession(SESSION_TRANSACTED);
        transacted.createProducer(null).send(topic, text(transacted, "committed"));
        transacted.commit();
        send(topic, "remote", "unwanted");
        assertOnly(deaf, topic, "remote");
        assertNext(hearing, "local", "committed", "remote", "unwanted");
    }

    @Test
    void noLocalDoesNotKeepAConsumerFromAQueue() throws JMSException {
        MessageConsumer consumer = connect().createSession().createConsumer(queue, null, true);
        send(queue, "a");
        assertNext(consumer, "a");
    }
}
