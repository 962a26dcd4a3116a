package io.trunkline.broker;

import io.trunkline.broker.internal.catalog.StoreCatalog;
import io.trunkline.router.Router;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A broker as applications meet it: the public class, with a real clock. */
public final class RunningBroker implements BeforeEachCallback, AfterEachCallback {
    public final Router router = new Router();
    public final Broker broker = new Broker(router);
    public final MBeanServer server = MBeanServerFactory.newMBeanServer();
    private final List<EventStore> handles = new ArrayList<>();
    private Path home;

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        home = Files.createTempDirectory("broker");
        router.create();
        server.registerMBean(broker, new ObjectName(Broker.NAME));
        broker.setDataDirectory(home.toString());
        broker.create();
        broker.start();
    }

    public StoreCatalog localCatalog() {
        return broker.stores().local();
    }

    public EventQueue queue(String name) {
        EventQueue queue = Stores.queue(broker, name);
        handles.add(queue);
        return queue;
    }

    EventChannel channel(String name) {
        EventChannel channel = Stores.channel(broker, name);
        handles.add(channel);
        return channel;
    }

    public StoreMXBean managedQueue(String name) throws Exception {
        return JMX.newMXBeanProxy(server, new ObjectName("trunkline:type=Queue,name=" + name), StoreMXBean.class);
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        handles.forEach(EventStore::close);
        broker.destroy();
        router.destroy();
        try (Stream<Path> files = Files.walk(home)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
