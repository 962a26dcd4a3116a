package io.trunkline.management.spi.endpoint;

import io.trunkline.management.spi.access.ManagementAccess;
import io.trunkline.management.spi.access.PortExposure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.rmi.registry.LocateRegistry;
import java.rmi.registry.Registry;
import java.rmi.server.RMIServerSocketFactory;
import java.rmi.server.UnicastRemoteObject;
import java.util.Map;
import java.util.Set;
import javax.management.remote.JMXAuthenticator;
import javax.management.remote.JMXConnectorServer;
import javax.management.remote.JMXPrincipal;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.RMIConnectorServer;
import javax.security.auth.Subject;

/** The JMX connector. Its registry and its connections share one port, so one firewall rule or tunnel is enough. */
public final class JmxEndpoint implements AutoCloseable {
    /** What a client may send before it has logged in. */
    private static final String CREDENTIALS_FILTER = "maxdepth=2;maxarray=2;java.lang.String;!*";

    /** What it may send afterwards: open types, common collections, and JMX's own arguments. */
    private static final String ARGUMENTS_FILTER = String.join(
            ";",
            "maxdepth=32",
            "maxarray=268435456",
            "java.lang.*",
            "java.math.BigInteger",
            "java.math.BigDecimal",
            "java.util.*",
            "java.rmi.MarshalledObject",
            "java.rmi.dgc.*",
            "java.rmi.server.ObjID",
            "java.rmi.server.UID",
            "!javax.management.BadAttributeValueExpException",
            "javax.management.*",
            "javax.management.openmbean.*",
            "javax.management.relation.MBeanServerNotificationFilter",
            "javax.security.auth.Subject",
            "!*");

    private final Registry registry;
    private final JMXConnectorServer connector;

    private JmxEndpoint(Registry registry, JMXConnectorServer connector) {
        this.registry = registry;
        this.connector = connector;
    }

    /** Starts the connector. Clients are told to connect to {@code advertised}, which cannot be a wildcard. */
    public static JmxEndpoint start(
            InetSocketAddress address, PortExposure exposure, InetAddress advertised, ManagementAccess gate)
            throws IOException {
        System.getProperties().putIfAbsent("java.rmi.server.hostname", advertised.getHostAddress());
        // A registry lets any local process replace an entry, and so collect passwords, unless it can read no stub.
        System.getProperties().putIfAbsent("sun.rmi.registry.registryFilter", "!*");

        var sockets = new BoundSockets(address.getAddress(), exposure);
        Map<String, Object> environment = Map.of(
                JMXConnectorServer.AUTHENTICATOR, authenticator(gate),
                RMIConnectorServer.CREDENTIALS_FILTER_PATTERN, CREDENTIALS_FILTER,
                RMIConnectorServer.SERIAL_FILTER_PATTERN, ARGUMENTS_FILTER);
        Registry registry = LocateRegistry.createRegistry(address.getPort(), exposure.clientSockets(), sockets);
        try {
            var remote = new GuardedRmiServer(address.getPort(), exposure.clientSockets(), sockets, environment, gate);
            var url = new JMXServiceURL("rmi", advertised.getHostAddress(), address.getPort());
            var connector = new RMIConnectorServer(url, environment, remote, gate.unguarded());
            connector.start();
            registry.rebind("jmxrmi", remote.toStub());
            return new JmxEndpoint(registry, connector);
        } catch (IOException e) {
            UnicastRemoteObject.unexportObject(registry, true);
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        try {
            connector.stop();
        } finally {
            UnicastRemoteObject.unexportObject(registry, true);
        }
    }

    private static JMXAuthenticator authenticator(ManagementAccess gate) {
        return credentials -> {
            if (credentials instanceof String[] pair
                    && pair.length == 2
                    && pair[1] != null
                    && gate.admits(pair[0], pair[1], GuardedRmiServer.clientHost(), "jmx")) {
                return new Subject(true, Set.of(new JMXPrincipal(pair[0])), Set.of(), Set.of());
            }
            throw new SecurityException(
                    "Authentication failed: log in as admin or monitor, with the node's conf/admin.password or conf/monitor.password");
        };
    }

    /** RMI shares a port between exports whose factories are equal. */
    private record BoundSockets(InetAddress address, PortExposure exposure) implements RMIServerSocketFactory {
        @Override
        public ServerSocket createServerSocket(int port) throws IOException {
            return exposure.serverSocket(address, port);
        }
    }
}
