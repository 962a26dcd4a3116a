package io.trunkline.amqp.internal.outbound;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.trunkline.amqp.internal.DroppedMessages;
import io.trunkline.amqp.internal.SocketFailures;
import io.trunkline.amqp.internal.tls.TlsLayer;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.network.ExternalBroker;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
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
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Keeps one connection to a broker, and makes a new one whenever that ends. */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in failed().
final class Dialer implements ExternalBroker {
    private static final System.Logger LOG = System.getLogger(Dialer.class.getName());
    private static final int LONGEST_ERROR_CHARS = 500;

    private record Phase(State state, String container, String lastError) {}

    final Settings settings;
    final Patience patience;
    final MemoryBudget memory;
    final EventLoop lane;
    final DroppedMessages dropped = new DroppedMessages();
    private final NodeSettings node;
    private final Class<? extends Channel> socketType;
    private final AtomicInteger links = new AtomicInteger();
    private volatile Phase phase = new Phase(State.CONNECTING, "", "");
    private @Nullable BrokerSocket socket;
    private @Nullable BrokerConnection connection;
    private long connectedNanos;
    private int failures;
    private String logged = "";

    private Dialer(NodeRuntime runtime, Settings settings, Patience patience) {
        this.settings = settings;
        this.patience = patience;
        node = runtime.settings();
        memory = runtime.memory();
        lane = runtime.lanes().next();
        socketType = runtime.lanes().socketType();
    }

    static Dialer start(NodeRuntime runtime, Settings settings, Patience patience) {
        var dialer = new Dialer(runtime, settings, patience);
        dialer.execute(dialer::dial);
        return dialer;
    }

    /** The same after a restart, since a broker files durable subscriptions under it. */
    String containerId() {
        return node.name().orElse("trunkline") + "/" + settings.name();
    }

    /** Returns false if the lane has stopped. */
    boolean execute(Runnable work) {
        try {
            lane.execute(work);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    private void dial() {
        if (phase.state() != State.CLOSED) {
            enter(State.CONNECTING, "", phase.lastError());
            int attempt = failures;
            try {
                // Looking a name up blocks, which a lane must not.
                DaemonThreads.named("trunkline-connector-lookup", Dialer.class)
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
            execute(() -> connect(address, tls));
        } catch (UnknownHostException | IllegalArgumentException e) {
            execute(() -> failed("no such host or port"));
        } catch (IOException | OutOfMemoryError e) {
            execute(() -> failed(SocketFailures.reason(e)));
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
        var made = new BrokerSocket(this);
        socket = made;
        new Bootstrap()
                .group(lane)
                .channel(socketType)
                .option(ChannelOption.TCP_NODELAY, true)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, patience.answerMillis())
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel opened) {
                        tls.ifPresent(context -> TlsLayer.forBroker(
                                opened, context, settings.host(), settings.port(), patience.answerMillis()));
                        opened.pipeline().addLast(made);
                    }
                })
                .connect(address)
                .addListener(done -> {
                    if (!done.isSuccess()) {
                        // A socket that could not even be made has no lane, and is reported on another thread.
                        execute(() -> failed(SocketFailures.reason(done.cause())));
                    }
                });
    }

    void opened(BrokerConnection opened, String container) {
        connection = opened;
        connectedNanos = System.nanoTime();
        log(Level.INFO, "is connected");
        enter(State.CONNECTED, printable(container), phase.lastError());
    }

    /** Called once for each attempt, however far it came. */
    void failed(String reason) {
        // A broker that admits us and hangs up at once must not be called in a tight loop.
        if (connection != null
                && System.nanoTime() - connectedNanos > MILLISECONDS.toNanos(patience.longestRetryMillis())) {
            failures = 0;
        }
        socket = null;
        connection = null;
        if (phase.state() != State.CLOSED && !lane.isShuttingDown()) {
            String error = printable(reason);
            log(Level.WARNING, "keeps trying to connect: " + error);
            enter(State.WAITING, "", error);
            lane.schedule(this::dial, patience.retryMillis(failures++), MILLISECONDS);
        }
    }

    private void log(Level level, String news) {
        if (!news.equals(logged)) {
            logged = news;
            LOG.log(level, () -> "The " + printable(settings.toString()) + " " + news);
        }
    }

    /** A broker's words go into logs and attributes. */
    String printable(String text) {
        String safe = settings.password().isEmpty() ? text : text.replace(settings.password(), "***");
        return safe.substring(0, Math.min(safe.length(), LONGEST_ERROR_CHARS)).replaceAll("\\p{Cc}", "?");
    }

    LinkError loss(String reason) {
        return LinkError.stopped("the " + settings + " has no connection: " + printable(reason));
    }

    private void enter(State state, String container, String lastError) {
        phase = new Phase(state, container, lastError);
    }

    @Override
    public void attach(Attach request, Client client) {
        links.incrementAndGet();
        boolean taken = execute(() -> {
            BrokerConnection current = connection;
            if (current == null) {
                String error = phase.state() == State.CLOSED ? "it is closed" : phase.lastError();
                refuse(client, loss(error.isEmpty() ? "it is still connecting" : error));
            } else {
                current.open(
                        client instanceof Publisher publisher
                                ? new SendingLink(current, request, publisher)
                                : new ReceivingLink(current, request, (Subscriber) client));
            }
        });
        if (!taken) {
            refuse(client, loss("the router has stopped"));
        }
    }

    void refuse(Client client, LinkError error) {
        uncountLink();
        client.closed(error);
    }

    void uncountLink() {
        links.decrementAndGet();
    }

    /** Uses whichever connection there is by then. */
    CompletableFuture<Optional<LinkError>> unsubscribe(Attach request) {
        var result = new CompletableFuture<Optional<LinkError>>();
        Runnable refuse = () -> result.complete(Optional.of(loss("the subscription stays")));
        boolean taken = execute(() -> {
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
        return new Status(now.state(), links.get(), now.container(), now.lastError(), dropped.total());
    }

    @Override
    public void close() {
        execute(() -> {
            enter(State.CLOSED, "", phase.lastError());
            if (socket != null) {
                socket.close("it is closed", null);
            }
        });
    }
}
