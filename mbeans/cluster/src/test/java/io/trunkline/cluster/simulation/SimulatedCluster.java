package io.trunkline.cluster.simulation;

import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.catalog.JournalCatalog;
import io.trunkline.broker.spi.cluster.BrokerParts;
import io.trunkline.broker.spi.cluster.CatalogMirror;
import io.trunkline.broker.spi.cluster.LocalAccess;
import io.trunkline.broker.spi.cluster.LocalSubscriptions;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.runtime.CatalogResources;
import io.trunkline.cluster.internal.gateway.Gateway;
import io.trunkline.cluster.internal.leader.LeaderStores;
import io.trunkline.cluster.internal.protocol.ClusterRuntime;
import io.trunkline.cluster.internal.wire.GatewayFrameCodec;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.peering.spi.frame.PeerConnection;
import io.trunkline.peering.spi.frame.PeerFrame;
import io.trunkline.security.spi.AdminPassword;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Real gateways, leaders and stores on one thread. The seed decides what runs next, and what breaks. */
final class SimulatedCluster {
    private static final String STORE = "orders";
    private static final int NODES = 3;
    private static final int ALL = Integer.MAX_VALUE;

    final List<RecordingPublisher> publishers = new ArrayList<>();

    private final Random random;
    private final UnaryOperator<PeerFrame> inTransit;
    private final SteppedClock clock = new SteppedClock();
    private final List<Changes.Change> log = new ArrayList<>();
    private final List<Node> nodes = new ArrayList<>();
    /** The last is the group's leader. The others are deposed, and do not know it yet. */
    private final List<Leader> leaders = new ArrayList<>();

    private final List<Pipe> pipes = new ArrayList<>();
    private int elections;

    private record Leader(LeaderStores stores, TermJournal journal, SteppedLane lane) {}

    private final class Node {
        final SteppedLane lane = new SteppedLane(clock);
        final Gateway gateway;
        final List<RecordingPublisher> clients = new ArrayList<>();
        Pipe connection;

        Node() {
            var broker = new BrokerParts(
                    ignoring(AddressSpace.class),
                    new NodeRuntime(NodeSettings.from(new Properties()), AdminPassword.NONE),
                    Path.of("unused"),
                    name -> false,
                    ignoring(LocalSubscriptions.class),
                    ignoring(LocalAccess.class),
                    ignoring(CatalogMirror.Listener.class),
                    () -> false);
            gateway = new Gateway(broker, runtimeOn(lane));
            gateway.want();
        }

        void dial(Leader leader) {
            connection = new Pipe();
            var back = new Pipe();
            back.receiver = gateway.connect(connection);
            connection.receiver = leader.stores().accept(back);
            pipes.addAll(List.of(connection, back));
        }

        RecordingPublisher anyClient() {
            clients.removeIf(it -> it.gone);
            if (clients.size() < 2) {
                var client = new RecordingPublisher("p" + publishers.size());
                publishers.add(client);
                clients.add(client);
                var caller = new Caller(Caller.ANONYMOUS, "127.0.0.1", client.name, client.name);
                gateway.attach(Attach.to(STORE, Attach.Wants.ANY, caller), client);
            }
            return any(clients);
        }
    }

    /** One direction of a connection. Every frame is encoded on its way. */
    private final class Pipe implements PeerConnection {
        final Deque<PeerFrame> frames = new ArrayDeque<>();
        PeerConnection receiver;
        boolean closed;
        boolean silent;
        boolean over;

        @Override
        public void send(PeerFrame frame) {
            if (!closed) {
                frames.add(GatewayFrameCodec.decode(GatewayFrameCodec.encode(inTransit.apply(frame))));
            }
        }

        @Override
        public void close() {
            closed = true;
        }

        /** What was sent before a close may still arrive, even after a later connection's frames. */
        void deliver(int most) {
            for (int i = 0; i < most && !silent && !frames.isEmpty(); i++) {
                receiver.send(frames.remove());
            }
            if (closed && (silent || frames.isEmpty())) {
                over = true;
                receiver.close();
            }
        }
    }

    SimulatedCluster(long seed, UnaryOperator<PeerFrame> inTransit) throws IOException {
        random = new Random(seed);
        this.inTransit = inTransit;
        elect();
        while (nodes.size() < NODES) {
            nodes.add(new Node());
        }
    }

