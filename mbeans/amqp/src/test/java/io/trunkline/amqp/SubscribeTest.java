package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static io.trunkline.amqp.Peer.message;
import static io.trunkline.messaging.spi.link.Subscriber.Outcome.ACCEPTED;
import static io.trunkline.messaging.spi.link.Subscriber.Outcome.FAILED;
import static io.trunkline.messaging.spi.link.Subscriber.Outcome.FAILED_FOR_OTHERS;
import static io.trunkline.messaging.spi.link.Subscriber.Outcome.REJECTED;
import static io.trunkline.messaging.spi.link.Subscriber.Outcome.RELEASED;
import static io.trunkline.messaging.spi.link.Subscriber.Outcome.RELEASED_FOR_OTHERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import java.io.IOException;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SubscribeTest {
    @RegisterExtension
    final Node node = new Node();

    private Probe probe;

    @BeforeEach
    void start() {
        probe = node.start().probe("a");
    }

    /** Has given credit for 10. */
    private Peer subscribe(Peer peer, Attach attach) throws IOException {
        peer.write(Peer.frame(attach), Peer.frame(peer.credit(0, 0, 10))).expect(Attach.class);
        eventually(() -> assertThat(probe.limit).isEqualTo(10));
        return peer;
    }

    private Peer subscriber() throws IOException {
        return subscribe(node.session(), Peer.receiver(0, "a"));
    }

    private void pass(int count, Probe from, Peer to) throws IOException {
        from.deliver(count, message(20));
        for (int i = 0; i < count; i++) {
            assertThat(to.receive()).endsWith(message(20));
        }
    }

    @Test
    void everyOutcomeReachesTheStoreOnceInAnyOrder() throws IOException {
        Peer peer = subscriber();
        pass(9, probe, peer);

        peer.settle(4, 4, new Modified(true, false))
                .settle(1, 1, new Rejected(new ErrorCondition("app:bad", "no price")));
        peer.settle(7, 7, null).settle(2, 2, Released.getInstance()).settle(3, 3, new Modified(false, false));
        peer.settle(5, 5, new Modified(false, true)).settle(6, 6, new Modified(true, true));
        peer.settle(0, Integer.MAX_VALUE, Accepted.getInstance())
                .settle(0, 8, Released.getInstance())
                .roundTrip();

        assertThat(probe.outcomes())
                .containsExactly(
                        ACCEPTED,
                        REJECTED,
                        RELEASED,
                        RELEASED,
                        FAILED,
                        RELEASED_FOR_OTHERS,
                        FAILED_FOR_OTHERS,
                        FAILED,
                        ACCEPTED);
        assertThat(probe.settlements).contains(new Settlement(1, 1, REJECTED, "app:bad: no price"));
    }

    @Test
    void rangeIsSharedOutAmongItsLinks() throws IOException {
        Probe other = node.probe("b");
        Peer peer = subscriber();
        peer.attach(Peer.receiver(1, "b"));
        peer.send(peer.credit(1, 0, 10));
        pass(2, probe, peer);
        pass(3, other, peer);
        pass(2, probe, peer);

        peer.settle(1, 5, Accepted.getInstance()).roundTrip();

        assertThat(probe.settlements).containsExactly(new Settlement(1, 2, ACCEPTED, null));
        assertThat(other.settlements).containsExactly(new Settlement(0, 3, ACCEPTED, null));
    }

    @Test
    void presettledDeliveryIsAcceptedWhenWritten() throws IOException {
        Peer peer = subscribe(node.session(), Peer.receiver(0, "a").setSenderSettleMode(SenderSettleMode.SETTLED));

        probe.deliver(1, message(20));

        assertThat(peer.expect(Transfer.class).getSettled()).isTrue();
        eventually(() -> assertThat(probe.outcomes()).containsExactly(ACCEPTED));
    }

    @Test
    void drainSendsWhatThereIsAndUsesUpTheRest() throws IOException {
        Peer peer = subscriber();
        peer.send(peer.credit(0, 0, 10).setDrain(true));
        eventually(() -> assertThat(probe.drain).isTrue());
        pass(3, probe, peer);

        probe.subscriber.drained(10);

        assertThat(peer.linkFlow())
                .returns(10L, Flow::getDeliveryCount)
                .returns(0L, Flow::getLinkCredit)
                .returns(true, Flow::getDrain);
        peer.send(peer.credit(0, 10, 2));
        eventually(() -> assertThat(probe.limit).isEqualTo(5));
    }

    @Test
    void creditThatIsTakenBackIsNotUsed() throws IOException {
        Peer peer = subscriber();
        pass(2, probe, peer);

        assertThat(peer.send(peer.credit(0, 0, 1).setEcho(true)).linkFlow().getLinkCredit())
                .isZero();
        probe.deliver(1, message(20));
        peer.roundTrip();

        assertThat(peer.send(peer.credit(0, 2, 1)).receive()).endsWith(message(20));
    }

    @Test
    void anotherLinksFlowReopensTheWindowInTheMiddleOfAMessage() throws IOException {
        node.probe("b");
        Peer peer =
                subscribe(node.connect().open(new Open().setMaxFrameSize(512)).begin(1), Peer.receiver(0, "a"));
        peer.attach(Peer.receiver(1, "b"));
        probe.deliver(1, message(5000));
        assertThat(peer.expect(Transfer.class).getMore()).isTrue();
        assertThat(peer.frameBytes).isEqualTo(512);
        byte[] start = peer.payload;
        peer.roundTrip();

        peer.send(peer.window(100).credit(1, 0, 1));

        assertThat(Peer.join(start, peer.receive()))
                .isEqualTo(Peer.join(Message.parse(message(5000)).head(1, 0, 0), message(5000)));
    }

    @Test
    void detachSaysWhatNeverWentOnTheWire() throws IOException {
        Peer peer = subscribe(node.connect().open(new Open()).begin(1), Peer.receiver(0, "a"));
        probe.deliver(3, message(20));
        peer.receive();

        peer.send(new Detach().setHandle(0).setClosed(true)).expect(Detach.class);

        assertThat(probe.firstUnsent).isOne();
        assertThat(probe.settlements).isEmpty();
    }

    @Test
    void defaultOutcomeAcceptedConsumesAtDetachWhatWasSentWhole() throws IOException {
        var source = new Source().setAddress("a").setDefaultOutcome(Accepted.getInstance());
        Peer peer = subscribe(
                node.connect().open(new Open()).begin(3), Peer.receiver(0, "a").setSource(source));
        pass(2, probe, peer);
        probe.deliver(1, message(100_000));
        peer.expect(Transfer.class);

        peer.send(new Detach().setHandle(0).setClosed(true)).expect(Detach.class);

        assertThat(probe.outcomes()).containsExactly(ACCEPTED, ACCEPTED);
        assertThat(probe.firstUnsent).isEqualTo(2);
    }

    @Test
    void messageLargerThanTheClientTakesClosesTheLink() throws IOException {
        Peer peer = subscribe(node.session(), Peer.receiver(0, "a").setMaxMessageSize(100));

        probe.deliver(1, message(200));

        peer.expectDetach("amqp:link:message-size-exceeded");
        assertThat(probe.firstUnsent).isZero();
        assertThat(probe.detaches).containsExactly(EndCause.NODE);
    }
}
