package io.trunkline.transport.internal;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The listening port and the connections that peers have made to it, all on the reader thread. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty returns a future from every call.
public final class PeerAcceptor {
    private static final int MAX_READ_BYTES = 512 << 10;

    private final TransportLimits limits;
    private final boolean epoll;
    private final Optional<TransportTls> tls;
    private final MessageUpcall delivery;
    private final QuietLog problems;
    private final EventLoopGroup loop;
    private final LongAdder rejected = new LongAdder();
    private final Set<Channel> connections = new HashSet<>();
    private volatile @Nullable Channel listener;
    private volatile @Nullable TransportHandshake handshake;

    public PeerAcceptor(
            TransportLimits limits,
            boolean preferNative,
            Optional<TransportTls> tls,
            MessageUpcall delivery,
            QuietLog problems) {
        this.tls = tls;
        this.limits = limits;
        this.delivery = delivery;
        this.problems = problems;
        epoll = preferNative && Epoll.isAvailable();
        loop = TransportThreads.single(
                "trunkline-transport-reader", epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    }

    /** Binds the first free port of the range and returns it. Connections wait until {@link #accept}. */
    public int bind(InetAddress host, int firstPort, int furtherPorts) throws BindException {
        ServerBootstrap bootstrap = new ServerBootstrap()
                .group(loop)
                .channelFactory(() -> epoll ? new EpollServerSocketChannel() : new NioServerSocketChannel())
                .option(ChannelOption.AUTO_READ, false)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.ALLOCATOR, TransportFrames.ALLOCATOR)
                // Two reads a turn, so that a flood from one member does not hold up the others.
                .childOption(
                        ChannelOption.RECVBUF_ALLOCATOR,
                        new AdaptiveRecvByteBufAllocator(2_048, 2_048, MAX_READ_BYTES).maxMessagesPerRead(2))
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel connection) {
                        admit(connection);
                    }
                });
        String reason = "there is no such port";
        int lastPort = firstPort == 0 ? 0 : firstPort + Math.max(0, furtherPorts);
        for (int port = firstPort; port >= 0 && port <= Math.min(lastPort, 65_535); port++) {
            ChannelFuture bound = bootstrap.bind(host, port).awaitUninterruptibly();
            if (bound.isSuccess()) {
                listener = bound.channel();
                return ((InetSocketAddress) bound.channel().localAddress()).getPort();
            }
            reason = String.valueOf(bound.cause().getMessage());
        }
        TransportThreads.end(loop);
        throw new BindException("cannot listen on %s, port %s (%s); free the port, or change bind_addr or bind_port"
                .formatted(host.getHostAddress(), firstPort + (lastPort > firstPort ? " to " + lastPort : ""), reason));
    }

    public void accept(TransportHandshake expected) {
        handshake = expected;
        Objects.requireNonNull(listener).config().setAutoRead(true);
    }

    private void admit(SocketChannel connection) {
        if (connections.size() >= limits.maxConnections()) {
            reject(connection, "max_connections is " + limits.maxConnections());
            return;
        }
        connections.add(connection);
        connection.closeFuture().addListener(closed -> connections.remove(connection));
        tls.ifPresent(layer -> layer.secure(connection, false));
        // A closed socket no longer knows its peer, unless it was asked before.
        connection.remoteAddress();
        connection
                .pipeline()
                .addLast(new IncomingConnection(
                        Objects.requireNonNull(handshake), limits, delivery, reason -> reject(connection, reason)));
    }

    private void reject(SocketChannel connection, String reason) {
        rejected.increment();
        InetSocketAddress remote = connection.remoteAddress();
        String host = remote == null ? "a peer" : remote.getAddress().getHostAddress();
        // Without its details, which differ from one piece of garbage to the next.
        String kind = reason.replaceAll("[\\d:].*", "");
        problems.warn(
                List.of(host, kind),
                () -> "closed a connection from " + host + ": " + reason.replaceAll("\\p{Cc}", "?"));
        connection.close();
    }

    public long rejected() {
        return rejected.sum();
    }

    public boolean isNative() {
        return epoll;
    }

    /** Waits only for this member's own thread to free the port, so that a restart can bind it again. */
    public void close() {
        loop.execute(() -> {
            for (Channel connection : List.copyOf(connections)) {
                IncomingConnection reader = connection.pipeline().get(IncomingConnection.class);
                if (reader != null && !reader.isProving()) {
                    connection.writeAndFlush(TransportHandshake.Reply.FAREWELL.encode());
                }
            }
            TransportThreads.end(loop);
        });
        if (!loop.next().inEventLoop()) {
            loop.terminationFuture().awaitUninterruptibly(TransportLimits.CLOSE_MILLIS);
        }
    }
}
