package io.trunkline.amqp.internal.accepting;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.ImmediateEventExecutor;
import io.trunkline.amqp.internal.connection.ContainerClaims;
import io.trunkline.amqp.internal.connection.ListenerContext;
import io.trunkline.amqp.internal.incoming.IncomingMemory;
import io.trunkline.amqp.internal.incoming.LingeringPublishers;
import io.trunkline.amqp.internal.limits.ListenerCounters;
import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.amqp.internal.limits.OutputBacklog;
import io.trunkline.amqp.internal.login.AdmissionPolicy;
import io.trunkline.amqp.internal.socket.Sockets;
import io.trunkline.amqp.internal.tls.RefusalLog;
import io.trunkline.amqp.internal.tls.TlsLayer;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.network.ListenerPortException;
import io.trunkline.messaging.spi.runtime.Lanes;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** An open port and its connections. */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and its handler hears of that.
public final class ClientAcceptor implements AutoCloseable {
    /** Sockets past the limit on connections that are kept long enough to be told why they are refused. */
    private static final int MOST_REFUSALS = 64;

    private static final int CLOSE_SECONDS = 5;
    private static final int RECOVERY_MILLIS = 500;
    private static final System.Logger LOG = System.getLogger(ClientAcceptor.class.getName());

    private final ChannelGroup sockets = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE);
    private final Runnable watcher = this::rulesChanged;
    private final RefusalLog refusals = new RefusalLog("an AMQP");
    private final CleanupQueue cleanups = new CleanupQueue();
    private final AdmissionPolicy admission;
    private final ListenerContext listener;
    private final ServerBootstrap bootstrap;
    private final InetSocketAddress boundAddress;
    private final Future<?> recovery;
    private volatile Channel server;
    private volatile boolean failing;
    private volatile boolean closing;

    /** Opens the port, or throws {@link ListenerPortException}. */
    public ClientAcceptor(
            AddressSpace addresses,
            NodeRuntime runtime,
            InetSocketAddress address,
            ListenerLimits limits,
            AdmissionPolicy admission,
            ListenerCounters counters) {
        this.admission = admission;
        String containerId = "trunkline-" + UUID.randomUUID();
        listener = new ListenerContext(
                addresses,
                runtime.lanes(),
                runtime.memory(),
                runtime.guard(),
                limits,
                counters,
                new IncomingMemory.Partials(),
                ContainerClaims.of(addresses),
                new LingeringPublishers(runtime.memory().limitBytes() / 16),
                new AtomicInteger(),
                containerId);
        // Before the first client, so that no change can fall between a check and the watch.
        runtime.guard().watch(watcher);
        Lanes lanes = runtime.lanes();
        bootstrap = new ServerBootstrap()
                .group(lanes.group())
                .channel(lanes.serverSocketType())
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, OutputBacklog.WATER_MARK)
                .handler(Sockets.initializer(port -> port.pipeline().addLast(new AcceptFailures())))
                .childHandler(Sockets.initializer(this::accept));
        ChannelFuture bound = bootstrap.bind(address).awaitUninterruptibly();
        if (!bound.isSuccess()) {
            runtime.guard().unwatch(watcher);
            String reason = Sockets.reason(bound.cause());
            throw new ListenerPortException("cannot listen for AMQP on " + address.getHostString() + ":"
                    + address.getPort() + " (" + reason + ")");
        }
        server = bound.channel();
        boundAddress =
                new InetSocketAddress(address.getAddress(), ((InetSocketAddress) server.localAddress()).getPort());
        recovery = server.eventLoop()
                .scheduleWithFixedDelay(this::recover, RECOVERY_MILLIS, RECOVERY_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Stops accepting until the next recovery, as when there is no file descriptor. Clients wait in the port's backlog. */
    private final class AcceptFailures extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.channel().config().setAutoRead(false);
            String reason = Sockets.reason(cause);
            listener.counters().lastFailure = "no connection can be accepted: " + reason;
            if (!failing) {
                failing = true;
                LOG.log(
                        Level.WARNING,
                        () -> "AMQP port " + port() + " cannot accept connections, and keeps trying: " + reason);
            }
        }
    }

    /** Undoes what a shortage has left behind. Netty's NIO transport closes a port when an accept finds no memory. */
    private void recover() {
        try {
            cleanups.runAll();
            reopenOrResume();
        } catch (OutOfMemoryError e) {
            // It must stay scheduled, for when the shortage is over.
        }
    }

    private synchronized void reopenOrResume() {
        if (server.isOpen()) {
            server.config().setAutoRead(true);
        } else if (!closing) {
            server = bootstrap
                    .bind(boundAddress)
                    .addListener(ChannelFutureListener.CLOSE_ON_FAILURE)
                    .channel();
        }
    }

    private void accept(SocketChannel socket) {
        failing = false;
        sockets.add(socket);
        if (closing || sockets.size() - MOST_REFUSALS > listener.limits().connections()) {
            socket.close();
        } else {
            int handshakeMillis = listener.limits().handshakeTimeoutMillis();
            admission.tls().ifPresent(tls -> TlsLayer.forClient(socket, tls, handshakeMillis));
            socket.pipeline().addLast(new ClientSocket(socket, listener, admission, refusals, cleanups));
        }
    }

    /** A connection looks at the version before it reads or delivers anything. The event is for one that is idle. */
    private void rulesChanged() {
        listener.rulesVersion().incrementAndGet();
        sockets.forEach(socket -> socket.pipeline().fireUserEventTriggered(ClientSocket.Event.RULES_CHANGED));
    }

    public int port() {
        return boundAddress.getPort();
    }

    @Override
    public void close() {
        synchronized (this) {
            closing = true;
        }
        listener.guard().unwatch(watcher);
        if (bootstrap.config().group().isShuttingDown()) {
            return;
        }
        server.close().awaitUninterruptibly(CLOSE_SECONDS, TimeUnit.SECONDS);
        sockets.forEach(socket -> socket.pipeline().fireUserEventTriggered(ClientSocket.Event.STOP));
        sockets.newCloseFuture().awaitUninterruptibly(CLOSE_SECONDS, TimeUnit.SECONDS);
        recovery.cancel(false);
        cleanups.runAll();
        listener.lingering()
                .close()
                .completeOnTimeout(null, CLOSE_SECONDS, TimeUnit.SECONDS)
                .join();
    }
}
