package io.trunkline.it.faults;

import static io.trunkline.it.harness.Trunkline.eventually;

import io.trunkline.broker.Broker;
import io.trunkline.it.faults.Consumer.Habit;
import io.trunkline.it.faults.History.Kind;
import io.trunkline.it.faults.History.Store;
import io.trunkline.it.harness.TestNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.exceptions.ClientException;

/** The clients of a trial. Every node has some, so they are on the leader, the followers and the non-voter. */
final class Load implements AutoCloseable {
    static final Store LOG = new Store("log", Kind.CHANNEL);

    /** None of its consumers ever fails, so one failure that the cluster has caused and counted makes an event dead. */
    static final Store WORK = new Store("work", Kind.QUEUE, 1);

    static final Store JOBS = new Store("jobs", Kind.QUEUE, JobLoad.DELIVERY_LIMIT);

    /** Is nearly always full and then refuses, so that an outcome depends on the moment at which it is decided. */
    static final Store SMALL = new Store("small", Kind.QUEUE, 1);

    /** Has no consumer but a {@link Probe}. */
    static final Store IDLE = new Store("idle", Kind.QUEUE, 1);

    /** Only fills the log, and is not checked. */
    static final String BALLAST = "ballast";

    private final List<Worker> workers = new ArrayList<>();

    /** Those that must get on whenever their node serves. */
    private final List<Worker> steady = new ArrayList<>();

    private final Group group;
    private final Random random;
    private final Applications applications;
    private final JobLoad jobs;
    private LocalLoad local;
    private boolean localWiped;

    Load(Group group, History history, Random random, Applications applications) throws Exception {
        this.applications = applications;
        this.group = group;
        this.random = random;
        List<Node> nodes = group.nodes();
        TestNode first = nodes.get(0).process;
        create(first, "Channel", LOG.name(), "persistent", "", 0L, "", "", "", false, true);
        create(first, "Channel", BALLAST, "persistent", "", 1L, "", "", "", false, true);
        Node last = nodes.get(nodes.size() - 1);
        for (Store queue : List.of(WORK, JOBS, IDLE, SMALL)) {
            createQueue(last, queue, queue == SMALL ? 50 : 0, true);
        }
        for (Node node : nodes) {
            for (Store store : List.of(LOG, WORK, SMALL)) {
                String name = "to-%s-at-%s".formatted(store.name(), node);
                (store == SMALL ? workers : steady)
                        .add(new Publisher(
                                name, store, List.of(node), history, random.nextLong(), group::longestPauseMillis));
            }
            steady.add(new Consumer("from-log-at-" + node, LOG, Habit.PROMPT, node, history));
            steady.add(new Consumer("from-work-at-" + node, WORK, Habit.PROMPT, node, history));
            workers.add(new Consumer("hoarder-at-" + node, WORK, Habit.HOARDING, node, history));
            List<Node> route = route(nodes, nodes.indexOf(node));
            Store store = nodes.indexOf(node) % 2 == 0 ? LOG : WORK;
            steady.add(new Publisher(
                    "roamer-from-" + node, store, route, history, random.nextLong(), group::longestPauseMillis));
        }
        for (Node node : List.of(nodes.get(1), last)) {
            steady.add(new Mover(
                    "mover-at-" + node,
                    WORK,
                    LOG,
                    List.of(node),
                    history,
                    random.nextLong(),
                    group::longestPauseMillis));
        }
        steady.add(new Consumer("from-small", SMALL, Habit.SLOW, last, history));
        local = new LocalLoad(group.leader(), random, group::longestPauseMillis);
        jobs = new JobLoad(JOBS, WORK, nodes, history, random, group::longestPauseMillis);
        workers.addAll(steady);
        workers.forEach(Worker::start);
    }

    /** The nodes in the order in which a client tries them. */
    static List<Node> route(List<Node> nodes, int first) {
        List<Node> route = new ArrayList<>(nodes);
        Collections.rotate(route, -first);
        return route;
    }

    /** One with a capacity refuses when it is full. */
    static void createQueue(Node node, Store queue, long capacity, boolean clustered) {
        String whenFull = capacity == 0 ? "" : "reject";
        create(
                node.process,
                "Queue",
                queue.name(),
                "persistent",
                "",
                capacity,
                whenFull,
                "",
                queue.deliveryLimit(),
                clustered);
    }

    /** An election can cut the call off, before or after it has taken effect. The name is the first setting. */
    private static void create(TestNode node, String kind, Object... settings) {
        eventually().untilAsserted(() -> {
            if (!node.strings(Broker.NAME, kind + "Names").contains((String) settings[0])) {
                node.invoke(Broker.NAME, "create" + kind, settings);
            }
        });
    }

    LocalLoad local() {
        return local;
    }

    /** Waits until the clients of clustered stores get on that cannot leave these nodes. */
    void awaitProgress(List<Node> side) {
        group.resumeFullLoad();
        Worker.awaitProgress(Stream.concat(steady.stream(), jobs.steady().stream())
                .filter(worker -> worker.isConfinedTo(side))
                .toList());
        applications.awaitProgress(side);
    }

    /** Due between faults, when every node serves. */
    void awaitAllClients() {
        if (localWiped) {
            local = new LocalLoad(local.host, random, group::longestPauseMillis);
            localWiped = false;
        }
        Worker.awaitProgress(Stream.of(steady, jobs.steady(), local.jobs.steady())
                .flatMap(List::stream)
                .toList());
        applications.awaitProgress(group.nodes());
    }

    void awaitEveryAction() {
        jobs.awaitEveryAction();
        local.jobs.awaitEveryAction();
    }

    /** Wipes a node that has stopped. Its local stores end with that, and so are judged first. */
    void wipe(Node node) throws Exception {
        if (node == local.host) {
            local.close();
            local.judge();
            localWiped = true;
        }
        node.wipe();
    }

    /** Writes about a megabyte to the log. */
    static void addBallast(Node node) throws ClientException {
        try (Client client = Client.create();
                Connection connection = client.connect(node.host, node.amqpPort())) {
            Sender sender = connection.openSender(BALLAST);
            for (int i = 0; i < 4; i++) {
                sender.send(Message.create(new byte[250_000]).durable(true)).awaitAccepted(60, TimeUnit.SECONDS);
            }
        }
    }

    @Override
    public void close() throws InterruptedException {
        Worker.stop(workers);
        jobs.close();
        local.close();
    }
}
