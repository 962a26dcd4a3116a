package io.trunkline.cli.internal.client;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.router.Router;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What {@code publish} says of three messages that are not all accepted. */
class PublishingTest {
    private final Router router = new Router();
    private final AmqpListener listener = new AmqpListener(router);
    private final Client client = Client.create();

    /** A destination that answers once it has three messages. */
    private static final class Script implements Publisher.Inlet {
        private final Runnable answer;
        private int received;

        Script(Runnable answer) {
            this.answer = answer;
        }

        @Override
        public void send(List<Message> messages) {
            received += messages.size();
            if (received == 3) {
                answer.run();
            }
        }

        @Override
        public void skip(int messages) {}

        @Override
        public void detach(EndCause cause) {}
    }

    private Publishing publishThree(Consumer<Publisher> answer) throws ClientException {
        router.create();
        router.bind("a", (request, end) -> {
            var publisher = (Publisher) end;
            publisher.attached(new Script(() -> answer.accept(publisher)));
            publisher.update(List.of(), 10);
        });
        listener.setPort(0);
        listener.start();
        var options = new ConnectionOptions();
        options.transportOptions().allowNativeIO(false);
        var publishing = new Publishing(
                client.connect("127.0.0.1", listener.getBoundPort(), options).openSender("a"), Duration.ofSeconds(20));
        for (int i = 0; i < 3; i++) {
            publishing.send(org.apache.qpid.protonj2.client.Message.create("x"), 1);
        }
        return publishing;
    }

    @AfterEach
    void stop() {
        client.close();
        listener.stop();
        router.destroy();
    }

    @Test
    void messageWithoutAnOutcomeIsUnknownAndItsNeighboursAreAccepted() throws ClientException {
        var accepted = new Publisher.Receipt(1, 1, WriteOutcome.ACCEPTED);
        var unknown = new Publisher.Receipt(1, 0, WriteOutcome.unknown("the sync failed"));

        Publishing publishing = publishThree(publisher -> publisher.update(List.of(accepted, unknown, accepted), 0));

        assertThatThrownBy(publishing::finish).hasMessage("""
                the outcome of message 2 is unknown: the sync failed
                Of 3 sent: 2 accepted, 0 rejected, 1 with an unknown outcome""");
    }

    @Test
    void routedMessageInDoubtIsNotCalledRejected() throws ClientException {
        Publishing publishing = publishThree(publisher -> publisher.settled(
                List.of(new Settlement(0, 2, Outcome.INTERRUPTED, null), new Settlement(2, 1, Outcome.RELEASED, null)),
                0));

        assertThatThrownBy(publishing::finish)
                .hasMessageStartingWith("the outcome of message 1 is unknown")
                .hasMessageEndingWith("0 accepted, 1 rejected, 2 with an unknown outcome");
    }
}
