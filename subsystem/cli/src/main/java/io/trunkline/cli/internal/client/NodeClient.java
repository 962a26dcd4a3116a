package io.trunkline.cli.internal.client;

import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.management.spi.access.ManagementMXBean;
import io.trunkline.management.spi.audit.AdminAccount;
import io.trunkline.node.spi.NodeException;
import io.trunkline.node.spi.NodeMXBean;
import io.trunkline.node.spi.home.Endpoints;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.home.IdleBroker;
import io.trunkline.security.spi.tls.NodeTls;
import io.trunkline.security.spi.tls.Trust;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.rmi.NotBoundException;
import java.rmi.registry.LocateRegistry;
import java.rmi.registry.Registry;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.management.Attribute;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectInstance;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.rmi.RMIConnector;
import javax.management.remote.rmi.RMIServer;
import javax.net.ssl.SSLContext;
import javax.rmi.ssl.SslRMIClientSocketFactory;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A JMX connection to the node that runs in a home. Every failure is a CommandException with the node's own words. */
public final class NodeClient implements AutoCloseable {
    public static final String KERNEL = "trunkline:type=Kernel";

    private final Closeable connection;
    private final MBeanServerConnection server;

    NodeClient(Closeable connection, MBeanServerConnection server) {
        this.connection = connection;
        this.server = server;
    }

    /** Reaches the running node, or else opens the broker of the stopped one in this process. */
    public static NodeClient connectOrOpen(Home home) throws CommandException {
        try {
            Optional<IdleBroker> idle = IdleBroker.open(home);
            return idle.isPresent() ? new NodeClient(idle.get(), idle.get().server()) : connect(home);
        } catch (IOException e) {
            throw new CommandException(NodeException.describe(e), e);
        }
    }

    static SSLContext trust(Home home) throws IOException {
        return Trust.in(home.tls().resolve(NodeTls.AUTHORITY_FILE));
    }

    public static NodeClient connect(Home home) throws CommandException {
        // RMI would wait a minute for a frozen node's greeting, and for ever for its answer.
        System.getProperties().putIfAbsent("sun.rmi.transport.tcp.handshakeTimeout", "15000");
        System.getProperties().putIfAbsent("sun.rmi.transport.tcp.responseTimeout", "300000");
        try {
            Endpoints endpoints = Endpoints.read(home).orElseThrow(() -> noNodeIn(home));
            if (endpoints.tls()) {
                // The node's stub names the JDK's socket factory, which knows only the default.
                SSLContext.setDefault(trust(home));
            }
            NodeClient client = connect(home, endpoints, home.password());
            try {
                client.requireRunsIn(home);
                client.invoke(ManagementMXBean.NAME, "introduceCommandLine");
            } catch (CommandException | IOException e) {
                client.close();
                throw e;
            }
            return client;
        } catch (IOException e) {
            throw new CommandException(NodeException.describe(e), e);
        }
    }

    @SuppressWarnings("BanJNDI") // the address is the one that the node wrote into its own home
    private static NodeClient connect(Home home, Endpoints endpoints, String password) throws CommandException {
        try {
            Registry registry = LocateRegistry.getRegistry(
                    endpoints.host(), endpoints.jmxPort(), endpoints.tls() ? new SslRMIClientSocketFactory() : null);
            var connector = new RMIConnector((RMIServer) registry.lookup("jmxrmi"), null);
            connector.connect(Map.of(JMXConnector.CREDENTIALS, new String[] {AdminAccount.USER, password}));
            return new NodeClient(connector, connector.getMBeanServerConnection());
        } catch (IOException | NotBoundException | SecurityException e) {
            if (ProcessHandle.of(endpoints.pid()).isEmpty()) {
                throw noNodeIn(home);
            }
            String node = "the node at " + endpoints.jmxUrl();
            throw new CommandException(
                    e instanceof SecurityException
                            ? "%s refused the password in %s; a node reads its password when it starts"
                                    .formatted(node, home.passwordFile())
                            : "%s (process %d) does not answer: %s".formatted(node, endpoints.pid(), rootMessage(e)),
                    e);
        }
    }

