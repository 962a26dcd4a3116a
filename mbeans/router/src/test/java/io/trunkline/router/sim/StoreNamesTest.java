package io.trunkline.router.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.messaging.spi.address.StoreDirectory.Owner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * How the nodes of a cluster agree on which of them has a store. They claim the same names while connections break and
 * nodes crash. {@code -Dsimulation.seeds} sets the number of runs.
 */
class StoreNamesTest {
    private final Map<String, SimDirectory> nodes = new TreeMap<>();
    private SimNetwork network = new SimNetwork(5);
    private long incarnation = 1;

    private SimDirectory node(String name) {
        return nodes.computeIfAbsent(name, unused -> new SimDirectory(network, name));
    }

    /** Starts a node, or starts it again, and connects it to those that run. */
    private void start(String name) {
        network.start(name, ++incarnation);
        node(name).open();
        for (String other : List.copyOf(network.routers.keySet())) {
            if (other.compareTo(name) != 0) {
                network.connect(other.compareTo(name) < 0 ? other : name, other.compareTo(name) < 0 ? name : other, 1);
            }
        }
        changeView();
    }

    private void kill(String name) {
        network.kill(name);
        changeView();
    }

    private void changeView() {
        List<String> view = List.copyOf(network.routers.keySet());
        view.forEach(name -> node(name).sees(view));
    }

    private void cluster(String... names) {
        List.of(names).forEach(this::start);
        network.run().pass(4_000);
    }

    private Optional<Owner> use(String node, String... stores) {
        CompletableFuture<Optional<Owner>> answer = node(node).use(stores);
        network.run();
        assertThat(answer).isDone();
        return answer.join();
    }

    private List<String> holders(String... stores) {
        return nodes.values().stream()
                .filter(node -> List.of(stores).stream().anyMatch(node.stores::contains))
                .map(node -> node.name)
                .toList();
    }

    /** Connections break and come back at once, and nodes crash one at a time, in the midst of the claims. */
    @ParameterizedTest
    @MethodSource("io.trunkline.router.sim.SimulationTest#seeds")
    void noNameEverHasTwoStoresAndAllNodesEndWithTheTruth(long seed) {
        network = new SimNetwork(seed);
        Random random = network.random;
        List<String> names =
                IntStream.range(0, 2 + random.nextInt(4)).mapToObj(i -> "n" + i).toList();
        cluster(names.toArray(String[]::new));
        if (random.nextBoolean()) {
            network.connect(names.get(1), names.get(0), 1);
        }
        for (int round = 0; round < 20; round++) {
            List<CompletableFuture<Optional<Owner>>> answers = new ArrayList<>();
            String crashing = random.nextInt(4) == 0 ? names.get(random.nextInt(names.size())) : "";
            for (int event = 0; event < 25; event++) {
                SimDirectory node = node(names.get(random.nextInt(names.size())));
                String store = "s" + random.nextInt(4);
                if (event == 12 && !crashing.isEmpty()) {
                    network.kill(crashing);
                    start(crashing);
                } else if (random.nextInt(12) == 0 && !network.wires.isEmpty()) {
                    network.wires.get(random.nextInt(network.wires.size())).sever();
                } else if (random.nextInt(3) == 0) {
                    List.of(store, store + "/dead").stream()
                            .filter(node.stores::contains)
                            .forEach(node::delete);
                } else if (holders(store, store + "/dead").stream().noneMatch(node.name::equals)) {
                    var answer =
                            random.nextBoolean() ? node.use(store, store + "/dead") : node.use(store + "/dead", store);
                    if (!node.name.equals(crashing)) {
                        answers.add(answer);
                    }
                }
                for (int step = random.nextInt(12); step > 0; step--) {
                    network.steps(1);
                    checkOneStoreEach();
                }
            }
            for (int tick = 0; tick < 50; tick++) {
                network.pass(100);
                checkOneStoreEach();
            }
            assertThat(answers).allMatch(CompletableFuture::isDone);
            nodes.values().forEach(this::checkKnowledge);
        }
    }

    private void checkOneStoreEach() {
        IntStream.range(0, 4)
                .forEach(i -> assertThat(holders("s" + i, "s" + i + "/dead")).hasSizeLessThan(2));
    }

    private void checkKnowledge(SimDirectory node) {
        nodes.values().stream().filter(other -> !other.equals(node)).forEach(other -> assertThat(
                        node.recorded.getOrDefault(other.name, Set.of()))
                .as("what %s has recorded of %s", node.name, other.name)
                .isEqualTo(other.stores));
    }

