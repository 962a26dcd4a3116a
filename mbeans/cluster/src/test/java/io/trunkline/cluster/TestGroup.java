package io.trunkline.cluster;

import static io.trunkline.broker.TestBroker.eventually;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.trunkline.broker.RunningBroker;
import io.trunkline.broker.StoreMXBean;
import io.trunkline.broker.TestBroker;
import io.trunkline.broker.TestPublisher;
import io.trunkline.broker.TestSubscriber;
import io.trunkline.cluster.internal.gateway.Gateway;
import io.trunkline.cluster.internal.gateway.LocalBroker;
import io.trunkline.cluster.internal.leader.LeaderStores;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.cluster.internal.wire.AdminProto.AdminRequest;
import io.trunkline.cluster.internal.wire.GatewayFrameCodec;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.journal.spi.file.FileJournal;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.FramePieces;
import io.trunkline.peering.spi.frame.PeerConnection;
import io.trunkline.peering.spi.frame.PeerFrame;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.JMX;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Two nodes, and a leader whose "majority" is one journal that the test can cut off. Every frame is encoded on its way. */
final class TestGroup implements BeforeEachCallback, AfterEachCallback {
    final RunningBroker a = new RunningBroker();
    final RunningBroker b = new RunningBroker();
    private final Map<RunningBroker, Wire> wires = new HashMap<>();
    private final Map<RunningBroker, Wire> answers = new HashMap<>();
    private Path home;
    private Journal majority;
    private Term term;
    private LeaderStores leader;
    private int elections;

    /** The node whose lanes and memory the next leader uses. */
    RunningBroker host = a;

    /** What becomes of the leader's commits. */
    enum Fate {
        COMMITTED,
        /** Committed, but the leader never hears of it. */
        UNHEARD,
        LOST
    }

    private final class Term {
        final List<CompletableFuture<Void>> hanging = new CopyOnWriteArrayList<>();
        volatile Fate fate = Fate.COMMITTED;
        volatile boolean over;

        Journal journal() {
            return (Journal) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {Journal.class},
                    (proxy, method, arguments) -> switch (method.getName()) {
                        case "commit", "append" -> commit((Changes) arguments[0]);
                        case "close" -> null;
                        default -> method.invoke(majority, arguments);
                    });
        }

        synchronized CompletableFuture<Void> commit(Changes changes) {
            if (over) {
                return CompletableFuture.failedFuture(new IOException("deposed"));
            }
            CompletableFuture<Void> synced = fate == Fate.LOST ? null : majority.commit(changes);
            if (fate == Fate.COMMITTED) {
                return synced;
            }
            var never = new CompletableFuture<Void>();
            hanging.add(never);
            return never;
        }

