package io.trunkline.node.spi.boot;

import io.trunkline.broker.spi.cluster.ClusterFiles;
import io.trunkline.kernel.Kernel;
import io.trunkline.kernel.KernelOptions;
import io.trunkline.management.spi.access.ManagementAccess;
import io.trunkline.management.spi.access.PortExposure;
import io.trunkline.management.spi.audit.AdminAccount;
import io.trunkline.management.spi.audit.AuditLog;
import io.trunkline.management.spi.endpoint.HttpEndpoint;
import io.trunkline.management.spi.endpoint.JmxEndpoint;
import io.trunkline.management.spi.health.NodeHealth;
import io.trunkline.management.spi.health.NodeReadiness;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.mux.spi.ObjectFilter;
import io.trunkline.node.internal.boot.BootChecks;
import io.trunkline.node.internal.boot.ManagedNode;
import io.trunkline.node.internal.boot.NodeLife;
import io.trunkline.node.internal.log.Logging;
import io.trunkline.node.internal.watchdog.Watchdog;
import io.trunkline.node.spi.NodeException;
import io.trunkline.node.spi.home.Endpoints;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.home.HomeLibraries;
import io.trunkline.node.spi.home.Installation;
import io.trunkline.node.spi.security.Protection;
import io.trunkline.node.spi.settings.JBossProperties;
import io.trunkline.node.spi.settings.NodeOptions;
import io.trunkline.security.spi.AdminPassword;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.management.JMException;
import javax.management.MBeanServer;
import org.jboss.logging.Logger;
import org.jgroups.Global;

/** Boots a node, and takes it down in the reverse order. It may be closed at any point of its boot. */
public final class Node {
    private static final Logger LOG = Logger.getLogger(Logging.CATEGORY);

    private static final int DEFAULT_SEEDS = 5;

    private final Home home;
    private final NodeOptions settings;
    private final Protection protection;
    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    private final NodeLife health;
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final CountDownLatch closed = new CountDownLatch(1);

    public Node(Home home, NodeOptions settings, Protection protection) {
        this.protection = protection;
        this.home = home;
        this.settings = settings;
        health = new NodeLife(settings.name());
    }

    /** Returns once the first deployments have settled. After a failure the caller still closes the node. */
    public void start(boolean withSamples) throws IOException, InterruptedException {
        limitDeserialization();
        own(home.lock());
        boolean clustered = ClusterFiles.expectsGroup(settings.voters(), home.data());
        home.prepare(Installation.current(), withSamples, clustered);
        if (clustered) {
            home.supplyReplication(Installation.current());
        }
        Logging logging = Logging.start(home.logFile());
        own(logging::reportRepeats);
        LOG.infof("Starting Trunkline %s as %s in %s", Installation.version(), settings.name(), home.directory());
        publishProperties();
        own(protection).enforce(server);
        hintAtSeeds();
        HomeLibraries libraries = HomeLibraries.open(home);
        libraries.registerJdbcDrivers();
        BootChecks.requireStackPort(home, settings, libraries.classLoader());
        String password = home.password();
        Endpoints endpoints = startManagement(logging, password);
        Watchdog.start(logging.file(), settings.name());

        NodeRuntime runtime =
                own(new NodeRuntime(NodeSettings.from(System.getProperties()), new AdminPassword(password)));
        Kernel kernel = own(
                Kernel.create(KernelOptions.of(home.deployments(), home.data().resolve("tmp/deployments"))
                        .withMBeanServer(server)
                        .withRuntime(runtime)
                        .withLifecycleTimeout(settings.lifecycleTimeout())
                        .withModules(libraries, libraries.sharedModules())));
        kernel.start();
        BootChecks.requireSound(kernel.deployments());
        BootChecks.requireOwnStack(server, libraries.classLoader());
        if (clustered) {
            BootChecks.requireReplication(kernel.deployments());
        }
        if (!settings.voters().isEmpty()) {
            BootChecks.requireVoterDirectory(server);
        }
        protection.requireUsers(server);
        logging.showConsole();
        BootChecks.awaitState(server, settings.voters().equals(List.of(settings.name())));

        if (health.becomeUp()) {
            System.out.printf(
                    "Trunkline ready: node %s, console %s (user %s, password in %s)%n",
                    settings.name(), endpoints.httpUrl(), AdminAccount.USER, home.passwordFile());
        }
    }