    /** A copy of a running node's home holds that node's address and password, but must not act on it. */
    private void requireRunsIn(Home home) throws CommandException, IOException {
        Path its = Path.of(String.valueOf(get(NodeMXBean.OBJECT_NAME, "Home")));
        if (Files.exists(its) && !Files.isSameFile(its, home.directory())) {
            throw noNodeIn(home);
        }
    }

    private static CommandException noNodeIn(Home home) {
        return new CommandException(
                "no node is running in " + home.directory() + "; start one with 'trunkline run', or give --home");
    }

    /** Returns the connection itself, for what the other methods do not cover. */
    public MBeanServerConnection server() {
        return server;
    }

    public List<ObjectName> query(String pattern) throws CommandException {
        return call(
                pattern, name -> server.queryNames(name, null).stream().sorted().toList());
    }

    /** Returns the MBeans of a class, whatever their descriptors have named them. */
    public List<ObjectName> instancesOf(Class<?> type) throws CommandException {
        return call("*:*", all -> server.queryMBeans(all, null).stream()
                .filter(mbean -> type.getName().equals(mbean.getClassName()))
                .map(ObjectInstance::getObjectName)
                .sorted()
                .toList());
    }

    public @Nullable Object get(String mbean, String attribute) throws CommandException {
        return this.<@Nullable Object>call(mbean, name -> server.getAttribute(name, attribute));
    }

    /** Reads attributes in one call. It leaves out those that cannot be read, and all if the MBean has gone. */
    public Map<String, Object> getAll(ObjectName mbean, String... attributes) throws CommandException {
        return call(mbean.toString(), name -> {
            Map<String, Object> values = new HashMap<>();
            try {
                for (Attribute attribute :
                        server.getAttributes(name, attributes).asList()) {
                    values.put(attribute.getName(), attribute.getValue());
                }
                return values;
            } catch (InstanceNotFoundException e) {
                return Map.of();
            }
        });
    }

    public long number(String mbean, String attribute) throws CommandException {
        return ((Number) Objects.requireNonNull(get(mbean, attribute), attribute)).longValue();
    }

    public List<String> strings(String mbean, String attribute) throws CommandException {
        return strings(get(mbean, attribute));
    }

    public static List<String> strings(@Nullable Object array) {
        return array instanceof String[] strings ? List.of(strings) : List.of();
    }

    /** Calls the operation that has this name and this many parameters. */
    public @Nullable Object invoke(String mbean, String operation, Object... arguments) throws CommandException {
        return this.<@Nullable Object>call(mbean, name -> {
            for (MBeanOperationInfo info : server.getMBeanInfo(name).getOperations()) {
                if (info.getName().equals(operation) && info.getSignature().length == arguments.length) {
                    String[] types = Arrays.stream(info.getSignature())
                            .map(MBeanParameterInfo::getType)
                            .toArray(String[]::new);
                    return server.invoke(name, operation, arguments, types);
                }
            }
            throw new JMException(
                    "%s has no operation %s with %d parameters".formatted(name, operation, arguments.length));
        });
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (IOException e) {
            Logger.getLogger(NodeClient.class).debug("The node has gone already", e);
        }
    }

    private interface Call<T extends @Nullable Object> {
        T on(ObjectName name) throws JMException, IOException;
    }

    private <T extends @Nullable Object> T call(String mbean, Call<T> call) throws CommandException {
        try {
            return call.on(new ObjectName(mbean));
        } catch (InstanceNotFoundException e) {
            throw new CommandException("the node has no MBean " + mbean + "; see 'trunkline status'", e);
        } catch (JMException | JMRuntimeException | SecurityException e) {
            throw new CommandException(message(Objects.requireNonNullElse(e.getCause(), e)), e);
        } catch (IOException e) {
            throw new CommandException("lost the connection to the node: " + rootMessage(e), e);
        }
    }

    private static String rootMessage(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? message(failure) : rootMessage(cause);
    }

    static String message(Throwable failure) {
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }
}
