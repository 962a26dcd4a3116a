package io.trunkline.it.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;

/** An embedded Artemis that keeps its messages in memory and admits one user. It comes back on the same port. */
public final class Artemis {
    public static final String USER = "trunk";
    public static final String PASSWORD = "s3cret-of-the-line";

    private final Path home;
    private final int port;
    private ActiveMQServer server;

    public Artemis(Path home) throws IOException {
        this.home = home;
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
    }

    public Artemis(Path home, int port) {
        this.home = home;
        this.port = port;
    }

    public int port() {
        return port;
    }

    public void start() throws Exception {
        var configuration = new ConfigurationImpl()
                .setPersistenceEnabled(false)
                .setJMXManagementEnabled(false)
                .setMaxDiskUsage(-1)
                .addAcceptorConfiguration("amqp", "tcp://127.0.0.1:" + port + "?protocols=AMQP;useEpoll=false");
        configuration.setBrokerInstance(home.toFile());
        server = ActiveMQServers.newActiveMQServer(configuration, null, new OneUser(), false);
        server.start();
    }

    public void createQueue(String name) throws Exception {
        server.createQueue(QueueConfiguration.of(name).setRoutingType(RoutingType.ANYCAST));
    }

    public void stop() throws Exception {
        if (server != null) {
            server.stop();
        }
    }

    /** The queues of an address, each with its filter. */
    public Map<String, String> filters(String address) throws Exception {
        return server
                .getPostOffice()
                .listQueuesForAddress(org.apache.activemq.artemis.api.core.SimpleString.of(address))
                .stream()
                .collect(Collectors.toMap(
                        queue -> queue.getName().toString(),
                        queue -> queue.getFilter() == null
                                ? ""
                                : queue.getFilter().getFilterString().toString()));
    }

    public long depth(String queue) {
        return server.locateQueue(queue).getMessageCount();
    }

    public List<String> consumerFilters(String queue) {
        return server.locateQueue(queue).getConsumers().stream()
                .map(consumer -> consumer.getFilter() == null
                        ? ""
                        : consumer.getFilter().getFilterString().toString())
                .toList();
    }

    private static final class OneUser implements ActiveMQSecurityManager {
        @Override
        public boolean validateUser(String user, String password) {
            return USER.equals(user) && PASSWORD.equals(password);
        }

        @Override
        public boolean validateUserAndRole(String user, String password, Set<Role> roles, CheckType check) {
            return validateUser(user, password);
        }
    }
}
