package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static io.trunkline.amqp.Peer.message;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.ReceiverSettleMode;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PublishTest {
    @RegisterExtension
    final Node node = new Node();

    private Probe probe;

    private Peer publisher(Attach attach) throws IOException {
        probe = node.start().probe("a");
        Peer peer = node.session();
        peer.attach(attach);
        return peer;
    }

    private Peer publisher() throws IOException {
        return publisher(Peer.sender(0, "a"));
    }

    private static String describe(Disposition disposition) {
        long last = disposition.hasLast() ? disposition.getLast() : disposition.getFirst();
        return disposition.getFirst() + "-" + last + " "
                + disposition.getState().getType();
    }

    @Test
    void receiptsBecomeRangesAndSettledMessagesGetNone() throws IOException {
        Peer peer = publisher();
        probe.accepts = false;
        for (int i = 0; i < 10; i++) {
            peer.transfer(peer.delivery(0).setSettled(i == 5), message(20));
        }
        eventually(() -> assertThat(probe.messages).hasSize(10));

        probe.publisher.update(
                List.of(
                        new Publisher.Receipt(8, 1, WriteOutcome.ACCEPTED),
                        new Publisher.Receipt(2, 0, WriteOutcome.refused(LinkError.overLimit("full")))),
                0);

        assertThat(describe(peer.expect(Disposition.class))).isEqualTo("0-4 Accepted");
        assertThat(describe(peer.expect(Disposition.class))).isEqualTo("6-7 Accepted");
        assertThat(describe(peer.expect(Disposition.class))).isEqualTo("8-9 Rejected");
    }

    @Test
    void deliveryIdsWrapAround() throws IOException {
        Peer peer = publisher();
        probe.accepts = false;
        peer.nextDeliveryId = -1;
        peer.transfer(peer.delivery(0), message(20)).transfer(peer.delivery(0), message(20));
        eventually(() -> assertThat(probe.messages).hasSize(2));

        probe.accept(2);

        assertThat(describe(peer.expect(Disposition.class))).isEqualTo("4294967295-0 Accepted");
    }

    @Test
    void inModeSecondTheClientSettles() throws IOException {
        Peer peer = publisher(Peer.sender(0, "a").setReceiverSettleMode(ReceiverSettleMode.SECOND));

        assertThat(peer.transfer(peer.delivery(0), message(20))
                        .expect(Disposition.class)
                        .getSettled())
                .isFalse();
        peer.send(new Disposition().setRole(Role.SENDER).setFirst(0).setSettled(true));
        peer.transfer(peer.delivery(0).setRcvSettleMode(ReceiverSettleMode.FIRST), message(20));
        assertThat(peer.expect(Disposition.class).getSettled()).isTrue();
    }

    @Test
    void framesAreJoinedAndAnAbortedMessageGivesItsCreditBack() throws IOException {
        Peer peer = publisher();
        peer.publish(peer.delivery(0), message(100_000), false);
        eventually(() -> assertThat(node.router.getMemoryUsedBytes()).isGreaterThan(100_000));
        peer.transfer(new Transfer().setHandle(0).setAborted(true).setMore(true), new byte[0]);

        assertThat(peer.publish(message(300_000))).isInstanceOf(Accepted.class);

        assertThat(probe.messages).singleElement().returns(message(300_000), Message::bytes);
        eventually(() -> assertThat(probe.skipped).hasValue(1));
        eventually(() -> assertThat(node.router.getMemoryUsedBytes()).isZero());
    }

    @Test
    void malformedMessageIsRejectedWithItsReasonAndTheLinkGoesOn() throws IOException {
        Peer peer = publisher();

        var cut = (Rejected) peer.publish(Arrays.copyOf(message(50), 40));
        var deep = (Rejected) peer.publish(HexFormat.of().parseHex("005377" + "005301".repeat(100) + "40"));
        var foreign = (Rejected) peer.transfer(peer.delivery(0).setMessageFormat(7), message(20))
                .expect(Disposition.class)
                .getState();

        assertThat(cut.getError().getCondition()).isEqualTo(AmqpError.DECODE_ERROR);
        assertThat(cut.getError().getDescription()).contains("cut short");
        assertThat(deep.getError().getDescription()).contains("nested");
        assertThat(foreign.getError().getDescription()).contains("format 7");
        assertThat(peer.publish(message(20))).isInstanceOf(Accepted.class);
        assertThat(probe.skipped).hasValue(3);
        assertThat(node.listener.getMessagesRejected()).isEqualTo(3);
    }

    @Test
    void annotationsAreLimited() throws IOException {
        int bytes = 128 << 10;
        var annotated = ByteBuffer.allocate(20 + bytes)
                .putInt(0x0053_72D1)
                .putInt(12 + bytes)
                .putInt(2)
                .putInt(0xA301_78B0)
                .putInt(bytes);

        var rejected = (Rejected) publisher().publish(Peer.join(annotated.array(), message(20)));

        assertThat(rejected.getError().getDescription()).contains("annotations", "131072");
    }

    @Test
    void rejectionOfASettledMessageClosesTheLink() throws IOException {
        Peer peer = publisher();

        peer.transfer(peer.delivery(0).setSettled(true), new byte[] {1}).expectDetach("amqp:decode-error");
    }

    @Test
    void oversizeMessageClosesTheLinkOnceEarlierOnesAreAnswered() throws IOException {
        node.listener.setMaxMessageBytes(100_000);
        Peer peer = publisher();
        probe.accepts = false;
        peer.publish(peer.delivery(0), message(100_000), true);
        peer.publish(peer.delivery(0), message(100_001), true);
        assertThat(describe(peer.expect(Disposition.class))).isEqualTo("1-1 Rejected");
        eventually(() -> assertThat(probe.messages).hasSize(1));

        probe.accept(1);

        assertThat(describe(peer.expect(Disposition.class))).isEqualTo("0-0 Accepted");
        assertThat(peer.expectDetach("amqp:link:message-size-exceeded").getDescription())
                .contains("100000");
    }

    @Test
    void echoIsAnsweredForLinkAndSession() throws IOException {
        Peer peer = publisher();
        peer.publish(message(20));
        peer.roundTrip();

        Flow link = peer.send(peer.flow().setHandle(0).setDeliveryCount(1).setEcho(true))
                .linkFlow();
        Flow session = peer.send(peer.flow().setEcho(true)).expect(Flow.class);

        assertThat(link.getDeliveryCount()).isOne();
        assertThat(link.getLinkCredit()).isEqualTo(probe.credit - 1);
        assertThat(link.getEcho()).isFalse();
        assertThat(session.getNextIncomingId()).isOne();
    }

    @Test
    void settledMessagesSentTogetherWithTheCloseAreStored() throws IOException {
        Peer peer = publisher();

        peer.write(peer.transferFrame(peer.delivery(0).setSettled(true), message(20)), Peer.frame(new Close()));

        peer.expect(Close.class);
        assertThat(probe.messages).hasSize(1);
    }
}
