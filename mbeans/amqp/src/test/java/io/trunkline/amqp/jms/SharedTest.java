package io.trunkline.amqp.jms;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shared subscriptions, durable (8.3.4) and not (8.3.2). */
class SharedTest extends JmsCase {
    private MessageConsumer join(Session through, boolean durable, Topic of, String selector) throws JMSException {
        return durable
                ? through.createSharedDurableConsumer(of, name, selector)
                : through.createSharedConsumer(of, name, selector);
    }

    private MessageConsumer join(Session through, boolean durable) throws JMSException {
        return join(through, durable, topic, null);
    }

    private Session pulling(String... options) throws JMSException {
        return connect(Stream.concat(Stream.of(NO_PREFETCH), Stream.of(options)).toArray(String[]::new))
                .createSession();
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void eachMessageGoesToOneMember(boolean durable, boolean hasClientId) throws JMSException {
        Session own = hasClientId ? pulling(clientId()) : pulling();
        MessageConsumer first = join(own, durable);
        MessageConsumer second = join(own, durable);
        MessageConsumer third = join(hasClientId ? own : pulling(), durable);
        send(topic, "a", "b", "c", "d");
        assertNext(second, "a");
        assertNext(first, "b");
        assertNext(third, "c");
        first.close();
        third.close();
        assertOnly(second, topic, "d");
    }

    @Test
    void clientIdAndDurabilityMakeSubscriptionsOfOneNameDistinct() throws JMSException {
        List<MessageConsumer> consumers = new ArrayList<>();
        for (Session own : List.of(pulling(), pulling(clientId()), pulling(clientId() + "-other"))) {
            consumers.add(join(own, false));
            consumers.add(join(own, true));
        }
        send(topic, "a");
        for (MessageConsumer consumer : consumers) {
            assertNext(consumer, "a");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatAMemberLeavesGoesToAnother(boolean durable) throws JMSException {
        MessageConsumer staying = join(pulling(), durable);
        try (Connection leaving = connect()) {
            MessageConsumer consumer = join(leaving.createSession(CLIENT_ACKNOWLEDGE), durable);
            send(topic, "a", "b");
            assertNext(consumer, "a");
        }
        assertDelivery(2, staying, "a");
        assertDelivery(1, staying, "b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyADurableOneOutlivesItsLastMember(boolean durable) throws JMSException {
        MessageConsumer consumer = join(pulling(), durable);
        send(topic, "a");
        consumer.close();
        send(topic, "b");
        assertOnly(join(pulling(), durable), topic, durable ? new String[] {"a", "b"} : new String[0]);
    }

    /** Artemis fails the non-durable case: it closes the connection that asks with another selector. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itCannotBeChangedWhileItHasAMember(boolean durable) throws JMSException {
        String selector = "text <> 'unwanted'" + OR_SENTINEL;
        MessageConsumer member = join(pulling(), durable, topic, selector);
        send(topic, "a", "unwanted");
        Topic other = session.createTopic(name + "-other");
        assertThatThrownBy(() -> join(session, durable)).isInstanceOf(JMSException.class);
        assertThatThrownBy(() -> join(session, durable, other, selector)).isInstanceOf(JMSException.class);
        assertOnly(member, topic, "a");
        send(topic, "old");
        member.close();
        assertOnly(join(session, durable), topic);
    }

    /** Artemis fails this: it raises no error for unsubscribing a subscription that has a consumer. */
    @Test
    void itCannotBeUnsubscribedWhileItHasAMember() throws JMSException {
        MessageConsumer member = join(pulling(), true);
        send(topic, "a", "b");
        assertThatThrownBy(() -> session.unsubscribe(name)).isInstanceOf(JMSException.class);
        assertNext(member, "a");
        member.close();
        session.unsubscribe(name);
        assertOnly(join(session, true), topic);
    }

    /** Artemis fails this: it raises no error for the second subscription of the same name. */
    @Test
    void aSharedAndAnUnsharedDurableOneCannotHaveOneName() throws JMSException {
        Session own = pulling(clientId());
        own.createDurableConsumer(topic, "unshared").close();
        own.createSharedDurableConsumer(topic, "shared").close();
        send(topic, "a");
        assertThatThrownBy(() -> own.createSharedDurableConsumer(topic, "unshared"))
                .isInstanceOf(JMSException.class);
        assertThatThrownBy(() -> own.createDurableConsumer(topic, "shared")).isInstanceOf(JMSException.class);
        assertNext(own.createDurableConsumer(topic, "unshared"), "a");
        assertNext(own.createSharedDurableConsumer(topic, "shared"), "a");
    }

    @Test
    void aDurableOneSurvivesARestartAndTheOtherDoesNot() throws Exception {
        join(pulling(), true);
        join(pulling(), false);
        send(topic, "a", "b");
        restart();
        JMSContext jms = context(AUTO_ACKNOWLEDGE);
        try (JMSConsumer consumer = jms.createSharedDurableConsumer(topic, name)) {
            assertThat(consumer.receiveBody(String.class, WAIT_MILLIS)).isEqualTo("a");
        }
        assertOnly(join(session, false), topic);
        assertNext(join(session, true), "b");
    }
}
