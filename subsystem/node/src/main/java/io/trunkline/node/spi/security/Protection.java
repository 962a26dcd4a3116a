package io.trunkline.node.spi.security;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.base.spi.threads.VitalThreads;
import io.trunkline.broker.AccessMXBean;
import io.trunkline.broker.spi.cluster.ClusterFiles;
import io.trunkline.management.spi.access.PortExposure;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.mux.spi.StackTls;
import io.trunkline.node.internal.certificate.CertificateMXBean;
import io.trunkline.node.internal.certificate.ManagedCertificate;
import io.trunkline.node.internal.log.Logging;
import io.trunkline.node.spi.NodeException;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.settings.NodeOptions;
import io.trunkline.security.spi.tls.Certificates;
import io.trunkline.security.spi.tls.NodeTls;
import io.trunkline.transport.SeedDiscovery;
import io.trunkline.transport.VirtualMulticast;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jboss.logging.Logger;

/** Decides whether a node may listen where it is told to, and puts its certificate to use on all its ports. */
public final class Protection implements AutoCloseable {
    private static final int REFRESH_SECONDS = 2;
    private static final int WARNING_DAYS = 30;
    private static final String OR_INSECURE = "On a network that you trust, add --insecure instead";

    private final Home home;
    private final NodeOptions settings;
    private final boolean insecure;
    private final Optional<NodeTls> tls;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("trunkline-certificate", Protection.class));

    /** Fails for all that can be known before the boot, and changes nothing. */
    public Protection(Home home, NodeOptions settings, boolean insecure) throws NodeException {
        this.home = home;
        this.settings = settings;
        this.insecure = insecure;
        try {
            tls = NodeTls.load(home.tls());
        } catch (IOException e) {
            throw new NodeException(
                    "cannot use TLS: " + NodeException.describe(e)
                            + "\nRun 'trunkline tls renew' where the authority is, and 'trunkline tls install' here",
                    e);
        }
        String address = settings.advertised().getHostAddress().replaceFirst("%.*", "");
        if (tls.isEmpty() && isExposed()) {
            throw new NodeException(("%s is not a loopback address, so the node needs a certificate and a user:%n"
                            + "  trunkline tls issue NAME=%s%n"
                            + "  trunkline tls install trunkline-authority/nodes/NAME --home %s%n%s")
                    .formatted(settings.bind().getHostAddress(), address, home.directory(), addUser()));
        }
        if (tls.isPresent() && !Certificates.hosts(tls.get().certificate()).contains(address)) {
            throw new NodeException(("the node's address is %s, and its certificate is %s%n"
                            + "Give --bind one of those, or install one from 'trunkline tls issue NAME=%s'")
                    .formatted(address, Certificates.describe(tls.get().certificate()), address));
        }
        if (needsOwnUsers() && Files.notExists(home.data())) {
            throw noUsers();
        }
    }

    private boolean isExposed() {
        return !insecure && !settings.bind().isLoopbackAddress();
    }

    /** A node that shares its users may know none until it has joined. Its listeners admit only admin until then. */
    private boolean needsOwnUsers() {
        return isExposed() && !ClusterFiles.expectsGroup(settings.voters(), home.data());
    }

    private String addUser() {
        return "  trunkline user add USER --home " + home.directory() + System.lineSeparator() + OR_INSECURE;
    }

    private NodeException noUsers() {
        return new NodeException("%s is not a loopback address, and the node has no users. Add one first:%n%s"
                .formatted(settings.bind().getHostAddress(), addUser()));
    }

    /** Comes before any port is opened. */
    @SuppressWarnings("FutureReturnValueIgnored") // The tasks log what goes wrong.
    public void enforce(MBeanServer server) throws NodeException {
        System.setProperty(NodeSettings.INSECURE, String.valueOf(insecure));
        NodeTls.install(tls);
        StackTls.require(tls.map(node -> new StackTls<>(
                VirtualMulticast.class, SeedDiscovery.class, transport -> transport.useTls(node::context))));
        boolean hasSecret = tls.isEmpty() && NodeSecret.enforce(home, settings);
        if (insecure && !settings.bind().isLoopbackAddress()) {
            log().warnf(
                            "Running with --insecure: anyone who reaches %s may %s",
                            settings.bind().getHostAddress(),
                            tls.isPresent()
                                    ? "use the broker as anonymous"
                                    : (hasSecret ? "" : "join the cluster and ")
                                            + "use the broker, and nothing is encrypted");
        }
        if (tls.isPresent()) {
            log().infof(
                            "All ports use TLS, with the certificate %s",
                            Certificates.describe(tls.get().certificate()));
            var certificate = new ManagedCertificate(tls.get());
            try {
                server.registerMBean(
                        new DescribedMBean(certificate, CertificateMXBean.class),
                        new ObjectName(CertificateMXBean.OBJECT_NAME));
            } catch (JMException e) {
                throw new IllegalStateException("cannot register " + CertificateMXBean.OBJECT_NAME, e);
            }
            timer.scheduleWithFixedDelay(
                    VitalThreads.guard(tls.get()::refresh), REFRESH_SECONDS, REFRESH_SECONDS, TimeUnit.SECONDS);
            timer.scheduleWithFixedDelay(VitalThreads.guard(() -> warnOfExpiry(certificate)), 0, 1, TimeUnit.DAYS);
        }
    }

    private static Logger log() {
        return Logger.getLogger(Logging.CATEGORY);
    }

    private static void warnOfExpiry(CertificateMXBean certificate) {
        if (certificate.getDaysLeft() < WARNING_DAYS) {
            log().warnf(
                            "No new connection will work after %s, when the node's certificate expires; see 'trunkline tls renew'",
                            certificate.getNotAfter());
        }
    }

    public boolean usesTls() {
        return tls.isPresent();
    }

    /** How management is reached at this address, which the operator may have given by name. */
    public PortExposure exposure(InetSocketAddress bind) {
        return new PortExposure(tls.map(NodeTls::context), () -> {
            Set<String> names = new HashSet<>(Set.of(bind.getHostString()));
            tls.ifPresent(node -> names.addAll(Certificates.hosts(node.certificate())));
            try {
                names.add(InetAddress.getLocalHost().getHostName());
            } catch (UnknownHostException e) {
                log().debug("This machine's own name does not resolve", e);
            }
            return names;
        });
    }

    /** Only the broker can tell, once it has read its journal. A node that deploys none has no AMQP clients. */
    public void requireUsers(MBeanServer server) throws NodeException {
        try {
            if (needsOwnUsers()
                    && server.getAttribute(new ObjectName(AccessMXBean.NAME), "Users") instanceof String[] users
                    && users.length == 0) {
                throw noUsers();
            }
        } catch (InstanceNotFoundException e) {
            log().debug("The node has no broker", e);
        } catch (JMException e) {
            throw new NodeException("cannot tell whether the node has users: " + e.getMessage(), e);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
