package io.trunkline.amqp.internal.peer;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ImmediateEventExecutor;
import io.trunkline.amqp.internal.socket.Sockets;
import io.trunkline.amqp.internal.tls.RefusalLog;
import io.trunkline.amqp.internal.tls.TlsLayer;
import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.messaging.spi.network.AmqpSockets;
import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.messaging.spi.runtime.Lanes;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.security.spi.tls.NodeTls;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Listens for routers, and dials them. */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and its terminal hears of that.
public final class PeerNetwork implements RouterTransport, AutoCloseable {
    /** Each may have a frame half read, and a megabyte that waits for the core. */
    private static final long MOST_CONNECTIONS =
            Math.min(1024, Runtime.getRuntime().maxMemory() / (4 << 20));

    private static final int CONNECT_MILLIS = 5_000;
    private static final int CLOSE_SECONDS = 5;

    /** What the system may queue unsent, and so put ahead of control traffic. */
    private static final long UNSENT_BYTES = 128 << 10;

    private final Lanes lanes;
    private final NodeSettings settings;
    private final AmqpSockets amqp;
    private final Endpoint routerEndpoint;
    private final boolean insecure;
    private final Optional<NodeTls> tls = NodeTls.current();
    private final Optional<ClusterSecret> secret =
            tls.isPresent() ? Optional.empty() : Optional.of(ClusterSecret.current());
    private final RefusalLog refusals = new RefusalLog("a router");

    /** Looking up a name blocks, which no lane may. */
    private final ExecutorService lookUps =
            Executors.newCachedThreadPool(new DefaultThreadFactory("trunkline-router-dial", true));

    public PeerNetwork(NodeRuntime runtime, AmqpSockets amqp, Endpoint routerEndpoint, boolean insecure) {
        lanes = runtime.lanes();
        settings = runtime.settings();
        this.amqp = amqp;
        this.routerEndpoint = routerEndpoint;
        this.insecure = insecure;
    }

    @Override
    public Endpoint routerEndpoint() {
        return routerEndpoint;
    }

    @Override
    public AmqpSockets amqp() {
        return amqp;
    }

    @Override
    public AmqpSockets.Port listen(Endpoint endpoint, Supplier<Terminal> terminals) {
        ChannelGroup sockets = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE, true);
        ChannelFuture bound = new ServerBootstrap()
                .group(lanes.group())
                .channel(lanes.serverSocketType())
                .option(ChannelOption.SO_REUSEADDR, true)
                .childHandler(initializer(socket -> {
                    if (sockets.size() < MOST_CONNECTIONS) {
                        sockets.add(socket);
                        tls.ifPresent(node -> TlsLayer.forRouter(socket, node, false, PeerSocket.HANDSHAKE_MILLIS));
                        socket.pipeline()
                                .addLast(new PeerSocket(socket, terminals.get(), secret, false, refusals::report));
                    } else {
                        socket.close();
                    }
                }))
                .bind(permitted(endpoint));
        if (!bound.awaitUninterruptibly().isSuccess()) {
            throw new IllegalStateException("cannot listen for routers on " + endpoint + " ("
                    + Sockets.reason(bound.cause()) + "); free the port, or choose another port or port offset");
        }
        return new OpenPort(
                bound.channel(), ((InetSocketAddress) bound.channel().localAddress()).getPort(), sockets);
    }

    private InetSocketAddress permitted(Endpoint endpoint) {
        InetSocketAddress address = Sockets.toBind(endpoint.host(), endpoint.port());
        if (!insecure
                && tls.isEmpty()
                && !address.getAddress().isLoopbackAddress()
                && !settings.isBoundTo(endpoint.host())) {
            throw new IllegalStateException(
                    "without TLS, traffic between routers is not encrypted, so a port on " + endpoint.host()
                            + " would show it to others; use the node's address, or set the router network's Insecure");
        }
        return address;
    }

    /** The one place where a connection's pipeline begins, for both directions. */
    private static ChannelInitializer<Channel> initializer(Consumer<Channel> handlers) {
        return Sockets.initializer(socket -> {
            socket.config().setOption(ChannelOption.TCP_NODELAY, true);
            if (socket instanceof EpollSocketChannel) {
                socket.config().setOption(EpollChannelOption.TCP_NOTSENT_LOWAT, UNSENT_BYTES);
            }
            handlers.accept(socket);
        });
    }

    @Override
    public void dial(Endpoint endpoint, Terminal terminal) {
        try {
            lookUps.execute(() -> connect(endpoint, terminal));
        } catch (OutOfMemoryError e) {
            // The router tries again only once it has heard that this attempt is over.
            terminal.closed("no thread can be started: " + e.getMessage());
        }
    }

    private void connect(Endpoint endpoint, Terminal terminal) {
        var address = new InetSocketAddress(endpoint.host(), endpoint.port());
        if (address.isUnresolved()) {
            terminal.closed("'" + endpoint.host() + "' is no known host");
            return;
        }
        new Bootstrap()
                .group(lanes.group())
                .channel(lanes.socketType())
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
                .handler(initializer(socket -> {
                    tls.ifPresent(node -> TlsLayer.forRouter(socket, node, true, PeerSocket.HANDSHAKE_MILLIS));
                    // The router logs why its own attempts fail.
                    socket.pipeline().addLast(new PeerSocket(socket, terminal, secret, true, (host, reason) -> {}));
                }))
                .connect(address)
                .addListener(attempt -> {
                    if (!attempt.isSuccess()) {
                        terminal.closed(Sockets.reason(attempt.cause()));
                    }
                });
    }

    @Override
    public void close() {
        lookUps.shutdown();
    }

    private record OpenPort(Channel server, int number, ChannelGroup sockets) implements AmqpSockets.Port {
        @Override
        public void close() {
            if (!server.eventLoop().isShuttingDown()) {
                server.close().awaitUninterruptibly(CLOSE_SECONDS, TimeUnit.SECONDS);
                sockets.close().awaitUninterruptibly(CLOSE_SECONDS, TimeUnit.SECONDS);
            }
        }
    }
}
