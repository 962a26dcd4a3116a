package io.trunkline.router.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.network.ExternalBroker;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.router.internal.linkroute.LinkRoutes;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Whole links between routers. */
class LinkRouteTest {
    private final SimNetwork network = new SimNetwork(8).join("A-B B-C B-D");
    private final SimRouter a = network.router("A");
    private final SimRouter c = network.router("C");

    /** Keeps its links, and answers none. */
    private static final class Outside implements ExternalBroker {
        final List<Client> clients = new ArrayList<>();
        State state = State.CONNECTED;

        @Override
        public void attach(Attach request, Client client) {
            clients.add(client);
        }

        @Override
        public Status status() {
            return new Status(state, clients.size(), "outside", "", 0);
        }

        @Override
        public void close() {}
    }

    private Outside serve(String router, String connector) {
        var broker = new Outside();
        LinkRoutes routes = network.router(router).core.linkRoutes();
        routes.useBroker(connector, broker);
        routes.configure(connector, new LinkRoutes.Route("shop/#", true, true, connector, ""));
        return broker;
    }

    @Test
    void eachLinkGoesToTheLeastLoadedContainerThatIsUp() {
        List<Outside> brokers = List.of(serve("A", "near"), serve("C", "one"), serve("C", "two"), serve("D", "far"));
        network.pass(100);
        for (int i = 0; i < 12; i++) {
            a.sender("shop/orders");
            network.pass(100);
        }
        assertThat(brokers).map(it -> it.clients.size()).containsExactly(3, 3, 3, 3);

        brokers.get(0).state = ExternalBroker.State.WAITING;
        brokers.get(1).state = ExternalBroker.State.WAITING;
        List.copyOf(brokers.get(3).clients).forEach(client -> client.closed(LinkError.deleted("gone")));
        brokers.get(3).clients.clear();
        network.pass(100);
        a.sender("shop/orders");
        a.sender("shop/orders");
        network.run();

        assertThat(brokers).map(it -> it.clients.size()).containsExactly(3, 3, 3, 2);
    }

    @Test
    void routeTakesOnlyItsDirection() {
        a.core.linkRoutes().configure("in", new LinkRoutes.Route("balanced/#", true, false, "", ""));
        SimSender sender = a.sender("balanced/x");
        SimConsumer consumer = a.consumer("balanced/x");
        network.run();

        assertThat(sender.error.description()).contains("no container");
        assertThat(consumer.outlet).isNotNull();
    }

    @Test
    void lostHopSettlesWhatWasInFlightAndFreesBothEnds() {
        long idleBytes = a.memory.usedBytes();
        SimConsumer holder = c.holder("_local/x", 5);
        SimSender sender = a.sender("_topo/0/C/x").sendNumbers(5, 100_000);
        SimConsumer far = a.holder("_topo/0/C/y", 5);
        SimSender near = c.sender("_local/y").sendNumbers(3, 100_000);
        network.run();
        assertThat(holder.got).hasSize(5);
        assertThat(far.got).hasSize(3);

        network.kill("B");
        network.run();

        assertThat(sender.count(Outcome.INTERRUPTED)).isEqualTo(5);
        assertThat(near.count(Outcome.INTERRUPTED)).isEqualTo(3);
        assertThat(List.of(sender.error, far.error))
                .allSatisfy(it -> assertThat(it.description()).contains("router B"));
        assertThat(a.memory.usedBytes()).isLessThanOrEqualTo(idleBytes);
    }

    @Test
    void farRoutersAccessListAppliesAlsoToOpenLinks() {
        c.consumer("_local/x");
        SimSender ann = a.attach("_topo/0/C/x", "ann", new SimSender());
        SimSender bob = a.attach("_topo/0/C/x", "bob", new SimSender());
        network.run();

        c.guard.enforce(new AccessGuard.Rules() {
            @Override
            public CompletableFuture<Optional<String>> logIn(String name, String password, String host) {
                return CompletableFuture.completedFuture(Optional.of(name));
            }

            @Override
            public Optional<LinkError> refusal(Caller caller, Right right, String address) {
                return Optional.of(LinkError.unauthorized(address))
                        .filter(it -> caller.user().equals("ann"));
            }
        });
        c.submit(c.core.resolver()::checkRights);
        SimSender later = a.attach("_topo/0/C/x", "ann", new SimSender());
        network.run();

        assertThat(List.of(ann.error, later.error)).containsOnly(LinkError.unauthorized("_local/x"));
        assertThat(bob.error).isNull();
    }
}