        synchronized void end() {
            over = true;
            hanging.forEach(it -> it.completeExceptionally(new IOException("deposed")));
        }
    }

    private static final class Wire implements PeerConnection {
        final CompletableFuture<PeerConnection> far = new CompletableFuture<>();
        volatile boolean closed;
        volatile boolean losing;

        final Queue<Class<?>> passed = new ConcurrentLinkedQueue<>();
        final Queue<String> storesAskedAbout = new ConcurrentLinkedQueue<>();

        @Override
        public synchronized void send(PeerFrame frame) {
            if (!closed && !losing) {
                passed.add(frame.getClass());
                if (frame instanceof GatewayFrame.Call call) {
                    storesAskedAbout.add(assertDoesNotThrow(() -> AdminRequest.parseFrom(call.request()))
                            .getStore());
                }
                FramePieces.split(frame).forEachRemaining(it -> far.join()
                        .send(GatewayFrameCodec.decode(GatewayFrameCodec.encode(it))));
            }
        }

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                far.join().close();
            }
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        a.beforeEach(context);
        b.beforeEach(context);
        home = Files.createDirectory(Path.of(a.broker.getDataDirectory(), "majority"));
        majority = FileJournal.open(home);
        for (RunningBroker node : List.of(a, b)) {
            gateway(node).explainBy(() -> "the test has no leader");
            gateway(node).want();
        }
    }

    static Gateway gateway(RunningBroker node) {
        return LocalBroker.of(node.broker).gateway();
    }

    /** Deposes any leader, and connects the nodes to a new one. */
    void elect(RunningBroker... nodes) throws IOException {
        depose();
        majority.commit(new Changes()).join();
        term = new Term();
        leader = LocalBroker.of(host.broker).lead(term.journal(), "group", "leader-" + ++elections);
        for (RunningBroker node : nodes.length == 0 ? new RunningBroker[] {a, b} : nodes) {
            connect(node);
        }
    }

    void dial(RunningBroker node) {
        var up = new Wire();
        var down = new Wire();
        down.far.complete(gateway(node).connect(up));
        up.far.complete(leader.accept(down));
        wires.put(node, up);
        answers.put(node, down);
    }

    /** How many such frames the node has sent on its present connection. */
    long count(RunningBroker node, Class<? extends PeerFrame> kind) {
        return wires.get(node).passed.stream().filter(kind::equals).count();
    }

    /** How many requests about the store the node has sent on its present connection. The alarms ask about no single store. */
    long trips(RunningBroker node, String store) {
        return wires.get(node).storesAskedAbout.stream().filter(store::equals).count();
    }

    /** Until its next connection. */
    void loseAnswersTo(RunningBroker node) {
        answers.get(node).losing = true;
    }

    void connect(RunningBroker node) {
        dial(node);
        eventually()
                .until(() -> gateway(node).leader().equals("leader-" + elections)
                        && gateway(node).problem().isEmpty());
    }

    void disconnect(RunningBroker node) {
        wires.get(node).close();
        eventually().until(() -> gateway(node).leader().isEmpty());
    }

    void decide(Fate fate) {
        term.fate = fate;
    }

    void awaitHangingCommit() {
        eventually().until(() -> !term.hanging.isEmpty());
    }

    void depose() {
        if (leader != null) {
            leader.closeConnections();
            term.end();
            leader.close();
            leader = null;
            eventually()
                    .until(() ->
                            gateway(a).leader().isEmpty() && gateway(b).leader().isEmpty());
        }
    }

    StoreMXBean queue(String name) {
        a.broker.createQueue(name, "", "", 0, "", "", 10, true);
        return store(a, "Queue", name);
    }

    static StoreMXBean store(RunningBroker node, String type, String name) {
        try {
            var own = new ObjectName("trunkline:type=" + type + ",name=" + name);
            eventually().until(() -> node.server.isRegistered(own));
            return JMX.newMXBeanProxy(node.server, own, StoreMXBean.class);
        } catch (MalformedObjectNameException e) {
            throw new IllegalArgumentException(e);
        }
    }

    static List<String> stored(StoreMXBean store) {
        return store.peek(1_000).stream().map(StoreMXBean.EventInfo::body).toList();
    }

    static TestPublisher publisher(RunningBroker node, String address) {
        var publisher = new TestPublisher();
        node.router.attach(TestBroker.request(address, Caller.ANONYMOUS), publisher);
        eventually().until(() -> publisher.credit() > 0 || publisher.error != null);
        return publisher;
    }

    static TestSubscriber subscriber(RunningBroker node, Attach request, int credit) {
        var subscriber = new TestSubscriber();
        node.router.attach(request, subscriber);
        return subscriber.awaitAnswer().grant(credit);
    }

    static TestSubscriber subscriber(RunningBroker node, String address, int credit) {
        return subscriber(node, TestBroker.request(address, Caller.ANONYMOUS), credit);
    }

    static Transaction begin(RunningBroker node) {
        return node.router.brokerServices().orElseThrow().begin();
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        depose();
        majority.close();
        b.afterEach(context);
        a.afterEach(context);
    }
}
