package io.trunkline.management.spi.endpoint;

import io.trunkline.management.internal.guard.TemporaryNames;
import io.trunkline.management.spi.access.ManagementAccess;
import io.trunkline.management.spi.audit.ManagementCaller;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.rmi.server.RMIClientSocketFactory;
import java.rmi.server.RMIServerSocketFactory;
import java.rmi.server.RemoteServer;
import java.rmi.server.ServerNotActiveException;
import java.rmi.server.UnicastRemoteObject;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.management.MBeanServer;
import javax.management.remote.NotificationResult;
import javax.management.remote.TargetedNotification;
import javax.management.remote.rmi.RMIConnection;
import javax.management.remote.rmi.RMIConnectionImpl;
import javax.management.remote.rmi.RMIConnectorServer;
import javax.management.remote.rmi.RMIJRMPServerImpl;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * Gives each JMX connection a guarded server of its own. The guard then knows its visitor without asking for the thread's
 * Subject, which Java 17 and Java 25 have no common way to do.
 */
final class GuardedRmiServer extends RMIJRMPServerImpl {
    private final ManagementAccess gate;
    private final int port;
    private final @Nullable RMIClientSocketFactory clients;
    private final RMIServerSocketFactory servers;
    private final Map<String, ?> environment;
    private @Nullable MBeanServer connecting;

    GuardedRmiServer(
            int port,
            @Nullable RMIClientSocketFactory clients,
            RMIServerSocketFactory servers,
            Map<String, ?> environment,
            ManagementAccess gate)
            throws IOException {
        super(port, clients, servers, environment);
        this.gate = gate;
        this.port = port;
        this.clients = clients;
        this.servers = servers;
        this.environment = environment;
    }

    static String clientHost() {
        try {
            return RemoteServer.getClientHost();
        } catch (ServerNotActiveException e) {
            return "";
        }
    }

    @Override
    protected synchronized RMIConnection makeClient(String connectionId, Subject subject) throws IOException {
        var visitor =
                new ManagementCaller(subject.getPrincipals().iterator().next().getName(), clientHost(), "jmx");
        connecting = gate.serverFor(() -> visitor);
        try {
            return visitor.isReadOnly() ? makeMonitor(connectionId, subject) : super.makeClient(connectionId, subject);
        } finally {
            connecting = null;
        }
    }

    /** All connections fetch their notifications from one buffer, which listens past the guards. */
    private RMIConnection makeMonitor(String connectionId, Subject subject) throws IOException {
        var connection = new RMIConnectionImpl(this, connectionId, getDefaultClassLoader(), subject, environment) {
            @Override
            public @Nullable NotificationResult fetchNotifications(long sequence, int most, long timeoutMillis)
                    throws IOException {
                NotificationResult all = super.fetchNotifications(sequence, most, timeoutMillis);
                return all == null ? null : withoutTemporaryNames(all);
            }
        };
        String arguments = (String) Objects.requireNonNull(environment.get(RMIConnectorServer.SERIAL_FILTER_PATTERN));
        UnicastRemoteObject.exportObject(
                connection, port, clients, servers, ObjectInputFilter.Config.createFilter(arguments));
        return connection;
    }

    private static NotificationResult withoutTemporaryNames(NotificationResult all) {
        TargetedNotification[] shown = Stream.of(all.getTargetedNotifications())
                .flatMap(each -> Stream.ofNullable(TemporaryNames.hideInNotification(each.getNotification()))
                        .map(notification -> new TargetedNotification(notification, each.getListenerID())))
                .toArray(TargetedNotification[]::new);
        return new NotificationResult(all.getEarliestSequenceNumber(), all.getNextSequenceNumber(), shown);
    }

    /** A connection asks once, as it is made. One that asked later would be refused everything but looking. */
    @Override
    public synchronized MBeanServer getMBeanServer() {
        return connecting != null
                ? connecting
                : gate.serverFor(() -> {
                    throw new SecurityException("this connection has no user");
                });
    }
}
