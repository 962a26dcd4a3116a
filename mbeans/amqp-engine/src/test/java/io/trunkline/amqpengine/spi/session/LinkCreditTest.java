package io.trunkline.amqpengine.spi.session;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.qpid.protonj2.types.transport.Flow;
import org.junit.jupiter.api.Test;

class LinkCreditTest {
    private final SenderCredit sender = new SenderCredit();
    private final ReceiverCredit receiver = new ReceiverCredit(0);

    @Test
    void deliveriesThatCrossAFlowCountAgainstIt() {
        receiver.grant(10);
        sender.update(receiver.announce(0));
        sender.use();
        sender.use();

        receiver.grant(5);
        sender.update(receiver.announce(0));

        assertThat(sender.remaining()).isEqualTo(13);
    }

    @Test
    void aDrainGivesTheRestBack() {
        receiver.grant(10);
        sender.update(receiver.announce(0));
        sender.use();
        receiver.use();

        sender.drain();

        assertThat(receiver.update(sender.toFlow(0, true))).isEqualTo(9);
        assertThat(receiver.isSpent()).isTrue();
    }

    @Test
    void theDeliveryCountWraps() {
        var wrapping = new ReceiverCredit(0xFFFF_FFFFL);
        wrapping.grant(4);
        wrapping.announce(0);

        assertThat(wrapping.update(new Flow().setDeliveryCount(1L))).isEqualTo(2);
        assertThat(wrapping.announce(0).getLinkCredit()).isEqualTo(2);
    }
}
