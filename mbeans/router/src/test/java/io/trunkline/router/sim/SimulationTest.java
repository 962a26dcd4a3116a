package io.trunkline.router.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Joins up to 100 real router cores in random graphs, and checks shortest paths, outcomes and single delivery. Links
 * fail, return and change their cost, and routers restart, all under traffic. {@code -Dsimulation.seeds} and
 * {@code -Dsimulation.first} choose other runs.
 */
class SimulationTest {
    private static final long FAR = Long.MAX_VALUE / 4;
    private static final List<String> ADDRESSES = List.of("multicast/m", "closest/c", "balanced/b");

    private record Placed<T>(SimRouter router, String address, T client) {}

    private final List<Placed<SimConsumer>> consumers = new ArrayList<>();
    private final List<Placed<SimSender>> senders = new ArrayList<>();
    private SimNetwork network;
    private Random random;
    private List<String> names;
    private long[][] costs;
    private int lastId;

    static LongStream seeds() {
        long first = Long.getLong("simulation.first", 0);
        return LongStream.range(first, first + Long.getLong("simulation.seeds", 25));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void pathsAreShortestAndMulticastsArriveOnceAfterEachUpheaval(long seed) {
        network = new SimNetwork(seed);
        random = network.random;
        grow(seed % 25 == 0 ? 100 : 2 + random.nextInt(seed % 5 == 0 ? 60 : 14));
        for (int round = 0; round < 3; round++) {
            for (int event = 0; event < 10; event++) {
                senders.stream().filter(it -> it.client().credit > 0).forEach(it -> it.client()
                        .send(++lastId, 20));
                network.steps(random.nextInt(20 * names.size()));
                disturb();
            }
            // Long enough for every connector to try again, and sometimes to forget routers that are out of reach.
            network.pass(names.size() < 20 && random.nextInt(3) == 0 ? 65_000 : 5_000);
            costs = shortestCosts();
            checkOutcomes();
            checkPaths();
            senders.forEach(this::checkDelivery);
        }
    }

    private void grow(int size) {
        names = IntStream.range(0, size).mapToObj(i -> "r" + i).toList();
        names.forEach(network::add);
        // Few distinct costs make many ties, which is where routers could disagree.
        int mostCost = random.nextBoolean() ? 2 : 20;
        for (int i = 1; i < size; i++) {
            network.connect(names.get(i), names.get(random.nextInt(i)), 1 + random.nextInt(mostCost));
        }
        for (int extra = random.nextInt(size + 1); extra > 0; extra--) {
            String from = pick(names);
            String to = pick(names);
            if (!from.equals(to)) {
                network.connect(from, to, 1 + random.nextInt(mostCost));
            }
        }
        network.routers.values().forEach(this::populate);
    }

    private void populate(SimRouter router) {
        for (String address : ADDRESSES) {
            while (random.nextInt(address.startsWith("multicast") ? 3 : 2 + names.size() / 3) == 0) {
                consumers.add(new Placed<>(router, address, router.consumer(address)));
            }
            if (random.nextInt(1 + names.size() / 5) == 0) {
                senders.add(new Placed<>(router, address, router.sender(address)));
            }
        }
    }

    private <T> T pick(Collection<T> choices) {
        return List.copyOf(choices).get(random.nextInt(choices.size()));
    }

    private void disturb() {
        List<String> edge = pick(network.edges.keySet());
        switch (random.nextInt(7)) {
            case 0, 1, 2 -> network.fail(edge);
            case 3, 4 -> network.cut.removeIf(unused -> random.nextBoolean());
            case 5 -> network.connect(edge.get(0), edge.get(1), 1 + random.nextInt(5));
            default -> {
                network.kill(edge.get(0));
                senders.removeIf(it -> it.router().dead);
                // Its clock may have been set back meanwhile, though never to the very same moment.
                populate(network.start(edge.get(0), 1_000L * (1 + random.nextInt(1_000_000))));
            }
        }
    }

    /** By Floyd and Warshall, which shares nothing with the routers' way. */
    private long[][] shortestCosts() {
        long[][] cost = new long[names.size()][names.size()];
        for (int i = 0; i < cost.length; i++) {
            Arrays.fill(cost[i], FAR);
            cost[i][i] = 0;
        }
        for (List<String> edge : network.edges.keySet()) {
            cost[names.indexOf(edge.get(0))][names.indexOf(edge.get(1))] = direct(edge.get(0), edge.get(1));
            cost[names.indexOf(edge.get(1))][names.indexOf(edge.get(0))] = direct(edge.get(0), edge.get(1));
        }
        for (int via = 0; via < cost.length; via++) {
            for (long[] from : cost) {
                for (int to = 0; to < cost.length; to++) {
                    from[to] = Math.min(from[to], from[via] + cost[via][to]);
                }
            }
        }
        return cost;
    }

    private long direct(String one, String other) {
        long cost = FAR;
        for (List<String> edge : List.of(List.of(one, other), List.of(other, one))) {
            if (network.edges.containsKey(edge) && !network.cut.contains(edge)) {
                cost = Math.min(cost, network.edges.get(edge));
            }
        }
        return cost;
    }

    private long cost(SimRouter from, SimRouter to) {
        return costs[names.indexOf(from.name)][names.indexOf(to.name)];
    }

    /** Each hop brings a message nearer by exactly its cost, so paths are shortest and have no loop. */
    private void checkPaths() {
        for (SimRouter from : network.routers.values()) {
            for (SimRouter to : network.routers.values()) {
                String hop = from.core.routes().nextHop(to.name);
                long byHop = hop == null ? FAR : direct(from.name, hop) + cost(network.routers.get(hop), to);
                if (!from.equals(to)) {
                    assertThat(byHop)
                            .as("%s to %s by %s", from.name, to.name, hop)
                            .isEqualTo(cost(from, to));
                }
            }
        }
    }

    /** These hold for what was sent in the midst of the upheaval too. */
    private void checkOutcomes() {
        long unaccepted = senders.stream()
                .mapToLong(it -> it.client().sent.size() - it.client().count(Outcome.ACCEPTED))
                .sum();
        assertThat(network.started.stream()
                        .mapToLong(it -> it.core.drops().total())
                        .sum())
                .as("the drops that the routers have counted")
                .isGreaterThanOrEqualTo(unaccepted);
        Map<Object, Long> copies = consumers.stream()
                .flatMap(it -> it.client().got.stream())
                .collect(Collectors.groupingBy(id -> id, Collectors.counting()));
        for (Placed<SimSender> sender : senders) {
            assertThat(sender.client().receipts).isEmpty();
            assertThat(sender.client().outcomes).hasSameSizeAs(sender.client().sent);
            sender.client().outcomes.forEach((id, outcome) -> {
                long count = copies.getOrDefault(id, 0L);
                long most = outcome == Outcome.RELEASED ? 0 : sender.address().startsWith("multicast") ? FAR : 1;
                assertThat(count)
                        .as("copies of %s, %s", id, outcome)
                        .isBetween(outcome == Outcome.ACCEPTED ? 1L : 0L, most);
            });
        }
    }

    private void checkDelivery(Placed<SimSender> sender) {
        List<Placed<SimConsumer>> reachable = consumers.stream()
                .filter(it -> !it.router().dead
                        && it.address().equals(sender.address())
                        && cost(sender.router(), it.router()) < FAR)
                .toList();
        if (reachable.isEmpty()) {
            return;
        }
        Object id = ++lastId;
        sender.client().send(id, 20);
        network.run();
        List<Placed<SimConsumer>> served = consumers.stream()
                .flatMap(it -> it.client().got.stream().filter(id::equals).map(unused -> it))
                .toList();
        assertThat(sender.client().outcomes.get(id)).isEqualTo(Outcome.ACCEPTED);
        if (sender.address().startsWith("multicast")) {
            assertThat(served).isEqualTo(reachable);
            return;
        }
        assertThat(served).hasSize(1);
        if (sender.address().startsWith("closest")) {
            long nearest = reachable.stream()
                    .mapToLong(it -> cost(sender.router(), it.router()))
                    .min()
                    .orElseThrow();
            assertThat(cost(sender.router(), served.get(0).router())).isEqualTo(nearest);
        }
    }
}
