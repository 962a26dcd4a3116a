package io.trunkline.amqp;

import static io.trunkline.amqp.Controller.accepting;
import static io.trunkline.amqp.Controller.in;
import static io.trunkline.amqp.Node.eventually;
import static io.trunkline.amqp.Peer.rejection;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.io.IOException;
import java.util.Map;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.transactions.Declare;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Role;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionTest {
    private static final String ROLLBACK = "amqp:transaction:rollback";
    private static final String UNKNOWN = "amqp:transaction:unknown-id";
    private static final String LIMIT = "amqp:resource-limit-exceeded";
    private static final byte[] MESSAGE = Peer.message(100);

    @RegisterExtension
    final Node node = new Node();

    private Probe probe;
    private ProbeBroker services;
    private Peer peer;
    private Controller control;

    private Binary start() throws IOException {
        probe = node.start().probe("a");
        services = node.brokerServices();
        peer = node.session();
        peer.attach(Peer.sender(0, "a"));
        control = Controller.attach(peer);
        return control.declare();
    }

    private void receive(int count) throws IOException {
        peer.attach(Peer.receiver(1, "a"));
        peer.send(peer.credit(1, 0, count));
        probe.deliver(count, MESSAGE);
        for (int i = 0; i < count; i++) {
            peer.receive();
        }
    }

    private void mark(int first, int last, Binary id) throws IOException {
        peer.send(new Disposition()
                .setRole(Role.RECEIVER)
                .setFirst(first)
                .setLast(last)
                .setState(accepting(id)));
    }

    @Test
    void workThatComesWithTheDischargeIsPartOfTheCommit() throws IOException {
        Binary id = start();
        receive(2);
        probe.accepts = false;

        peer.settle(0, 1, accepting(id)).transfer(peer.delivery(0).setState(in(id)), MESSAGE);
        control.beginCommit(id).roundTrip();
        assertThat(services.steps(0)).containsExactlyInAnyOrder("ACCEPTED 0", "ACCEPTED 1", "send");
        probe.accept(1);

        assertThat(peer.expect(Disposition.class).getState()).isInstanceOf(TransactionalState.class);
        assertThat(peer.expect(Disposition.class).getState()).isInstanceOf(Accepted.class);
        assertThat(services.steps(0)).endsWith("commit");
        rejection(control.commit(id), UNKNOWN);
    }

    @Test
    void oneLinkWorksInSeveralTransactionsAndOutsideThem() throws IOException {
        Binary first = start();
        Binary second = control.declare();
        receive(3);

        peer.write(
                peer.transferFrame(peer.delivery(0).setSettled(true).setState(in(first)), MESSAGE),
                peer.transferFrame(peer.delivery(0).setSettled(true), MESSAGE),
                peer.transferFrame(peer.delivery(0).setSettled(true).setState(in(second)), MESSAGE));
        peer.settle(0, 0, accepting(second))
                .settle(1, 1, Accepted.getInstance())
                .settle(2, 2, accepting(first));
        control.commit(first);
        control.rollBack(second);

        assertThat(services.steps(0))
                .containsExactlyInAnyOrder("send", "ACCEPTED 2", "commit")
                .endsWith("commit");
        assertThat(services.steps(1))
                .containsExactlyInAnyOrder("send", "ACCEPTED 0", "rollback")
                .endsWith("rollback");
        assertThat(probe.messages).hasSize(1);
        assertThat(probe.outcomes()).hasSize(1);
    }

    @Test
    void unsettledDeliveriesSurviveARollbackAndAreSettledByACommit() throws IOException {
        Binary first = start();
        receive(4);
        mark(0, 3, first);
        control.rollBack(first);
        Binary second = control.declare();
        mark(1, 2, second);

        Disposition settled = control.beginCommit(second).expect(Disposition.class);

        assertThat(settled)
                .returns(1L, Disposition::getFirst)
                .returns(2L, Disposition::getLast)
                .returns(true, Disposition::getSettled)
                .returns(Role.SENDER, Disposition::getRole);
        assertThat(peer.expect(Disposition.class).getState()).isInstanceOf(Accepted.class);
        assertThat(services.steps(0)).containsExactly("rollback");
        assertThat(services.steps(1)).containsExactly("ACCEPTED 1", "ACCEPTED 2", "commit");
        peer.settle(0, 3, null);
        eventually(() -> assertThat(probe.outcomes())
                .containsExactly(
                        io.trunkline.messaging.spi.link.Subscriber.Outcome.FAILED,
                        io.trunkline.messaging.spi.link.Subscriber.Outcome.FAILED));
    }

    @Test
    void workOutlivesItsLinks() throws IOException {
        Binary id = start();
        receive(2);
        probe.accepts = false;
        mark(0, 1, id);
        peer.settle(0, 0, null).transfer(peer.delivery(0).setSettled(true).setState(in(id)), MESSAGE);
        peer.send(new Detach().setHandle(0)).expect(Detach.class);
        peer.send(new Detach().setHandle(1)).expect(Detach.class);
        probe.accept(1);

        assertThat(control.commit(id)).isInstanceOf(Accepted.class);
        assertThat(services.steps(0)).containsExactlyInAnyOrder("ACCEPTED 0", "ACCEPTED 1", "send", "commit");
        assertThat(probe.inletDetaches).containsExactly(EndCause.CLIENT_REQUEST);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void workThatCrossesOurDetachFailsTheCommit(boolean sends) throws IOException {
        Binary id = start();
        receive(1);
        (sends ? probe.publisher : probe.subscriber).closed(LinkError.deleted("gone"));
        peer.expect(Detach.class);

        if (sends) {
            peer.transfer(peer.delivery(0).setState(in(id)), MESSAGE);
        } else {
            peer.settle(0, 0, accepting(id));
        }

        rejection(control.commit(id), ROLLBACK);
        assertThat(services.steps(0)).containsExactly("aborted");
    }

    @Test
    void rejectedMessageFailsTheCommitAlsoIfSentSettled() throws IOException {
        Binary id = start();

        peer.transfer(peer.delivery(0).setSettled(true).setState(in(id)), new byte[] {1, 2, 3});

        rejection(control.commit(id), ROLLBACK);
        assertThat(peer.publish(MESSAGE)).isInstanceOf(Accepted.class);
    }

    @Test
    void storesRefusalIsARollback() throws IOException {
        Binary id = start();
        services.delayCommit(0).complete(WriteOutcome.refused(LinkError.overLimit("queue 'a' is full")));

        assertThat(rejection(control.commit(id), ROLLBACK).getDescription()).contains("'a' is full");
    }

    @Test
    void unknownIdClosesTheLinkThatNamesIt() throws IOException {
        start();
        receive(1);
        var unknown = new Binary(new byte[] {7});

        peer.transfer(peer.delivery(0).setState(in(unknown)), MESSAGE).expectDetach(UNKNOWN);
        peer.settle(0, 0, accepting(unknown)).expectDetach(UNKNOWN);
        Controller.attach(node.session(), Accepted.DESCRIPTOR_SYMBOL)
                .beginCommit(unknown)
                .expectDetach(UNKNOWN);

        assertThat(probe.settlements).isEmpty();
    }

    @Test
    void misuseOfTheControlLinkGetsTheSpecifiedErrors() throws IOException {
        Binary id = start();
        rejection(control.send("commit").expect(Disposition.class).getState(), "amqp:decode-error");
        peer.transfer(peer.delivery(0).setState(in(id)).setMore(true), MESSAGE);
        control.beginCommit(id).expectDetach(ROLLBACK);
        assertThat(services.steps(0)).containsExactly("aborted");

        Peer other = Controller.attach(node.session()).peer();
        other.transfer(
                        other.delivery(Controller.HANDLE).setSettled(true),
                        Peer.sections(new AmqpValue<>(new Declare())))
                .expectDetach("amqp:illegal-state");
    }

    @Test
    void acquisitionAndDestinationsWithoutTransactionsAreRefused() throws IOException {
        Binary id = start();
        probe.transacts = false;
        receive(1);
        peer.attach(Peer.receiver(2, "a"));

        peer.send(peer.credit(2, 0, 1).setProperties(Map.of(Symbol.valueOf("txn-id"), id)))
                .expectDetach("amqp:not-implemented");
        rejection(control.post(id, MESSAGE), "amqp:not-implemented");
        peer.settle(0, 0, accepting(id)).expectDetach("amqp:not-implemented");
        rejection(control.commit(id), ROLLBACK);
    }

    @ParameterizedTest
    @CsvSource({"link, rollback", "session, rollback", "connection, rollback", "socket, lost"})
    void endOfWhatCarriesItRollsItBack(String what, String step) throws IOException {
        post(start(), 1);

        switch (what) {
            case "link" -> peer.send(new Detach().setHandle(Controller.HANDLE).setClosed(true));
            case "session" -> peer.send(new End());
            case "connection" -> peer.send(new Close());
            default -> peer.close();
        }

        eventually(() -> assertThat(services.steps(0)).containsExactly("send", step));
    }

    private void post(Binary id, int messages) throws IOException {
        for (int i = 0; i < messages; i++) {
            assertThat(control.post(id, MESSAGE)).isInstanceOf(Accepted.class);
        }
    }

    @Test
    void sizeAndNumberAreBounded() throws IOException {
        node.listener.setMaxTransactionBytes(1000);
        node.listener.setMaxTransactionOperations(3);
        node.listener.setMaxTransactions(2);
        Binary large = start();
        Binary busy = control.declare();
        receive(2);

        assertThat(rejection(
                                control.send(new Declare())
                                        .expect(Disposition.class)
                                        .getState(),
                                LIMIT)
                        .getDescription())
                .contains("MaxTransactions");
        rejection(control.post(large, Peer.message(1000)), LIMIT);
        rejection(control.post(large, MESSAGE), ROLLBACK);
        assertThat(rejection(control.commit(large), ROLLBACK).getDescription()).contains("MaxTransactionBytes");
        post(busy, 2);
        peer.settle(0, 1, accepting(busy)).expectDetach(LIMIT);
        assertThat(rejection(control.commit(busy), ROLLBACK).getDescription()).contains("MaxTransactionOperations");

        Binary small = control.declare();
        post(small, 3);
        assertThat(control.commit(small)).isInstanceOf(Accepted.class);
    }

    @Test
    void messagesStayChargedWithoutShuttingTheWindowUpToAQuarterOfTheBudget() throws IOException {
        node.router.setMemoryLimitBytes(4 << 20);
        Binary id = start();
        byte[] message = Peer.message(50_000);

        for (int i = 0; i < 20; i++) {
            while (peer.allowedFrames() == 0) {
                peer.next();
            }
            assertThat(control.post(id, message)).isInstanceOf(Accepted.class);
        }
        assertThat(node.router.getMemoryUsedBytes()).isGreaterThan(1_000_000);
        rejection(control.post(id, message), LIMIT);

        node.router.runtime().memory().charge(4 << 20);
        assertThat(control.rollBack(id)).as("a discharge needs no memory").isInstanceOf(Accepted.class);
        node.router.runtime().memory().charge(-(4 << 20));
        eventually(() -> assertThat(node.router.getMemoryUsedBytes()).isZero());
    }
}
