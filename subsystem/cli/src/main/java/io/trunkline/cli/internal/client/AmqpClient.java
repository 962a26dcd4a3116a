package io.trunkline.cli.internal.client;

import io.trunkline.broker.AccessMXBean;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.home.Endpoints;
import io.trunkline.node.spi.home.Home;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.DeliveryState;
import org.apache.qpid.protonj2.client.DistributionMode;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.ReceiverOptions;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.SenderOptions;
import org.apache.qpid.protonj2.client.exceptions.ClientConnectionSecuritySaslException;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;

/** An AMQP connection to the node that runs in a home. */
public final class AmqpClient implements AutoCloseable {
    private static final int ANSWER_SECONDS = 15;
    private static final int CLOSE_SECONDS = 5;

    private final Client client = Client.create();
    private final Connection connection;

    private AmqpClient(AmqpEndpoint endpoint, Optional<SSLContext> tls, String user, String password)
            throws CommandException {
        var options = new ConnectionOptions()
                .openTimeout(ANSWER_SECONDS, TimeUnit.SECONDS)
                .closeTimeout(CLOSE_SECONDS, TimeUnit.SECONDS);
        options.transportOptions().allowNativeIO(false);
        tls.ifPresent(context -> options.sslOptions().sslEnabled(true).sslContextOverride(context));
        if (!user.equals(Caller.ANONYMOUS)) {
            options.user(user).password(password).saslOptions().addAllowedMechanism("PLAIN");
        }
        try {
            connection = client.connect(endpoint.host(), endpoint.port(), options);
            await(connection.openFuture());
        } catch (ClientException | CommandException e) {
            client.close();
            boolean refused = e.getCause() instanceof ExecutionException failure
                    && failure.getCause() instanceof ClientConnectionSecuritySaslException sasl
                    && !sasl.isSysTempFailure();
            String advice =
                    user.equals(Caller.ANONYMOUS) ? "beyond loopback, give --user" : "check the name and the password";
            String reason = refused ? "the login as '" + Printed.line(user) + "' is refused; " + advice : describe(e);
            throw new CommandException("cannot connect to " + endpoint.url() + ": " + reason, e);
        }
    }

    /** Without a password it takes the home's. */
    public static AmqpClient connect(Home home, String user, @Nullable String password)
            throws CommandException, IOException {
        AmqpEndpoint endpoint;
        try (NodeClient node = NodeClient.connect(home)) {
            endpoint = AmqpEndpoint.of(node)
                    .orElseThrow(() -> new CommandException("the node has no AMQP listener that is running;"
                            + " see broker-service.xml in 'trunkline status'"));
            boolean builtIn = user.equals(Caller.ADMIN) || user.equals(Caller.ANONYMOUS);
            if (!builtIn && node.strings(AccessMXBean.NAME, "Users").isEmpty()) {
                throw new CommandException("the node has no users, and would take '" + Printed.line(user)
                        + "' for anonymous; see 'trunkline user add'");
            }
        }
        if (endpoint.tls() && endpoint.host().matches("[0.:]+")) {
            // No certificate names the wildcard.
            String host = Endpoints.read(home).map(Endpoints::host).orElse("localhost");
            endpoint = new AmqpEndpoint(host, endpoint.port(), true);
        }
        Optional<SSLContext> tls = endpoint.tls() ? Optional.of(NodeClient.trust(home)) : Optional.empty();
        return new AmqpClient(endpoint, tls, user, password == null ? home.password() : password);
    }

    /** With {@code channel}, a queue is refused and an unknown address becomes a channel. */
    public Sender sender(String address, boolean channel, Duration creditWait)
            throws ClientException, CommandException {
        var options =
                new SenderOptions().sendTimeout(creditWait.toMillis()).closeTimeout(CLOSE_SECONDS, TimeUnit.SECONDS);
        if (channel) {
            options.targetOptions().capabilities("topic");
        }
        return await(connection.openSender(address, options).openFuture());
    }

    /** It has no credit yet, and accepts nothing by itself. What it has not settled when it closes is released. */
    public Receiver receiver(String address, boolean channel, boolean browse) throws ClientException, CommandException {
        var options =
                new ReceiverOptions().creditWindow(0).autoAccept(false).closeTimeout(CLOSE_SECONDS, TimeUnit.SECONDS);
        options.sourceOptions().defaultOutcome(DeliveryState.released());
        if (channel) {
            options.sourceOptions().capabilities("topic");
        }
        if (browse) {
            options.sourceOptions().distributionMode(DistributionMode.COPY);
        }
        return await(connection.openReceiver(address, options).openFuture());
    }

    private static <T> T await(Future<T> opening) throws CommandException {
        try {
            return opening.get(ANSWER_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new CommandException(describe(Objects.requireNonNullElse(e.getCause(), e)), e);
        } catch (TimeoutException e) {
            throw new CommandException("the node gave no answer in " + ANSWER_SECONDS + " s", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommandException("interrupted", e);
        }
    }

    /** The node's own words, without the condition that the client appends. */
    public static String describe(Throwable failure) {
        return NodeClient.message(failure).replaceFirst(" \\[condition = [^]]*]$", "");
    }

    @Override
    public void close() {
        connection.close();
        client.close();
    }
}
