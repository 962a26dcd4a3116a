package io.trunkline.it.faults;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.Broker;
import io.trunkline.it.faults.Checker.Rule;
import io.trunkline.it.faults.Checker.Violation;
import io.trunkline.it.faults.Consumer.Habit;
import io.trunkline.it.faults.History.Kind;
import io.trunkline.it.faults.History.Outcome;
import io.trunkline.it.faults.History.Store;
import io.trunkline.it.harness.Amqp;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.Connection;

/** The clients of a soak on three nodes. Every store is bounded or drained, so nothing has a reason to grow. */
final class MixedLoad implements AutoCloseable {
    /** Some minutes' worth, so that a subscriber whose node was killed finds what it has missed. */
    private static final long LOG_CAPACITY = 6_000;

    /** The longest pause between two bursts, for 8 events a second from each publisher. */
    private static final IntSupplier PACE = () -> 600;

    private static final List<Store> ROUTED =
            List.of(new Store("balanced/jobs", Kind.QUEUE), new Store("multicast/news", Kind.QUEUE));

    private final Group group;
    private final History clustered;
    private final Map<Node, History> local = new LinkedHashMap<>();
    private final History routed = new History();
    private final Set<Event> routedAndReceived = ConcurrentHashMap.newKeySet();
    private final Map<Node, Quoter> quoters = new LinkedHashMap<>();
    private final Map<Node, Consumer> subscribers = new LinkedHashMap<>();
    private final List<Worker> writers = new ArrayList<>();
    private final List<Worker> readers = new ArrayList<>();
    private final Consumer hoarder;

    MixedLoad(Group group, History clustered, Random random) throws Exception {
        this.group = group;
        this.clustered = clustered;
        Node a = group.node("A");
        Node b = group.node("B");
        Node c = group.node("C");
        createChannel(a, Load.LOG.name(), LOG_CAPACITY, "", true);
        createChannel(a, Load.BALLAST, 1, "", true);
        createQueue(a, Load.WORK, true);
        // These two move on when their node goes, and resend.
        writers.add(new Publisher("to-log", Load.LOG, List.of(c, b), clustered, random.nextLong(), PACE));
        writers.add(new Publisher("to-work", Load.WORK, List.of(b, c), clustered, random.nextLong(), PACE));
        writers.add(new Publisher("to-log-at-A", Load.LOG, List.of(a), clustered, random.nextLong(), PACE));
        hoarder = new Consumer("hoarder", Load.WORK, Habit.HOARDING, c, clustered);
        for (Store address : ROUTED) {
            Node node = address.equals(ROUTED.get(0)) ? a : b;
            writers.add(new Publisher("router-at-" + node, address, List.of(node), routed, random.nextLong(), PACE));
        }
        for (Node node : group.nodes()) {
            addClientsOf(node, random);
        }
        writers.addAll(quoters.values());
        readers.addAll(subscribers.values());
        workers().forEach(Worker::start);
        hoarder.start();
    }

    private static Store queueOf(Node node) {
        return new Store("local-at-" + node, Kind.QUEUE);
    }

    private void addClientsOf(Node node, Random random) throws Exception {
        createQueue(node, queueOf(node), false);
        createChannel(node, Quoter.channelOf(node), 0, "symbol", false);
        createChannel(node, TransientClient.ballastOf(node), 1, "", false);
        var own = new History();
        local.put(node, own);
        quoters.put(node, new Quoter(node, own));
        subscribers.put(node, new Consumer("from-log-at-" + node, Load.LOG, Habit.PROMPT, node, clustered));
        writers.add(new Publisher("to-local-at-" + node, queueOf(node), List.of(node), own, random.nextLong(), PACE));
        writers.add(new TransientClient(node, own));
        readers.add(new Consumer("from-local-at-" + node, queueOf(node), Habit.PROMPT, node, own));
        readers.add(new Consumer("from-work-at-" + node, Load.WORK, Habit.PROMPT, node, clustered));
        for (Store address : ROUTED) {
            readers.add(new Sink(address.name(), node, routed, routedAndReceived));
        }
    }

    private static void createChannel(Node node, String name, long capacity, String key, boolean clustered)
            throws Exception {
        node.process.invoke(
                Broker.NAME, "createChannel", name, "persistent", "", capacity, "", "", key, !key.isEmpty(), clustered);
    }

    private static void createQueue(Node node, Store queue, boolean clustered) throws Exception {
        node.process.invoke(Broker.NAME, "createQueue", queue.name(), "persistent", "", 0L, "", "", 0, clustered);
    }

    private Stream<Worker> workers() {
        return Stream.concat(writers.stream(), readers.stream());
    }

    private Stream<History> histories() {
        return Stream.concat(Stream.of(clustered, routed), local.values().stream());
    }

    /** Waits until every client has got on, and asserts that none has a complaint. */
    void awaitProgress() {
        Map<Worker, Long> before =
                workers().collect(Collectors.toMap(worker -> worker, worker -> worker.progress.get()));
        eventually()
                .untilAsserted(() -> assertThat(workers().filter(worker -> worker.progress.get() == before.get(worker)))
                        .as("clients that are stuck")
                        .isEmpty());
        assertThat(histories().flatMap(history -> history.complaints().stream()))
                .isEmpty();
    }

    /** Stops the clients and then the nodes, and returns what is wrong with the histories and the journals. */
    List<Violation> finish() throws Exception {
        Worker.stop(writers);
        for (Node node : group.nodes()) {
            eventually()
                    .alias("the subscriber at " + node + " has every event")
                    .until(() -> subscribers.get(node).lastId()
                            == node.process.number(Amqp.channel(Load.LOG.name()), "LastEventId"));
            try (Client client = Client.create();
                    Connection connection = client.connect(node.host, node.amqpPort())) {
                quoters.get(node).check(connection);
            }
        }
        close();
        List<Replica> voters = group.stop();
        histories().forEach(history -> Trial.say(history.summary()));

        List<Violation> violations = new ArrayList<>(Checker.check(
                clustered, voters.stream().map(this::withDroppedEvents).toList()));
        for (Node node : group.nodes()) {
            Replica journal = Replica.read(node.name(), node.localJournal());
            journal.stores().keySet().retainAll(Set.of(queueOf(node).name()));
            violations.addAll(Checker.check(local.get(node), List.of(journal)));
        }
        routed.publishes().forEach((event, publish) -> {
            if (publish.outcome() == Outcome.ACCEPTED && !routedAndReceived.contains(event)) {
                violations.add(new Violation(Rule.LOST, "no consumer had " + event + ", " + publish));
            }
        });
        return violations;
    }

    /** The checker expects a channel to keep everything. What its capacity has dropped, the subscribers have had. */
    private Replica withDroppedEvents(Replica voter) {
        SortedMap<Long, Replica.Stored> log = voter.events(Load.LOG.name());
        long lastDropped = log.lastKey() - LOG_CAPACITY;
        clustered.deliveries().stream()
                .filter(delivery -> delivery.store().equals(Load.LOG) && delivery.id() <= lastDropped)
                .forEach(delivery -> log.putIfAbsent(delivery.id(), new Replica.Stored(delivery.event(), 0)));
        return voter;
    }

    @Override
    public void close() throws InterruptedException {
        Worker.stop(Stream.concat(workers(), Stream.of(hoarder)).toList());
    }
}
