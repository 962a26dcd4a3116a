package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static io.trunkline.amqp.Peer.rejection;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Attach.Wants;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Open;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RelayTest {
    @RegisterExtension
    final Node node = new Node();

    private static byte[] to(String address, String subject) {
        return Peer.sections(new Properties().setTo(address).setSubject(subject), new AmqpValue<>("x"));
    }

    private static List<Object> subjects(Probe probe) {
        return List.copyOf(probe.messages).stream()
                .map(message -> message.field(Message.Field.SUBJECT))
                .toList();
    }

    private Peer relay(Peer peer) throws IOException {
        peer.attach(Peer.sender(0, null));
        return peer;
    }

    @Test
    void eachMessageGoesToItsAddressAndAnErrorRejectsOnlyThatOne() throws IOException {
        Probe probe = node.start().probe("a");
        Peer peer = relay(node.session());

        assertThat(rejection(peer.publish(to("missing", "")), "amqp:not-found").getInfo())
                .containsEntry(Symbol.valueOf("delivery-tag"), new Binary(new byte[4]));
        rejection(peer.publish(to(null, "")), "amqp:invalid-field");
        var topic = new MessageAnnotations(Map.of(Symbol.valueOf("x-opt-jms-dest"), (byte) 1));
        assertThat(peer.publish(Peer.join(Peer.sections(topic), to("a", "")))).isInstanceOf(Accepted.class);

        assertThat(probe.attaches.get(0).wants()).isEqualTo(Wants.CHANNEL);
        peer.transfer(peer.delivery(0).setSettled(true), to("missing", ""));
        assertThat(peer.expectDetach("amqp:not-found").getInfo()).containsKey(Symbol.valueOf("delivery-tag"));
    }

    @Test
    void targetWithoutCreditHoldsUpNoOtherAndGetsItsMessagesInOrderEvenAfterTheClose() throws IOException {
        Probe full = node.start().probe("full");
        full.credit = 0;
        node.probe("free");
        Peer peer = relay(node.session());
        for (String subject : List.of("1", "2", "3")) {
            peer.transfer(peer.delivery(0).setSettled(true), to("full", subject));
        }

        assertThat(peer.publish(to("free", ""))).isInstanceOf(Accepted.class);
        full.publisher.update(List.of(), 1);
        eventually(() -> assertThat(subjects(full)).containsExactly("1"));
        peer.send(new Close()).expect(Close.class);
        full.publisher.update(List.of(), 2);

        eventually(() -> assertThat(full.inletDetaches).containsExactly(EndCause.CLIENT_REQUEST));
        assertThat(subjects(full)).containsExactly("1", "2", "3");
    }

    @Test
    void orderHoldsAcrossTheLinksOfASession() throws IOException {
        Probe probe = node.start().probe("a");
        probe.accepts = false;
        Peer peer = relay(node.session());
        peer.attach(Peer.sender(1, "a"));
        peer.attach(Peer.sender(2, "a"));
        List<String> subjects = IntStream.range(0, 30).mapToObj(String::valueOf).toList();

        peer.write(subjects.stream()
                .map(subject -> peer.transferFrame(
                        peer.delivery(peer.nextDeliveryId % 3).setSettled(true), to("a", subject)))
                .toArray(byte[][]::new));

        eventually(() -> assertThat(subjects(probe)).isEqualTo(subjects));
    }

    @Test
    void deletedTemporaryIsNotFoundEvenBeforeItHasClosedItsLinks() throws IOException {
        node.start().brokerServices();
        Peer owner = node.session();
        String address = owner.attach(Peer.receiver(0, null).setSource(new Source().setDynamic(true)))
                .getSource()
                .getAddress();
        Peer peer = relay(node.session());
        assertThat(peer.publish(to(address, ""))).isInstanceOf(Accepted.class);

        owner.send(new Close()).expect(Close.class);

        rejection(peer.publish(to(address, "")), "amqp:not-found");
    }

    @Test
    void innerLinksAreBoundedAndCreditKeepsComing() throws IOException {
        node.start();
        List<Probe> probes =
                IntStream.range(0, 100).mapToObj(i -> node.probe("a" + i)).toList();
        Peer peer = relay(node.session());

        for (int i = 0; i < 1100; i++) {
            assertThat(peer.publish(to("a" + i % 100, ""))).isInstanceOf(Accepted.class);
        }

        assertThat(probes).allSatisfy(probe -> assertThat(probe.messages).hasSize(11));
        assertThat(node.listener.getLinkCount()).isEqualTo(65);
    }

    @ParameterizedTest
    @ValueSource(strings = {"QpidJMS", "other"})
    void unroutableMessageFailsATransactionOnlyForAClientThatWouldNotNotice(String product) throws IOException {
        node.start().probe("a");
        ProbeBroker services = node.brokerServices();
        Peer peer = relay(node.connect()
                .open(new Open().setProperties(Map.of(Symbol.valueOf("product"), product)))
                .begin(100));
        Controller control = Controller.attach(peer);
        Binary id = control.declare();

        assertThat(control.post(id, to("a", ""))).isInstanceOf(Accepted.class);
        rejection(control.post(id, to("missing", "")), "amqp:not-found");
        Object result = control.commit(id);

        if (product.equals("QpidJMS")) {
            rejection(result, "amqp:not-found");
        }
        assertThat(services.steps(0)).containsExactly("send", product.equals("other") ? "commit" : "aborted");
    }

    @Test
    void commitDoesNotWaitForEverForATargetWithoutCredit() throws IOException {
        node.listener.setMemoryWaitMillis(100);
        node.start().probe("full").credit = 0;
        node.brokerServices();
        Peer peer = relay(node.session());
        Controller control = Controller.attach(peer);
        Binary id = control.declare();

        peer.transfer(peer.delivery(0).setSettled(true).setState(Controller.in(id)), to("full", ""));

        assertThat(rejection(control.commit(id), "amqp:transaction:rollback").getDescription())
                .contains("no room");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void consumersOutcomesComeInAnyOrder(boolean anonymous) throws IOException {
        Probe probe = node.start().probe("a");
        probe.accepts = false;
        probe.charges = true;
        Peer peer = node.session();
        peer.attach(Peer.sender(0, anonymous ? null : "a"));
        for (int i = 0; i < 4; i++) {
            peer.transfer(peer.delivery(0), to("a", ""));
        }
        eventually(() -> assertThat(probe.messages).hasSize(4));
        eventually(() -> assertThat(node.listener.getIncomingBytes()).isZero());

        probe.publisher.settled(
                List.of(
                        new Settlement(3, 1, Outcome.RELEASED, null),
                        new Settlement(0, 1, Outcome.REJECTED, "app:bad: no price"),
                        new Settlement(1, 2, Outcome.ACCEPTED, null)),
                0);

        assertThat(peer.expect(Disposition.class))
                .returns(3L, Disposition::getFirst)
                .returns(Released.getInstance(), Disposition::getState);
        rejection(peer.expect(Disposition.class).getState(), "app:bad");
        assertThat(peer.expect(Disposition.class))
                .returns(1L, Disposition::getFirst)
                .returns(2L, Disposition::getLast);
        assertThat(probe.publisher.waitsForConsumers()).isEqualTo(!anonymous);
    }
}
