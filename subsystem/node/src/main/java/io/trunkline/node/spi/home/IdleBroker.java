package io.trunkline.node.spi.home;

import io.trunkline.broker.Broker;
import io.trunkline.broker.internal.cluster.ClusterFiles;
import io.trunkline.mux.internal.xml.ExpansionException;
import io.trunkline.mux.internal.xml.PropertyExpander;
import io.trunkline.mux.internal.xml.XmlException;
import io.trunkline.mux.internal.xml.XmlReader;
import io.trunkline.node.spi.NodeException;
import io.trunkline.router.Router;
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
    private final Router router = new Router();
    private final Broker broker = new Broker(router);
    private final Closeable lock;

    private IdleBroker(Closeable lock) {
        this.lock = lock;
    }

    /** Nothing if a node runs there, or if the directory is no home, as after a slip in {@code --home}. */
    public static Optional<IdleBroker> open(Home home) throws IOException {
        if (!Files.isDirectory(home.directory().resolve("conf")) || home.isLocked()) {
            return Optional.empty();
        }
        if (ClusterFiles.expectsGroup(home.data())) {
            throw new NodeException("no node is running in " + home.directory()
                    + ", and its cluster shares its users; start it, or give the --home of one that runs");
        }
        home.requireKnownFormat();
        var idle = new IdleBroker(home.lock());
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
        System.setProperty(Home.PROPERTY, home.directory().toString());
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
        try (lock) {
            broker.destroy();
            router.destroy();
        }
    }
}