    public void awaitClose() throws InterruptedException {
        closed.await();
    }

    public synchronized void close() {
        boolean wasUp = health.beginStopping();
        while (!opened.isEmpty()) {
            closeQuietly(opened.pop());
        }
        if (wasUp) {
            LOG.infof("Stopped %s", settings.name());
        }
        closed.countDown();
    }

    /** JGroups reads the property once, and takes a pattern with a mistake for no filter at all. */
    public static void limitDeserialization() throws NodeException {
        System.setProperty(Global.DESERIALIZATION_FILTER, ObjectFilter.jgroupsPattern());
        try {
            ObjectInputFilter.Config.createFilter(System.getProperty(Global.DESERIALIZATION_FILTER));
        } catch (IllegalArgumentException e) {
            throw new NodeException(
                    Global.DESERIALIZATION_FILTER + " is not a serial filter pattern: " + e.getMessage(), e);
        }
    }

    private void hintAtSeeds() {
        if (settings.seeds().isEmpty() && settings.portOffset() >= DEFAULT_SEEDS) {
            LOG.infof(
                    "Port %d is not a default seed, so other nodes find this one only through --seeds, or through a node at offset 0 to %d",
                    NodeOptions.STACK_PORT + settings.portOffset(), DEFAULT_SEEDS - 1);
        }
    }

    private void publishProperties() throws IOException {
        settings.publishTo(System.getProperties());
        JBossProperties.publishTo(System.getProperties(), settings, home, Installation.current());
        System.setProperty(NodeSettings.HOME, home.directory().toString());
        System.getProperties()
                .putIfAbsent(
                        "trunkline.spool.dir", home.data().resolve("tmp/spool").toString());
        System.getProperties().putIfAbsent("trunkline.state.dir", home.states().toString());
    }

    private Endpoints startManagement(Logging logging, String password) throws IOException {
        var accounts = new AdminAccount(password, home.monitorPassword());
        var readiness = new NodeReadiness(server, health::get);
        var http = new InetSocketAddress(settings.bind(), NodeOptions.HTTP_PORT + settings.portOffset());
        var jmx = new InetSocketAddress(settings.bind(), NodeOptions.JMX_PORT + settings.portOffset());
        var endpoints = new Endpoints(
                ProcessHandle.current().pid(),
                settings.advertised().getHostAddress(),
                http.getPort(),
                jmx.getPort(),
                protection.usesTls());
        PortExposure exposure = protection.exposure(http);
        ManagementAccess gate;
        try {
            health.register(server, new ManagedNode(home, settings, endpoints, readiness));
            logging.register(server);
            gate = new ManagementAccess(server, accounts, own(AuditLog.open(home.auditFile())));
        } catch (JMException e) {
            throw new IllegalStateException("cannot register the node's own MBeans", e);
        }
        HttpEndpoint httpEndpoint;
        try {
            httpEndpoint = HttpEndpoint.start(http, exposure, gate, readiness);
        } catch (IOException e) {
            throw BootChecks.cannotListen("HTTP", http, e);
        }
        own(httpEndpoint);
        JmxEndpoint jmxEndpoint;
        try {
            jmxEndpoint = JmxEndpoint.start(jmx, exposure, settings.advertised(), gate);
        } catch (IOException e) {
            throw BootChecks.cannotListen("JMX", jmx, e);
        }
        own(jmxEndpoint);
        endpoints.write(home);
        own(() -> Files.deleteIfExists(Endpoints.file(home)));
        return endpoints;
    }

    private synchronized <T extends AutoCloseable> T own(T resource) throws NodeException {
        if (health.get() == NodeHealth.STOPPING) {
            closeQuietly(resource);
            throw new NodeException("stopped while starting");
        }
        opened.push(resource);
        return resource;
    }

    private static void closeQuietly(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception e) {
            LOG.warn("A step of the shutdown failed", e);
        }
    }
}
