package io.trunkline.amqp;

import static io.trunkline.amqp.Node.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.ReceiverSettleMode;
import org.apache.qpid.protonj2.types.transport.Role;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The listener settles a consumer's outcome only once a crash cannot undo it. */
class SettleModeSecondTest {
    @RegisterExtension
    final Node node = new Node();

    private Probe probe;
    private Peer peer;

    @BeforeEach
    void receiveThree() throws IOException {
        probe = node.start().probe("a");
        peer = node.session().consume(Peer.receiver(0, "a").setReceiverSettleMode(ReceiverSettleMode.SECOND), probe, 3);
    }

    private CompletableFuture<WriteOutcome> sync(int number) {
        eventually(() -> assertThat(probe.syncs).hasSize(number + 1));
        return probe.syncs.get(number);
    }

    @Test
    void eachOutcomeWaitsForASyncThatBeganAfterIt() throws IOException {
        peer.propose(0, 0, Accepted.getInstance());
        CompletableFuture<WriteOutcome> first = sync(0);
        assertThat(probe.outcomes()).containsExactly(Outcome.ACCEPTED);
        peer.propose(0, 0, Accepted.getInstance())
                .propose(1, 1, Accepted.getInstance())
                .propose(2, 2, Accepted.getInstance())
                .roundTrip();

        first.complete(WriteOutcome.ACCEPTED);
        assertThat(peer.expect(Disposition.class))
                .returns(0L, Disposition::getFirst)
                .returns(false, Disposition::hasLast)
                .returns(true, Disposition::getSettled)
                .returns(Role.SENDER, Disposition::getRole)
                .returns(Accepted.getInstance(), Disposition::getState);
        peer.roundTrip();

        sync(1).complete(WriteOutcome.ACCEPTED);
        assertThat(peer.expect(Disposition.class))
                .returns(1L, Disposition::getFirst)
                .returns(2L, Disposition::getLast);
    }

    @Test
    void unknownSyncClosesTheLinkAndNothingIsSettled() throws IOException {
        peer.propose(0, 0, Accepted.getInstance());

        sync(0).complete(WriteOutcome.unknown("the sync failed"));

        assertThat(peer.expectDetach("amqp:internal-error").getDescription()).contains("unknown");
        assertThat(probe.detaches).containsExactly(EndCause.NODE);
        peer.propose(1, 1, Accepted.getInstance()).roundTrip();
    }

    @Test
    void outcomeAfterADetachIsSettledToo() throws IOException {
        peer.send(new Detach().setHandle(0)).expect(Detach.class);
        peer.propose(0, 2, Accepted.getInstance());

        sync(0).complete(WriteOutcome.ACCEPTED);

        assertThat(peer.expect(Disposition.class).getLast()).isEqualTo(2);
    }

    @Test
    void whatTheClientSettlesItselfNeedsNoSync() throws IOException {
        peer.settle(0, 2, Accepted.getInstance()).send(new Close()).expect(Close.class);

        assertThat(probe.outcomes()).hasSize(3);
        assertThat(probe.syncs).isEmpty();
    }
}
