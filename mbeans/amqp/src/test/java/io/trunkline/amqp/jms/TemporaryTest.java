package io.trunkline.amqp.jms;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueRequestor;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TopicRequestor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Temporary destinations (6.2.2). */
class TemporaryTest extends JmsCase {
    private static Destination temporary(Session of, String kind) throws JMSException {
        return kind.equals("queue") ? of.createTemporaryQueue() : of.createTemporaryTopic();
    }

    private void assertGone(Destination gone) {
        assertThatThrownBy(() -> send(sameName(gone), "a")).isInstanceOf(InvalidDestinationException.class);
        assertThatThrownBy(() -> session.createProducer(null).send(sameName(gone), text(session, "a")))
                .isInstanceOf(InvalidDestinationException.class);
    }

    private void echo(Destination requests) throws JMSException {
        JMSContext server = context(AUTO_ACKNOWLEDGE);
        server.createConsumer(requests).setMessageListener(request -> {
            try {
                server.createProducer().send(request.getJMSReplyTo(), "re " + body(request));
            } catch (JMSException e) {
                throw new AssertionError(e);
            }
        });
    }

    @Test
    void requestorsGetTheirReplies() throws JMSException {
        echo(queue);
        echo(topic);
        var queues = closeLater(factory().createQueueConnection());
        var topics = closeLater(factory().createTopicConnection());
        queues.start();
        topics.start();
        var byQueue = new QueueRequestor(queues.createQueueSession(false, AUTO_ACKNOWLEDGE), queue);
        var byTopic = new TopicRequestor(topics.createTopicSession(false, AUTO_ACKNOWLEDGE), topic);
        assertThat(body(byQueue.request(text(session, "a")))).isEqualTo("re a");
        assertThat(body(byTopic.request(text(session, "b")))).isEqualTo("re b");
        byQueue.close();
        byTopic.close();
    }

    @Test
    void aTemporaryQueueOutlivesItsSessionAndItsConsumers() throws JMSException {
        TemporaryQueue replies;
        try (Session maker = connection.createSession()) {
            replies = maker.createTemporaryQueue();
            assertThat(maker.createTemporaryQueue()).isNotEqualTo(replies);
            maker.createConsumer(replies).close();
        }
        send(connect().createSession(), replies, "a", "b");
        assertThat(browse(session.createBrowser(replies))).containsExactly("a", "b");
        assertHolds(replies, "a", "b");
    }

    @Test
    void aTemporaryTopicCopiesToEachSubscriber() throws JMSException {
        TemporaryTopic news = session.createTemporaryTopic();
        send(news, "unheard");
        MessageConsumer all = session.createConsumer(news);
        MessageConsumer choosy = session.createConsumer(news, "text = 'b'" + OR_SENTINEL);
        send(news, "a", "b");
        assertOnly(choosy, news, "b");
        assertNext(all, "a", "b");
    }

    /** Artemis fails this: it lets another connection consume from a temporary queue by its name. */
    @Test
    void noOtherConnectionConsumesFromItEvenByName() throws JMSException {
        TemporaryQueue replies = session.createTemporaryQueue();
        Session other = connect().createSession();
        assertThatThrownBy(() -> other.createConsumer(replies)).isInstanceOf(InvalidDestinationException.class);
        assertThatThrownBy(() -> other.createConsumer(other.createQueue(replies.getQueueName())))
                .isInstanceOf(JMSException.class);
    }

    /**
     * Artemis fails this: it answers an anonymous send to a deleted temporary destination with a plain JMSException.
     */
    @Test
    void deletingRemovesIt() throws JMSException {
        Session owner = connect().createSession();
        TemporaryQueue replies = owner.createTemporaryQueue();
        TemporaryTopic news = owner.createTemporaryTopic();
        send(replies, "a");
        MessageProducer earlier = session.createProducer(sameName(replies));
        MessageProducer anonymous = session.createProducer(null);
        anonymous.send(sameName(news), text(session, "a"));
        replies.delete();
        news.delete();
        assertGone(replies);
        assertGone(news);
        assertThatThrownBy(() -> earlier.send(text(session, "b"))).isInstanceOf(JMSException.class);
        assertThatThrownBy(() -> anonymous.send(sameName(news), text(session, "b")))
                .isInstanceOf(InvalidDestinationException.class);
        assertHolds(queue);
    }

    /**
     * Artemis fails this: it answers an anonymous send to a deleted temporary destination with a plain JMSException.
     */
    @ParameterizedTest
    @ValueSource(strings = {"queue", "topic"})
    void itEndsWithItsConnection(String kind) throws Exception {
        Destination closed;
        try (Connection own = connect()) {
            closed = temporary(own.createSession(), kind);
        }
        eventually(() -> assertGone(closed));
        Destination lost;
        try (var cable = new Cable(provider.port())) {
            lost = temporary(connectTo(url(cable.port())).createSession(), kind);
        }
        eventually(() -> assertGone(lost));
    }

    /**
     * Artemis fails this: it answers an anonymous send to a deleted temporary destination with a plain JMSException.
     */
    @Test
    void itDoesNotSurviveARestart() throws Exception {
        TemporaryQueue replies = connect().createSession().createTemporaryQueue();
        send(replies, "a");
        restart();
        assertThat(session.createTemporaryQueue()).isNotEqualTo(replies);
        assertGone(replies);
    }
}
