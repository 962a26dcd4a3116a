package io.trunkline.kernel;

import static io.trunkline.kernel.TestNode.attribute;
import static io.trunkline.kernel.TestNode.mbean;

import io.trunkline.coordination.Candidacy;
import io.trunkline.coordination.ClusterCounter;
import io.trunkline.coordination.ClusterMap;
import io.trunkline.coordination.CoordinationMXBean;
import io.trunkline.coordination.FencedLock;
import io.trunkline.coordination.Lease;
import io.trunkline.coordination.SingletonService;
import io.trunkline.coordination.spi.CoordinationProvider;
import io.trunkline.coordination.spi.CoordinationScope;
import io.trunkline.coordination.spi.NodeCoordination;
import io.trunkline.mux.spi.ordered.OrderedLog;
import io.trunkline.mux.spi.ordered.OrderedState;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.JMException;
import javax.management.MBeanRegistration;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** Stands in for replication. It adds what it is asked to the {@link Probe}'s events, and a test activates its candidates. */
public class FakeReplication implements CoordinationProvider, NodeCoordination, MBeanRegistration {
    static final String FILE = "replication-service.xml";

    /** The one that was built last. */
    static volatile FakeReplication current;

    final List<Candidate> candidates = new CopyOnWriteArrayList<>();

    private volatile MBeanServer server;
    private volatile boolean knowsVoters;
    private volatile boolean serving;

    static void write(TestNode node, boolean voters) throws IOException {
        node.write(FILE, mbean(FakeReplication.class.getName(), NAME, attribute("KnowsVoters", voters)));
    }

    public void setKnowsVoters(boolean voters) {
        knowsVoters = voters;
    }

    public void start() throws JMException {
        Probe.note("start replication");
        if (knowsVoters) {
            hearOfVoters();
        }
    }

    public void stop() throws JMException {
        Probe.note("stop replication");
        if (serving) {
            serving = false;
            server.unregisterMBean(new ObjectName(CoordinationMXBean.NAME));
        }
    }

    void hearOfVoters() throws JMException {
        serving = true;
        server.registerMBean(new Probe(), new ObjectName(CoordinationMXBean.NAME));
    }

    @Override
    public Optional<NodeCoordination> coordination() {
        return serving ? Optional.of(this) : Optional.empty();
    }

    /** The last thread that has retired a log. */
    static volatile Thread retiredBy;

    @Override
    public OrderedLog open(String stack, String id, boolean hasState, byte[] origin, OrderedState state) {
        Probe.note("open log " + id);
        return (OrderedLog) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {OrderedLog.class},
                (log, method, arguments) -> switch (method.getName()) {
                    case "isReady", "awaitReady" -> true;
                    case "problem" -> "";
                    case "progress" -> new OrderedLog.Progress(0, 0, 0);
                    case "retire" -> {
                        retiredBy = Thread.currentThread();
                        yield null;
                    }
                    case "close" -> {
                        Probe.note("close log " + id);
                        yield null;
                    }
                    default -> null;
                });
    }

    @Override
    public CoordinationScope newScope() {
        return new Scope();
    }

    @Override
    public ObjectName preRegister(MBeanServer mbeanServer, ObjectName name) {
        server = mbeanServer;
        current = this;
        return name;
    }

    @Override
    public void postRegister(Boolean done) {}

    @Override
    public void preDeregister() {}

    @Override
    public void postDeregister() {}

    /** An object of the type whose toString() is its kind and name. */
    private static <T> T named(Class<T> type, String name) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> type.getSimpleName() + " " + name));
    }

    private final class Scope implements CoordinationScope {
        @Override
        public FencedLock lock(String name) {
            return named(FencedLock.class, name);
        }

        @Override
        public ClusterCounter counter(String name) {
            return named(ClusterCounter.class, name);
        }

        @Override
        public ClusterMap map(String name) {
            return named(ClusterMap.class, name);
        }

        @Override
        public Candidacy singleton(String name, SingletonService service) {
            Probe.note("candidate " + name);
            Candidate candidate = new Candidate(name, service);
            candidates.add(candidate);
            return candidate;
        }

        @Override
        public void close() {
            Probe.note("close scope");
        }
    }

    final class Candidate implements Candidacy, Lease {
        final String name;

        private final SingletonService service;
        private volatile boolean active;

        Candidate(String name, SingletonService service) {
            this.name = name;
            this.service = service;
        }

        void activate() throws Exception {
            active = true;
            service.activate(this);
        }

        void deactivate() throws Exception {
            service.deactivate();
            active = false;
        }

        @Override
        public long token() {
            return 7;
        }

        @Override
        public boolean isHeld() {
            return active;
        }

        @Override
        public void close() {
            try {
                if (active) {
                    deactivate();
                }
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
            candidates.remove(this);
            Probe.note("withdraw " + name);
        }
    }
}
