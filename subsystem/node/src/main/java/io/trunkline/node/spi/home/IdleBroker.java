package io.trunkline.node.spi.home;

import io.trunkline.base.spi.xml.ExpansionException;
import io.trunkline.base.spi.xml.PropertyExpander;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import io.trunkline.broker.Broker;
import io.trunkline.broker.spi.cluster.ClusterFiles;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.node.spi.NodeException;
import io.trunkline.router.Router;
import io.trunkline.security.spi.AdminPassword;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;

/** The broker of a home in which no node runs, with no port, so that users can be added before the first start. */
public final class IdleBroker implements Closeable {
    private final MBeanServer server = MBeanServerFactory.newMBeanServer();
    private final NodeRuntime runtime;
    private final Router router;
    private final Broker broker;
    private final Closeable lock;

    private IdleBroker(NodeSettings settings, Closeable lock) {
        runtime = new NodeRuntime(settings, AdminPassword.NONE);
        router = new Router(runtime);
        broker = new Broker(router);
        this.lock = lock;
    }

    /** Nothing if a node runs there, or if the directory is no home, as after a slip in {@code --home}. */
    public static Optional<IdleBroker> open(Home home) throws IOException {
        if (!Files.isDirectory(home.directory().resolve("conf")) || home.isLocked()) {
            return Optional.empty();
        }
        NodeSettings settings;
        try {
            settings = NodeSettings.from(System.getProperties());
        } catch (IllegalArgumentException e) {
            throw new NodeException(String.valueOf(e.getMessage()), e);
        }
        if (ClusterFiles.expectsGroup(settings.voters(), home.data())) {
            throw new NodeException("no node is running in " + home.directory()
                    + ", and its cluster shares its users; start it, or give the --home of one that runs");
        }
        home.requireKnownFormat();
        var idle = new IdleBroker(settings, home.lock());
        try {
            home.keepPrivate();
            idle.router.setConfigurationFile("");
            idle.router.create();
            idle.server.registerMBean(idle.broker, new ObjectName(Broker.NAME));
            idle.broker.setDataDirectory(dataDirectory(home));
            idle.broker.create();
        } catch (JMException | IOException | XmlException | ExpansionException | IllegalArgumentException e) {
            idle.close();
            throw new NodeException("cannot open the broker in " + home.directory() + ": " + e.getMessage(), e);
        }
        return Optional.of(idle);
    }

    private static String dataDirectory(Home home) {
        Path descriptor = home.deployments().resolve("broker-service.xml");
        if (Files.notExists(descriptor)) {
            return home.data().toString();
        }
        System.setProperty(NodeSettings.HOME, home.directory().toString());
        return XmlReader.read(descriptor).children("mbean").stream()
                .filter(mbean -> Broker.class.getName().equals(mbean.attribute("code")))
                .flatMap(mbean -> mbean.children("attribute").stream())
                .filter(attribute -> "DataDirectory".equals(attribute.attribute("name")))
                .map(attribute ->
                        PropertyExpander.system().expand(attribute.text().strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        descriptor + " names no DataDirectory; start the node on loopback, and try again"));
    }

    public MBeanServer server() {
        return server;
    }

    @Override
    public void close() throws IOException {
        try (lock;
                runtime) {
            broker.destroy();
            router.destroy();
        }
    }
}
