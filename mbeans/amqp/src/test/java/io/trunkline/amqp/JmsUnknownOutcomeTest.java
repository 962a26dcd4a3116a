package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.messaging.spi.outcome.WriteOutcome;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.protonj2.types.transport.Close;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Qpid JMS makes of an unknown outcome. */
class JmsUnknownOutcomeTest {
    @RegisterExtension
    final Node node = new Node();

    private static final WriteOutcome UNKNOWN = WriteOutcome.unknown("the sync failed");

    private Probe probe;
    private ProbeBroker services;

    private Session session(String url, int mode) throws JMSException {
        probe = node.start().probe("a");
        services = node.brokerServices();
        return node.closeLater(new JmsConnectionFactory(url.formatted(node.port())).createConnection())
                .createSession(mode);
    }

    @ParameterizedTest
    @CsvSource({"amqp://127.0.0.1:%d, false", "amqp://127.0.0.1:%d, true", "failover:(amqp://127.0.0.1:%d), false"})
    void sendThrowsAndIsNotRepeated(String url, boolean anonymous) throws JMSException {
        Session session = session(url, Session.AUTO_ACKNOWLEDGE);
        Queue queue = session.createQueue("a");
        MessageProducer producer = session.createProducer(anonymous ? null : queue);
        probe.outcome = UNKNOWN;

        assertThatThrownBy(() -> {
                    if (anonymous) {
                        producer.send(queue, session.createMessage());
                    } else {
                        producer.send(session.createMessage());
                    }
                })
                .isExactlyInstanceOf(JMSException.class)
                .hasMessageContaining("unknown");

        probe.outcome = WriteOutcome.ACCEPTED;
        session.createProducer(queue).send(session.createMessage());
        assertThat(probe.messages).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"amqp://127.0.0.1:%d", "failover:(amqp://127.0.0.1:%d)"})
    void commitThrowsAndTheSessionsNextTransactionWorks(String url) throws JMSException {
        Session session = session(url, Session.SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(session.createQueue("a"));
        producer.send(session.createMessage());
        CompletableFuture<WriteOutcome> outcome = services.delayCommit(0);
        CompletableFuture<Exception> commit = commitInBackground(session);

        outcome.complete(UNKNOWN);

        assertThat(commit.join()).isExactlyInstanceOf(JMSException.class).hasMessageContaining("unknown");
        producer.send(session.createMessage());
        session.commit();
        assertThat(services.transactions)
                .filteredOn(it -> it.steps.equals(List.of("send", "commit")))
                .hasSize(2);
    }

    /** When its connection ends, a failover client calls any commit that it has no answer to rolled back. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void listenerThatStopsFirstAnswersACommitOrSaysThatItIsUnknown(boolean inTime) throws JMSException, IOException {
        Session session =
                session("failover:(amqp://127.0.0.1:%d)?failover.maxReconnectAttempts=1", Session.SESSION_TRANSACTED);
        session.createProducer(session.createQueue("a")).send(session.createMessage());
        CompletableFuture<WriteOutcome> outcome = services.delayCommit(0);
        CompletableFuture<Exception> commit = commitInBackground(session);
        eventually(() ->
                assertThat(services.transactions).as("the next is declared").hasSize(2));
        Peer idle = node.session();

        CompletableFuture<Void> stopped =
                CompletableFuture.runAsync(node.listener::stop, task -> new Thread(task).start());
        idle.expect(Close.class);
        if (inTime) {
            outcome.complete(WriteOutcome.ACCEPTED);
            assertThat(commit.join()).isNull();
        } else {
            assertThat(commit.join()).isExactlyInstanceOf(JMSException.class).hasMessageContaining("unknown");
            outcome.complete(WriteOutcome.ACCEPTED);
        }
        stopped.join();
    }

    /** Completes with what the commit throws, or with null. Returns once the stores have the commit. */
    private CompletableFuture<Exception> commitInBackground(Session session) {
        CompletableFuture<Exception> thrown = CompletableFuture.supplyAsync(
                () -> {
                    try {
                        session.commit();
                        return null;
                    } catch (JMSException e) {
                        return e;
                    }
                },
                task -> new Thread(task).start());
        eventually(() -> assertThat(services.steps(0)).contains("commit"));
        return thrown.orTimeout(20, TimeUnit.SECONDS);
    }
}