    @Test
    void ofSimultaneousClaimsOneWinsAndTheOthersAreToldWhich() {
        cluster("A", "B", "C");
        var answers = nodes.values().stream().map(node -> node.use("orders")).toList();
        network.run();

        assertThat(holders("orders")).hasSize(1);
        assertThat(answers).allMatch(CompletableFuture::isDone);
        assertThat(answers.stream().flatMap(answer -> answer.join().stream()))
                .hasSize(2)
                .allMatch(Owner::reachable);
    }

    @Test
    void anAbsentNodesNamesStayTakenAfterARestartAndForANodeThatNeverMetIt() {
        cluster("A", "B");
        use("A", "orders");
        kill("A");
        kill("B");
        cluster("B", "C");

        assertThat(List.of(use("B", "orders"), use("C", "orders")))
                .containsOnly(Optional.of(new Owner("A", "orders", false)));
        assertThat(use("C", "other")).isEmpty();
        var sender = new SimSender();
        node("C").tell(names -> names.carry(new Owner("A", "orders", true), null, sender));
        network.run();
        assertThat(sender.error.description()).contains("'orders' is on node A", "router forget A");
    }

    @Test
    void forgettingANodeFreesItsNamesEverywhereAndItsReturnIsReportedAsAClash() {
        cluster("A", "B", "C");
        use("A", "orders");
        assertThatThrownBy(() -> node("B").names().forget("A")).hasMessageContaining("is running");
        kill("A");
        network.run();
        assertThatThrownBy(() -> node("B").names().forget("a")).hasMessageContaining("A: 1, away");
        node("B").tell(names -> names.forget("A"));
        network.run();

        assertThat(node("C").recorded.get("A")).isEmpty();
        assertThat(use("C", "orders")).isEmpty();
        cluster("A");
        assertThat(node("A").names().clashes()).containsExactly("'orders' is also on C");
        assertThat(node("C").names().clashes()).containsExactly("'orders' is also on A");
        node("A").delete("orders");
        network.run();
        assertThat(node("C").names().clashes()).isEmpty();
    }

    @Test
    void aStartingNodeAnswersOnlyOnceItHasMetTheOthers() {
        cluster("A");
        use("A", "orders");
        network.add("B");
        node("B").open();
        node("B").tell(names -> names.meshHas(Set.of(), false));
        CompletableFuture<Optional<Owner>> answer = node("B").use("orders");
        network.pass(3_000);
        changeView();
        network.pass(3_000);
        assertThat(answer).isNotDone();

        network.join("A-B");
        assertThat(answer).isCompletedWithValue(Optional.of(new Owner("A", "orders", true)));
    }

    @Test
    void aFrozenOrUnconnectedMemberDelaysANewNameOnlyOnce() {
        cluster("A", "B");
        network.cut.add(List.of("A", "B"));
        network.wires.forEach(wire -> wire.freeze(true));
        node("A").sees(List.of("B", "never-connected"));
        CompletableFuture<Optional<Owner>> answer = node("A").use("first");
        network.pass(17_000);
        assertThat(answer).isNotDone();
        network.pass(3_000);

        assertThat(answer).isCompletedWithValue(Optional.empty());
        assertThat(use("A", "second")).isEmpty();
    }

    @Test
    void aRouterOfAnotherClusterTakesNoPart() {
        cluster("A");
        network.join("A-X");
        node("X").open();
        node("X").sees(List.of("A"));
        network.pass(11_000);

        assertThat(List.of(use("A", "orders"), use("X", "orders"))).containsOnly(Optional.empty());
        assertThat(node("A").names().clashes()).isEmpty();
    }

    @Test
    void twentyThousandStoresAreListedOnceAndAChangeThenCostsAFewBytes() {
        IntStream.range(0, 20_000).forEach(i -> node("A").stores.add("shop/orders/" + i));
        cluster("A", "B");
        assertThat(node("B").recorded.get("A")).hasSize(20_000);
        assertThat(network.framedBytes).isLessThan(20_000 * 20L);

        long before = network.framedBytes;
        use("A", "one-more");
        node("A").delete("shop/orders/7");
        network.run().pass(5_000);
        assertThat(network.framedBytes - before).isLessThan(100);
        assertThat(use("B", "shop/orders/7")).isEmpty();
    }
}
