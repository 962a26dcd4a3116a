package io.trunkline.amqp.internal.connector;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.trunkline.amqp.internal.socket.SocketFailures;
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
            enter(State.CONNECTING, "", phase.lastError());
            int attempt = failures;
            try {
                // Looking a name up blocks, which a lane must not.
                DaemonThreads.named("trunkline-connector-lookup", BrokerConnector.class)
                        .newThread(() -> lookUp(attempt))
                        .start();
            } catch (OutOfMemoryError e) {
                failed(SocketFailures.reason(e));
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
            context.execute(() -> failed(SocketFailures.reason(e)));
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
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel opened) {
                        tls.ifPresent(trusted -> TlsLayer.forBroker(
                                opened, trusted, settings.host(), settings.port(), timeouts.answerMillis()));
                        opened.pipeline().addLast(made);
                    }
                })
                .connect(address)
                .addListener(done -> {
                    if (!done.isSuccess()) {
                        // A socket that could not even be made has no lane, and is reported on another thread.
                        context.execute(() -> failed(SocketFailures.reason(done.cause())));
                    }
                });
    }

    @Override
    public void opened(BrokerConnection opened, String container) {
        connection = opened;
        connectedNanos = System.nanoTime();
        log(Level.INFO, "is connected");
        enter(State.CONNECTED, context.printable(container), phase.lastError());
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
            enter(State.WAITING, "", error);
            lane.schedule(this::dial, timeouts.retryMillis(failures++), MILLISECONDS);
        }
    }

    private void log(Level level, String news) {
        if (!news.equals(logged)) {
            logged = news;
            LOG.log(level, () -> "The " + context.printable(settings.toString()) + " " + news);
        }
    }

    private void enter(State state, String container, String lastError) {
        phase = new Phase(state, container, lastError);
    }

    @Override
    public void attach(Attach request, Client client) {
        context.countLink();
        boolean taken = context.execute(() -> {
            BrokerConnection current = connection;
            if (current == null) {
                String error = phase.state() == State.CLOSED ? "it is closed" : phase.lastError();
                context.refuse(client, context.loss(error.isEmpty() ? "it is still connecting" : error));
            } else {
                current.open(
                        client instanceof Publisher publisher
                                ? new BrokerSendingLink(current, request, publisher)
                                : new BrokerReceivingLink(
                                        current, request, (Subscriber) client, () -> unsubscribe(request)));
            }
        });
        if (!taken) {
            context.refuse(client, context.loss("the router has stopped"));
        }
    }

    /** Uses whichever connection there is by then. */
    private CompletableFuture<Optional<LinkError>> unsubscribe(Attach request) {
        var result = new CompletableFuture<Optional<LinkError>>();
        Runnable refuse = () -> result.complete(Optional.of(context.loss("the subscription stays")));
        boolean taken = context.execute(() -> {
            BrokerConnection current = connection;
            if (current == null) {
                refuse.run();
            } else {
                current.open(new Unsubscription(current, request, result));
            }
        });
        if (!taken) {
            refuse.run();
        }
        return result;
    }

    @Override
    public Status status() {
        Phase now = phase;
        return new Status(now.state(), context.linkCount(), now.container(), now.lastError(), context.dropped.total());
    }

    @Override
    public void close() {
        context.execute(() -> {
            enter(State.CLOSED, "", phase.lastError());
            if (socket != null) {
                socket.close("it is closed", null);
            }
        });
    }
}
