package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.io.IOException;
import java.util.List;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Open;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A message whose sender hears no outcome is kept where that is possible, and else counted. */
class DroppedMessagesTest {
    @RegisterExtension
    final Node node = new Node();

    private Probe probe;
    private Peer peer;

    private void start(String target, int credit) throws IOException {
        probe = node.start().probe("a");
        probe.credit = credit;
        probe.accepts = false;
        peer = node.session();
        peer.attach(Peer.sender(0, target));
    }

    private void sendSettled(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            peer.transfer(peer.delivery(0).setSettled(true), Peer.to("a"));
        }
    }

    @Test
    void refusedOnesAndThoseThatCrossTheDetachAreCounted() throws IOException {
        start("a", 100);
        sendSettled(2);
        eventually(() -> assertThat(probe.messages).hasSize(2));
        probe.answer(2, WriteOutcome.refused(LinkError.overLimit("full")));
        peer.expectDetach("amqp:resource-limit-exceeded");

        peer.publish(peer.delivery(0).setSettled(true), Peer.message(100_000), true);
        peer.transfer(peer.delivery(0), Peer.message(20)).roundTrip();

        assertThat(node.listener.getDroppedRefused()).isEqualTo(2);
        assertThat(node.listener.getDroppedLinkClosed()).isOne();
        assertThat(node.listener.getMessagesDropped()).isEqualTo(3);
    }

    @Test
    void refusalThatComesAfterTheClientHasLeftIsCounted() throws IOException {
        start("a", 100);
        sendSettled(1);
        peer.send(new Close()).expect(Close.class);

        probe.answer(1, WriteOutcome.refused(LinkError.overLimit("full")));

        eventually(() -> assertThat(node.listener.getDroppedRefused()).isOne());
        eventually(() -> assertThat(probe.inletDetaches).containsExactly(EndCause.CLIENT_REQUEST));
    }

    @Test
    void thoseThatNoConsumerTakesAreCounted() throws IOException {
        start(null, 100);
        sendSettled(2);
        eventually(() -> assertThat(probe.messages).hasSize(2));

        probe.publisher.settled(
                List.of(new Settlement(0, 1, Outcome.RELEASED, null), new Settlement(1, 1, Outcome.INTERRUPTED, null)),
                0);

        eventually(() -> assertThat(node.listener.getMessagesUnknown()).isOne());
        assertThat(node.listener.getDroppedUnconsumed()).isOne();
    }

    @Test
    void relayKeepsWaitingMessagesThatNobodyWillSendAgain() throws IOException {
        node.listener.setMemoryWaitMillis(50);
        start(null, 0);
        sendSettled(2);
        peer.roundTrip().close();
        eventually(() -> assertThat(node.listener.getConnectionCount()).isZero());

        // A lost client knows that its unsettled message has no outcome. That one's end shows that the time has passed.
        node.probe("b").credit = 0;
        Peer lost = node.session();
        lost.attach(Peer.sender(0, null));
        lost.transfer(lost.delivery(0), Peer.to("b")).roundTrip().close();
        eventually(() -> assertThat(node.listener.getDroppedAbandoned()).isOne());

        probe.accepts = true;
        probe.publisher.update(List.of(), 2);
        eventually(() -> assertThat(probe.inletDetaches).containsExactly(EndCause.CLIENT_LOST));
        assertThat(probe.messages).hasSize(2);
        assertThat(node.listener.getMessagesDropped()).isOne();
    }

    @Test
    void keptMessagesTakeASixteenthOfTheBudgetAtMostAndAreCountedAtTheStop() throws IOException {
        node.router.setMemoryLimitBytes(4 << 20);
        node.listener.setMemoryWaitMillis(50);
        start(null, 0);
        byte[] message = Peer.sections(new Properties().setTo("a"), new AmqpValue<>("x".repeat(40_000)));
        for (int i = 0; i < 10; i++) {
            Peer client =
                    node.connect().open(new Open().setContainerId("c" + i)).begin(1);
            client.attach(Peer.sender(0, null));
            client.transfer(client.delivery(0).setSettled(true), message)
                    .send(new Close())
                    .expect(Close.class);
        }

        eventually(() -> assertThat(node.router.getMemoryUsedBytes()).isBetween(100_000L, (4L << 20) / 16));
        assertThat(node.listener.getDroppedAbandoned()).isBetween(4L, 7L);
        peer.close();
        node.listener.stop();
        assertThat(node.listener.getDroppedAbandoned()).isEqualTo(10);
    }
}
