package io.trunkline.amqp.access;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.trunkline.amqp.AmqpListener;
import io.trunkline.broker.AccessMXBean;
import io.trunkline.broker.Broker;
import io.trunkline.broker.StoreMXBean;
import io.trunkline.broker.internal.access.Access;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.router.Router;
import io.trunkline.security.spi.AdminPassword;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.DeliveryState;
import org.apache.qpid.protonj2.client.DistributionMode;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.ReceiverOptions;
import org.apache.qpid.protonj2.client.Rejected;
import org.apache.qpid.protonj2.client.Sender;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A node with the users ann, bob and cy, and stock clients that log in to it. */
abstract class Site {
    static final int PATIENCE_SECONDS = 20;

    @TempDir
    Path data;

    private final NodeRuntime runtime =
            new NodeRuntime(NodeSettings.from(new Properties()), new AdminPassword(passwordOf("admin")));
    final Router router = new Router(runtime);
    final Broker broker = new Broker(router);
    final AmqpListener listener = new AmqpListener(router);
    private final MBeanServer server = MBeanServerFactory.newMBeanServer();
    private final Client client = Client.create();
    private final List<Connection> connections = new ArrayList<>();
    AccessMXBean access;

    @BeforeEach
    void start() throws Exception {
        System.setProperty(Access.ITERATIONS, "1000");
        router.create();
        server.registerMBean(broker, new ObjectName(Broker.NAME));
        broker.setDataDirectory(data.toString());
        listener.setPort(0);
        open();
        List.of("ann", "bob", "cy").forEach(user -> access.addUser(user, passwordOf(user)));
    }

    private void open() throws IOException {
        broker.create();
        broker.start();
        listener.start();
        access = broker.access();
    }

    private void close() throws IOException {
        connections.forEach(Connection::close);
        listener.stop();
        broker.destroy();
    }

    void restart() throws IOException {
        close();
        open();
    }

    @AfterEach
    void stop() throws IOException {
        close();
        client.close();
        router.destroy();
        runtime.close();
        System.clearProperty(Access.ITERATIONS);
    }

    static String passwordOf(String user) {
        return user + "'s caf\u00e9";
    }

    StoreMXBean store(String kind, String name) throws JMException {
        return JMX.newMXBeanProxy(
                server, new ObjectName("trunkline:type=" + kind + ",name=" + name), StoreMXBean.class);
    }

    /** It may still be refused. */
    Connection connect(String user, String password) throws Exception {
        var options = new ConnectionOptions().sendTimeout(PATIENCE_SECONDS, SECONDS);
        options.transportOptions().allowNativeIO(false);
        if (!user.equals("anonymous")) {
            options.user(user).password(password);
        }
        Connection connection = client.connect("127.0.0.1", listener.getBoundPort(), options);
        connections.add(connection);
        return connection;
    }

    Connection as(String user) throws Exception {
        return opened(connect(user, passwordOf(user)).openFuture());
    }

    /** Throws the refusal itself. */
    static <T> T opened(Future<T> opening) throws Exception {
        try {
            return opening.get(PATIENCE_SECONDS, SECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception refusal ? refusal : e;
        }
    }

    static Sender sender(Connection connection, String address) throws Exception {
        return opened(connection.openSender(address).openFuture());
    }

    static Receiver receiver(Connection connection, String address) throws Exception {
        return opened(connection.openReceiver(address).openFuture());
    }

    static Receiver browser(Connection connection, String address) throws Exception {
        var options = new ReceiverOptions();
        options.sourceOptions().distributionMode(DistributionMode.COPY);
        return opened(connection.openReceiver(address, options).openFuture());
    }

    /** The word {@code accepted}, or the condition and description of the rejection. */
    static String send(Sender sender, Message<?> message) throws Exception {
        DeliveryState outcome =
                sender.send(message).awaitSettlement(PATIENCE_SECONDS, SECONDS).remoteState();
        return outcome instanceof Rejected it
                ? it.getCondition() + " " + it.getDescription()
                : outcome.getType().name().toLowerCase(Locale.ROOT);
    }

    static Message<Object> next(Receiver receiver) throws Exception {
        return requireNonNull(receiver.receive(PATIENCE_SECONDS, SECONDS), "a delivery")
                .message();
    }
}