    /** For the parts of a broker that a publisher's messages never reach. */
    private static <T> T ignoring(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getReturnType() == boolean.class ? false : null));
    }

    private ClusterRuntime runtimeOn(SteppedLane lane) {
        var resources = new CatalogResources(() -> lane, new MemoryBudget(16 << 20), new AccessGuard());
        return new ClusterRuntime(clock, random, resources, 1, (job, threads) -> new DirectExecutor());
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private Leader leader() {
        return leaders.get(leaders.size() - 1);
    }

    /** Opens the stores that the group's log holds, as a leader would whom no gateway reaches. */
    private void administer(Consumer<StoreAdmin> work) throws IOException {
        var catalog = new JournalCatalog(
                new TermJournal(log, true),
                runtimeOn(new SteppedLane(clock).eager()).resources(),
                clock,
                () -> false,
                ignoring(JournalCatalog.Listener.class));
        work.accept(catalog.admin());
        catalog.close();
    }

    /** Each leader has more room than the last, so it could store what the last one refused. */
    private void elect() throws IOException {
        if (!leaders.isEmpty()) {
            leader().journal().loseMajority(random);
        }
        Map<String, String> settings =
                Map.of("type", "persistent", "whenFull", "reject", "maxBytes", String.valueOf(4_000 * ++elections));
        administer(admin -> admin.define(
                SettingsText.forCreate(Kind.CHANNEL, STORE, settings).applyToDefaults(Kind.CHANNEL, STORE)));
        var lane = new SteppedLane(clock);
        var journal = new TermJournal(log, false);
        leaders.add(new Leader(
                new LeaderStores(journal, runtimeOn(lane), () -> false, "group", "leader-" + elections),
                journal,
                lane));
    }

    private void endDeposedLeaders() {
        while (leaders.size() > 1) {
            Leader deposed = leaders.remove(0);
            deposed.lane().eager();
            deposed.stores().closeConnections();
            deposed.journal().end();
            deposed.stores().close();
        }
    }

    void step() throws IOException {
        int choice = random.nextInt(1_000);
        Node node = any(nodes);
        int few = 1 + random.nextInt(6);
        pipes.removeIf(it -> it.over);
        if (choice < 50) {
            node.anyClient().send(random);
        } else if (choice < 270) {
            node.lane.run(few);
        } else if (choice < 470) {
            any(leaders).lane().run(2 * few);
        } else if (choice < 550) {
            leader().journal().replicate(few);
        } else if (choice < 570) {
            clock.pass(random.nextInt(300));
        } else if (choice < 620) {
            if (node.connection == null || node.connection.closed) {
                node.dial(any(leaders));
            }
        } else if (choice < 635) {
            fail(node);
        } else if (!pipes.isEmpty()) {
            any(pipes).deliver(few);
        }
    }

    private void fail(Node node) throws IOException {
        switch (random.nextInt(10)) {
            case 0, 1 -> elect();
            case 2, 3, 4 -> endDeposedLeaders();
            case 5 -> node.dial(any(leaders));
            case 6 -> node.anyClient().leave(any(List.of(EndCause.values())));
            case 7 -> crash(node);
            default -> {
                if (!pipes.isEmpty()) {
                    Pipe broken = any(pipes);
                    broken.silent = true;
                    broken.closed |= random.nextBoolean();
                }
            }
        }
    }

    private void crash(Node node) {
        node.clients.forEach(it -> it.gone = true);
        nodes.set(nodes.indexOf(node), new Node());
    }

    /** Connects every node to the leader, and lets everything run with no further fault. */
    void heal() {
        endDeposedLeaders();
        for (int round = 0; round < 200; round++) {
            clock.pass(10);
            for (Node node : nodes) {
                if (round == 0 || node.connection.closed) {
                    node.dial(leader());
                }
                node.lane.run(ALL);
            }
            pipes.removeIf(it -> it.over);
            pipes.forEach(it -> it.deliver(ALL));
            leader().lane().run(ALL);
            leader().journal().replicate(ALL);
        }
    }

    /** The messages in the group's log, by event id. */
    NavigableMap<Long, String> stored() throws IOException {
        NavigableMap<Long, String> stored = new TreeMap<>();
        administer(admin -> {
            for (int before = -1; before < stored.size(); ) {
                before = stored.size();
                admin.peekAsText(STORE, stored.isEmpty() ? 0 : stored.lastKey(), 100)
                        .forEach(event -> stored.put(event.id(), event.body().split(" ", 2)[0]));
            }
        });
        return stored;
    }
}
