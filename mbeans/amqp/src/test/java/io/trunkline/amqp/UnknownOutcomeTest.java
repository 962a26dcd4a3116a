package io.trunkline.amqp;

import static io.trunkline.amqp.Controller.accepting;
import static io.trunkline.amqp.Controller.in;
import static io.trunkline.amqp.Node.eventually;
import static io.trunkline.amqp.Peer.rejection;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.trunkline.amqp.internal.mapping.AmqpOutcomes;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What may have been stored is never called rejected or rolled back. */
class UnknownOutcomeTest {
    @RegisterExtension
    final Node node = new Node();

    private static final String INTERNAL = "amqp:internal-error";
    private static final WriteOutcome UNKNOWN = WriteOutcome.unknown("the sync failed");

    private Probe probe;
    private Peer peer;

    private void sendThree(String target) throws IOException {
        probe = node.start().probe("a");
        probe.accepts = false;
        peer = node.session();
        peer.attach(Peer.sender(0, target));
        for (int i = 0; i < 3; i++) {
            peer.transfer(peer.delivery(0), Peer.to("a"));
        }
        eventually(() -> assertThat(probe.messages).hasSize(3));
    }

    private void expectAccepted(long id) throws IOException {
        assertThat(peer.expect(Disposition.class))
                .returns(id, Disposition::getFirst)
                .returns(false, Disposition::hasLast)
                .returns(Accepted.getInstance(), Disposition::getState);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void linkClosesWithoutThatOutcomeAndTellsTheOthers(boolean anonymous) throws IOException {
        sendThree(anonymous ? null : "a");

        probe.accept(1);
        probe.answer(1, UNKNOWN);
        probe.accept(1);

        expectAccepted(0);
        expectAccepted(2);
        assertThat(peer.expectDetach(INTERNAL).getDescription())
                .isEqualTo(UNKNOWN.error().description());
        assertThat(node.listener.getMessagesUnknown()).isOne();
        assertThat(node.listener.getMessagesDropped()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatADestinationHasNotAnsweredWhenItClosesIsUnknown(boolean anonymous) throws IOException {
        sendThree(anonymous ? null : "a");

        probe.accept(1);
        probe.publisher.closed(LinkError.stopped("the broker is stopping"));

        expectAccepted(0);
        assertThat(peer.expect(Detach.class).getError().getDescription()).contains("unknown", "stopping");
    }

    @Test
    void whatAnOutsideBrokerHasNotAnsweredIsUnknownThoughItsQueueIsGone() throws IOException {
        sendThree("a");

        probe.publisher.closed(AmqpOutcomes.inDoubt(LinkError.deleted("the other broker has deleted it")));

        assertThat(peer.expectDetach("amqp:resource-deleted").getDescription()).contains("unknown");
        assertThat(node.listener.getMessagesUnknown()).isEqualTo(3);
    }

    @Test
    void deletedStoreCostsTheRelayOnlyItsOwnMessages() throws IOException {
        sendThree(null);
        node.probe("b");

        probe.accept(2);
        probe.publisher.closed(LinkError.deleted("queue 'a' was deleted"));

        peer.expect(Disposition.class);
        rejection(peer.expect(Disposition.class).getState(), "amqp:resource-deleted");
        assertThat(peer.publish(Peer.to("b"))).isInstanceOf(Accepted.class);
    }

    @Test
    void stalledDestinationOfTheRelayDelaysTheNewsOnlyForAWhile() throws IOException {
        node.listener.setMemoryWaitMillis(100);
        sendThree(null);
        node.probe("b").outcome = UNKNOWN;

        peer.transfer(peer.delivery(0), Peer.to("b"));

        assertThat(peer.expectDetach(INTERNAL).getDescription()).contains("unknown");
    }

    @Test
    void linkThatTheNodeClosesForAnotherReasonSaysThatOutcomesAreMissing() throws IOException {
        sendThree("a");

        peer.send(Peer.sender(1, "a").setName("sender 0"));

        assertThat(peer.expectDetach("amqp:link:stolen").getDescription()).contains("unknown");
    }

    @Test
    void unknownCommitClosesItsLinksAndOtherCommitsAreStillAnswered() throws IOException {
        probe = node.start().probe("a");
        ProbeBroker services = node.brokerServices();
        peer = node.session().consume(Peer.receiver(1, "a"), probe, 1);
        Controller control = Controller.attach(peer);
        Binary doubtful = control.declare();
        Binary sound = control.declare();
        CompletableFuture<WriteOutcome> first = services.delayCommit(0);
        CompletableFuture<WriteOutcome> second = services.delayCommit(1);
        peer.propose(0, 0, accepting(doubtful));
        control.beginCommit(doubtful);
        control.beginCommit(sound).roundTrip();

        first.complete(UNKNOWN);
        assertThat(peer.expectDetach(INTERNAL).getDescription())
                .as("the consumer's link")
                .contains("unknown");
        second.complete(WriteOutcome.ACCEPTED);

        expectAccepted(3);
        assertThat(peer.expectDetach(INTERNAL).getDescription()).contains("unknown");
    }

    @Test
    void unknownReceiptInATransactionMakesSureThatItRollsBack() throws IOException {
        node.start().probe("a").outcome = UNKNOWN;
        ProbeBroker services = node.brokerServices();
        peer = node.session();
        peer.attach(Peer.sender(0, "a"));
        Controller control = Controller.attach(peer);
        Binary id = control.declare();

        peer.transfer(peer.delivery(0).setState(in(id)), Peer.message(20)).expectDetach(INTERNAL);

        assertThat(rejection(control.commit(id), "amqp:transaction:rollback").getDescription())
                .doesNotContain("unknown");
        assertThat(services.steps(0)).containsExactly("send", "aborted");
    }

    static Stream<Arguments> heldMessages() {
        return Stream.of(
                arguments(UNKNOWN, 1, 0), arguments(WriteOutcome.refused(LinkError.overLimit("it is full")), 0, 1));
    }

    @ParameterizedTest
    @MethodSource("heldMessages")
    void commitIsUnknownIfAnotherNodesTemporaryStoreMayLackItsMessage(WriteOutcome outcome, int unknown, int dropped)
            throws IOException {
        String address = node.start().router.freshAddress();
        probe = node.probe(address);
        probe.transacts = false;
        probe.outcome = outcome;
        node.brokerServices();
        peer = node.session();
        peer.attach(Peer.sender(0, address));
        Controller control = Controller.attach(peer);
        Binary id = control.declare();
        control.post(id, Peer.message(20));

        assertThat(control.beginCommit(id).expectDetach(INTERNAL).getDescription())
                .contains("unknown", address)
                .doesNotContain("rolled back");
        assertThat(node.listener.getMessagesUnknown()).isEqualTo(unknown);
        assertThat(node.listener.getDroppedAfterCommit()).isEqualTo(dropped);
        assertThat(node.listener.getMessagesRejected()).isZero();
    }
}
