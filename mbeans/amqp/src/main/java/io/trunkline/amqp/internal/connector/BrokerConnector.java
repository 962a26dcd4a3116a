package io.trunkline.amqp.internal.connector;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.trunkline.amqp.internal.socket.Sockets;
import io.trunkline.amqp.internal.tls.TlsLayer;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.network.ExternalBroker;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.security.spi.tls.Trust;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Keeps one connection to a broker, and makes a new one whenever that ends. */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in failed().
public final class BrokerConnector implements ExternalBroker, BrokerSocket.Listener {
    private static final System.Logger LOG = System.getLogger(BrokerConnector.class.getName());

    private record Phase(State state, String container, String lastError) {}

    private final Settings settings;
    private final ConnectorContext context;
    private final ConnectorTimeouts timeouts;
    private final EventLoop lane;
    private final NodeSettings node;
    private final Class<? extends Channel> socketType;
    private volatile Phase phase = new Phase(State.CONNECTING, "", "");
    private @Nullable BrokerSocket socket;
    private @Nullable BrokerConnection connection;
    private long connectedNanos;
    private int failures;
    private String logged = "";

    private BrokerConnector(NodeRuntime runtime, Settings settings, ConnectorTimeouts timeouts) {
        this.settings = settings;
        this.timeouts = timeouts;
        node = runtime.settings();
        lane = runtime.lanes().next();
        context = new ConnectorContext(settings, timeouts, runtime.memory(), lane);
        socketType = runtime.lanes().socketType();
    }

    public static ExternalBroker start(NodeRuntime runtime, Settings settings) {
        return start(runtime, settings, ConnectorTimeouts.USUAL);
    }

    static BrokerConnector start(NodeRuntime runtime, Settings settings, ConnectorTimeouts timeouts) {
        var connector = new BrokerConnector(runtime, settings, timeouts);
        connector.context.execute(connector::dial);
        return connector;
    }

    /** The same after a restart, since a broker files durable subscriptions under it. */
    private String containerId() {
        return node.name().orElse("trunkline") + "/" + settings.name();
    }

    private void dial() {
        if (phase.state() != State.CLOSED) {
            phase = new Phase(State.CONNECTING, "", phase.lastError());
            int attempt = failures;
            try {
                // Looking a name up blocks, which a lane must not.
                DaemonThreads.named("trunkline-connector-lookup", BrokerConnector.class)
                        .newThread(() -> lookUp(attempt))
                        .start();
            } catch (OutOfMemoryError e) {
                failed(Sockets.reason(e));
            }
        }
    }

    private void lookUp(int attempt) {
        try {
            InetAddress[] all = InetAddress.getAllByName(settings.host());
            var address = new InetSocketAddress(all[Math.floorMod(attempt, all.length)], settings.port());
            Optional<SSLContext> tls = settings.tls() ? Optional.of(trust()) : Optional.empty();
            context.execute(() -> connect(address, tls));
        } catch (UnknownHostException | IllegalArgumentException e) {
            context.execute(() -> failed("no such host or port"));
        } catch (IOException | OutOfMemoryError e) {
            context.execute(() -> failed(Sockets.reason(e)));
        }
    }

    /** Read for each attempt, so that a mended file needs no restart. */
    private SSLContext trust() throws IOException {
        Path home = node.home().orElse(Path.of(""));
        return settings.trust().isEmpty() ? Trust.usual() : Trust.in(home.resolve(settings.trust()));
    }

    private void connect(InetSocketAddress address, Optional<SSLContext> tls) {
        if (phase.state() == State.CLOSED) {
            return;
        }
        var made = new BrokerSocket(context, containerId(), this);
        socket = made;
        new Bootstrap()
                .group(lane)
                .channel(socketType)
                .option(ChannelOption.TCP_NODELAY, true)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, timeouts.answerMillis())
                .handler(Sockets.initializer(opened -> {
                    tls.ifPresent(trusted -> TlsLayer.forBroker(
                            opened, trusted, settings.host(), settings.port(), timeouts.answerMillis()));
                    opened.pipeline().addLast(made);
                }))
                .connect(address)
                .addListener(done -> {
                    if (!done.isSuccess()) {
                        // A socket that could not even be made has no lane, and is reported on another thread.
                        context.execute(() -> failed(Sockets.reason(done.cause())));
                    }
                });
    }

    @Override
    public void opened(BrokerConnection opened, String container) {
        connection = opened;
        connectedNanos = System.nanoTime();
        log(Level.INFO, "is connected");
        phase = new Phase(State.CONNECTED, context.printable(container), phase.lastError());
    }

    @Override
    public void failed(String reason) {
        // A broker that admits us and hangs up at once must not be called in a tight loop.
        if (connection != null
                && System.nanoTime() - connectedNanos > MILLISECONDS.toNanos(timeouts.longestRetryMillis())) {
            failures = 0;
        }
        socket = null;
        connection = null;
        if (phase.state() != State.CLOSED && !lane.isShuttingDown()) {
            String error = context.printable(reason);
            log(Level.WARNING, "keeps trying to connect: " + error);
            phase = new Phase(State.WAITING, "", error);
            lane.schedule(this::dial, timeouts.retryMillis(failures++), MILLISECONDS);
        }
    }

    private void log(Level level, String news) {
        if (!news.equals(logged)) {
            logged = news;
            LOG.log(level, () -> "The " + context.printable(settings.toString()) + " " + news);
        }
    }

    @Override
    public void attach(Attach request, Client client) {
        context.links.incrementAndGet();
        open(
                current -> client instanceof Publisher publisher
                        ? new BrokerSendingLink(current, request, publisher)
                        : new BrokerReceivingLink(current, request, (Subscriber) client, () -> unsubscribe(request)),
                reason -> context.refuse(client, context.loss(reason)));
    }

    private CompletableFuture<Optional<LinkError>> unsubscribe(Attach request) {
        var result = new CompletableFuture<Optional<LinkError>>();
        open(
                current -> new Unsubscription(current, request, result),
                reason -> result.complete(Optional.of(context.loss("the subscription stays"))));
        return result;
    }

    /** From any thread. Opens a link on whichever connection there is by then, or says why there is none. */
    private void open(Function<BrokerConnection, BrokerLink> link, Consumer<String> noConnection) {
        boolean taken = context.execute(() -> {
            if (connection == null) {
                String error = phase.state() == State.CLOSED ? "it is closed" : phase.lastError();
                noConnection.accept(error.isEmpty() ? "it is still connecting" : error);
            } else {
                connection.open(link.apply(connection));
            }
        });
        if (!taken) {
            noConnection.accept("the router has stopped");
        }
    }

    @Override
    public Status status() {
        Phase now = phase;
        return new Status(now.state(), context.links.get(), now.container(), now.lastError(), context.dropped.total());
    }

    @Override
    public void close() {
        context.execute(() -> {
            phase = new Phase(State.CLOSED, "", phase.lastError());
            if (socket != null) {
                socket.close("it is closed", null);
            }
        });
    }
}
